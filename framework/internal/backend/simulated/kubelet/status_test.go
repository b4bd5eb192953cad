package kubelet

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/testnet"
)

// podWith returns a pod with the container "main". The YAML is laid over its spec.
func podWith(t *testing.T, spec string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "p"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "app:1"}}},
	}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(spec), &pod.Spec)).To(Succeed())
	return pod
}

func nodeAt(address string) *corev1.Node {
	return &corev1.Node{Status: corev1.NodeStatus{Addresses: []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address}}}}
}

// summary gives the phase, the Ready condition or its reason, and each container's state and restarts.
func summary(s corev1.PodStatus) string {
	parts := []string{string(s.Phase) + " Ready"}
	if !isTrue(&s, corev1.PodReady) {
		parts[0] = string(s.Phase) + " " + condition(&s, corev1.PodReady).Reason
	}
	for _, c := range slices.Concat(s.InitContainerStatuses, s.ContainerStatuses) {
		state := "running"
		if c.State.Waiting != nil {
			state = c.State.Waiting.Reason
		} else if c.State.Terminated != nil {
			state = c.State.Terminated.Reason
		}
		if c.RestartCount > 0 {
			state += fmt.Sprintf(" (%d)", c.RestartCount)
		}
		parts = append(parts, c.Name+" "+state)
	}
	return strings.Join(parts, "; ")
}

// step is something that happens to a pod.
type step func(*Kubelet, *corev1.Pod)

func under(now circumstances) step {
	return func(k *Kubelet, pod *corev1.Pod) { pod.Status, _ = k.status(pod, nodeAt("198.18.0.1"), now) }
}

func meets(why *obstacle) step { return under(circumstances{why: why}) }

func exits(container string, code int32) step {
	return under(circumstances{order: backend.Order{Action: backend.Exit, Container: container, ExitCode: code}})
}

func stays(action backend.Action, container string) step {
	return under(circumstances{order: backend.Order{Action: action, Container: container}})
}

func lacksConfig(container string) step {
	return meets(&obstacle{reason: reasonConfig, containers: map[string]string{container: "it is missing"}})
}

func gate(status corev1.ConditionStatus) step {
	return func(_ *Kubelet, pod *corev1.Pod) {
		setCondition(&pod.Status, "example.test/open", status == corev1.ConditionTrue, "", "")
	}
}

var (
	starts    = meets(nil)
	isHeld    = meets(&obstacle{reason: reasonHeld})
	crashes   = exits("", 1)
	backsOff  = under(circumstances{order: backend.Order{Action: backend.Exit, ExitCode: 1}, backingOff: true})
	hasNoDisk = meets(mountFailure("v", "it is missing"))
)

func getsNewImage(_ *Kubelet, pod *corev1.Pod) { pod.Spec.Containers[0].Image = "app:2" }

func isDeleted(_ *Kubelet, pod *corev1.Pod) { pod.Status = stopped(pod) }

func belongsToJob(_ *Kubelet, pod *corev1.Pod) {
	pod.OwnerReferences = []metav1.OwnerReference{{Kind: "Job", Controller: new(true)}}
}

func after(t *testing.T, spec string, steps ...step) (*Kubelet, *corev1.Pod) {
	k, pod := &Kubelet{dispatcher: &Dispatcher{}}, podWith(t, spec)
	for _, step := range steps {
		step(k, pod)
	}
	return k, pod
}

func TestStatus(t *testing.T) {
	const (
		inits = "initContainers: [{name: first, image: i}, {name: proxy, image: i, restartPolicy: Always}]"
		two   = "containers: [{name: main, image: i}, {name: extra, image: i}]"
		gated = "readinessGates: [{conditionType: example.test/open}]"
		rule  = "containers: [{name: main, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]}]"

		never, onFailure = "restartPolicy: Never\n", "restartPolicy: OnFailure\n"
	)
	for name, c := range map[string]struct {
		spec  string
		steps []step
		want  string
	}{
		"nothing in the way":           {"", []step{starts}, "Running Ready; main running"},
		"held":                         {"", []step{isHeld}, "Pending ContainersNotReady; main Held"},
		"released":                     {"", []step{isHeld, starts}, "Running Ready; main running"},
		"a volume holds up all":        {inits, []step{hasNoDisk}, "Pending ContainersNotReady; first ContainerCreating; proxy ContainerCreating; main ContainerCreating"},
		"a variable holds up one":      {two, []step{lacksConfig("main")}, "Pending ContainersNotReady; main CreateContainerConfigError; extra running"},
		"init containers":              {inits, []step{starts}, "Running Ready; first Completed; proxy running; main running"},
		"behind an init container":     {inits, []step{lacksConfig("first")}, "Pending ContainersNotReady; first CreateContainerConfigError; proxy PodInitializing; main PodInitializing"},
		"a crash":                      {"", []step{starts, crashes}, "Running ContainersNotReady; main CrashLoopBackOff"},
		"a crash before any start":     {inits, []step{crashes}, "Running ContainersNotReady; first Completed; proxy running; main CrashLoopBackOff"},
		"each recovery counts":         {"", []step{starts, crashes, backsOff, starts, crashes, starts}, "Running Ready; main running (2)"},
		"a new image restarts one":     {two, []step{starts, getsNewImage, starts}, "Running Ready; main running (1); extra running"},
		"a new image that must wait":   {"", []step{starts, getsNewImage, isHeld}, "Running ContainersNotReady; main Held"},
		"a gate with no condition":     {gated, []step{starts}, "Running ReadinessGatesNotReady; main running"},
		"a closed gate":                {gated, []step{gate(corev1.ConditionFalse), starts}, "Running ReadinessGatesNotReady; main running"},
		"an open gate":                 {gated, []step{starts, gate(corev1.ConditionTrue), starts}, "Running Ready; main running"},
		"a Job's pod":                  {inits, []step{belongsToJob, starts}, "Succeeded PodCompleted; first Completed; proxy Completed; main Completed"},
		"a Job's pod that is held":     {"", []step{belongsToJob, isHeld}, "Pending ContainersNotReady; main Held"},
		"deleted while it runs":        {inits, []step{starts, isDeleted}, "Succeeded PodCompleted; first Completed; proxy Completed; main Completed"},
		"deleted while it waits":       {"", []step{isHeld, isDeleted}, "Failed PodFailed; main ContainerStatusUnknown"},
		"deleted while it crashes":     {"", []step{crashes, isDeleted}, "Failed PodFailed; main Error"},
		"each restart counts":          {"", []step{crashes, crashes, crashes}, "Running ContainersNotReady; main CrashLoopBackOff (2)"},
		"Always restarts a success":    {"", []step{exits("", 0)}, "Running ContainersNotReady; main CrashLoopBackOff"},
		"OnFailure restarts a failure": {onFailure, []step{crashes}, "Running ContainersNotReady; main CrashLoopBackOff"},
		"OnFailure keeps a success":    {onFailure, []step{exits("", 0)}, "Succeeded PodCompleted; main Completed"},
		"Never keeps a failure":        {never + inits, []step{starts, crashes, starts}, "Failed PodFailed; first Completed; proxy Completed; main Error"},
		"one of two ends":              {never + two, []step{exits("extra", 1)}, "Running ContainersNotReady; main running; extra Error"},
		"one of a Job's two fails":     {never + two, []step{belongsToJob, exits("extra", 1)}, "Failed PodFailed; main Completed; extra Error"},
		"an init container fails":      {never + inits, []step{exits("first", 1)}, "Failed PodFailed; first Error; proxy PodInitializing; main PodInitializing"},
		"an init container crashes":    {inits, []step{exits("first", 1)}, "Pending ContainersNotReady; first CrashLoopBackOff; proxy PodInitializing; main PodInitializing"},
		"an init container recovers":   {inits, []step{exits("first", 1), starts}, "Running Ready; first Completed (1); proxy running; main running"},
		"a sidecar always restarts":    {never + inits, []step{starts, exits("proxy", 1)}, "Running ContainersNotReady; first Completed; proxy CrashLoopBackOff; main running"},
		"a restart rule applies":       {never + rule, []step{exits("", 42)}, "Running ContainersNotReady; main CrashLoopBackOff"},
		"a restart rule does not":      {rule, []step{exits("", 1)}, "Failed PodFailed; main Error"},
		"unready":                      {two, []step{starts, stays(backend.StayUnready, "extra")}, "Running ContainersNotReady; main running; extra running"},
		"an unready init container":    {inits, []step{stays(backend.StayUnready, "first")}, "Pending ContainersNotReady; first running; proxy PodInitializing; main PodInitializing"},
		"a Job's pod that is deleted":  {inits, []step{belongsToJob, stays(backend.StayRunning, ""), isDeleted}, "Failed PodFailed; first Completed; proxy Completed; main Error"},
		"ready again":                  {"", []step{stays(backend.StayUnready, ""), starts}, "Running Ready; main running"},
		"a Job's pod that runs":        {"", []step{belongsToJob, stays(backend.StayRunning, "")}, "Running Ready; main running"},
		"a Job's pod that is let go":   {"", []step{belongsToJob, stays(backend.StayRunning, ""), starts}, "Succeeded PodCompleted; main Completed"},
	} {
		t.Run(name, func(t *testing.T) {
			_, pod := after(t, c.spec, c.steps...)
			NewWithT(t).Expect(summary(pod.Status)).To(Equal(c.want))
		})
	}
}

// A status that changed with every pass would wake the pod's worker for ever.
func TestASecondPassChangesNothing(t *testing.T) {
	for name, pass := range map[string]step{"running": starts, "held": isHeld, "crashing": backsOff, "no config": lacksConfig("main")} {
		t.Run(name, func(t *testing.T) {
			k, pod := after(t, "initContainers: [{name: first, image: i}]", pass)
			long := metav1.Unix(1, 0)
			pod.Status.StartTime = &long
			for i := range pod.Status.Conditions {
				pod.Status.Conditions[i].LastTransitionTime = long
			}
			before := pod.Status.DeepCopy()
			pass(k, pod)
			NewWithT(t).Expect(pod.Status).To(Equal(*before))
		})
	}
}

func TestAPodGetsItsAddressAfterItsVolumesAndBeforeItsContainers(t *testing.T) {
	for name, c := range map[string]struct {
		step step
		want bool
	}{
		"running": {starts, true}, "no config": {lacksConfig("main"), true}, "no volume": {hasNoDisk, false}, "held": {isHeld, false},
	} {
		_, pod := after(t, "", c.step)
		hasAddress := pod.Status.PodIP != ""
		NewWithT(t).Expect(hasAddress).To(Equal(c.want), name)
	}
}

func TestNoPodLearnsARealMachinesAddress(t *testing.T) {
	g := NewWithT(t)
	k, pod := after(t, "hostNetwork: true")
	on := func(address string) corev1.PodStatus {
		s, _ := k.status(pod, nodeAt(address), circumstances{})
		return s
	}
	g.Expect(on("198.18.0.7")).To(And(HaveField("HostIP", "198.18.0.7"), HaveField("PodIP", "198.18.0.7")))

	standIn := on("10.0.0.1").HostIP
	g.Expect(netip.ParseAddr(standIn)).To(Satisfy(testnet.All.Contains))
	g.Expect(on("10.0.0.1")).To(And(HaveField("HostIP", standIn), HaveField("PodIP", standIn)))
	g.Expect(on("10.0.0.2").HostIP).NotTo(Equal(standIn))
}

func TestTheBackOffDoublesUpToFiveMinutes(t *testing.T) {
	var waits []string
	for exits := range 9 {
		waits = append(waits, crashLoop{exits: exits + 1}.backOff().String())
	}
	NewWithT(t).Expect(strings.Join(waits, " ")).To(Equal("10s 20s 40s 1m20s 2m40s 5m0s 5m0s 5m0s 5m0s"))
}
