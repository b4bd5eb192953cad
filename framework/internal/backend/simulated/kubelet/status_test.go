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

func meets(why *obstacle) step {
	return func(k *Kubelet, pod *corev1.Pod) { pod.Status = k.status(pod, nodeAt("198.18.0.1"), why) }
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
	crashes   = meets(&obstacle{reason: reasonCrashLoop})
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
	)
	for name, c := range map[string]struct {
		spec  string
		steps []step
		want  string
	}{
		"nothing in the way":         {"", []step{starts}, "Running Ready; main running"},
		"held":                       {"", []step{isHeld}, "Pending ContainersNotReady; main Held"},
		"released":                   {"", []step{isHeld, starts}, "Running Ready; main running"},
		"a volume holds up all":      {inits, []step{hasNoDisk}, "Pending ContainersNotReady; first ContainerCreating; proxy ContainerCreating; main ContainerCreating"},
		"a variable holds up one":    {two, []step{lacksConfig("main")}, "Pending ContainersNotReady; main CreateContainerConfigError; extra running"},
		"init containers":            {inits, []step{starts}, "Running Ready; first Completed; proxy running; main running"},
		"behind an init container":   {inits, []step{lacksConfig("first")}, "Pending ContainersNotReady; first CreateContainerConfigError; proxy PodInitializing; main PodInitializing"},
		"a crash":                    {"", []step{starts, crashes}, "Running ContainersNotReady; main CrashLoopBackOff"},
		"a crash before any start":   {inits, []step{crashes}, "Running ContainersNotReady; first Completed; proxy CrashLoopBackOff; main CrashLoopBackOff"},
		"each recovery counts":       {"", []step{starts, crashes, crashes, starts, crashes, starts}, "Running Ready; main running (2)"},
		"a new image restarts one":   {two, []step{starts, getsNewImage, starts}, "Running Ready; main running (1); extra running"},
		"a new image that must wait": {"", []step{starts, getsNewImage, isHeld}, "Running ContainersNotReady; main Held"},
		"a gate with no condition":   {gated, []step{starts}, "Running ReadinessGatesNotReady; main running"},
		"a closed gate":              {gated, []step{gate(corev1.ConditionFalse), starts}, "Running ReadinessGatesNotReady; main running"},
		"an open gate":               {gated, []step{starts, gate(corev1.ConditionTrue), starts}, "Running Ready; main running"},
		"a Job's pod":                {inits, []step{belongsToJob, starts}, "Succeeded PodCompleted; first Completed; proxy Completed; main Completed"},
		"a Job's pod that is held":   {"", []step{belongsToJob, isHeld}, "Pending ContainersNotReady; main Held"},
		"deleted while it runs":      {inits, []step{starts, isDeleted}, "Succeeded PodCompleted; first Completed; proxy Completed; main Completed"},
		"deleted while it waits":     {"", []step{isHeld, isDeleted}, "Failed PodFailed; main Error"},
	} {
		t.Run(name, func(t *testing.T) {
			_, pod := after(t, c.spec, c.steps...)
			NewWithT(t).Expect(summary(pod.Status)).To(Equal(c.want))
		})
	}
}

// A status that changed with every pass would wake the pod's worker for ever.
func TestASecondPassChangesNothing(t *testing.T) {
	for name, pass := range map[string]step{"running": starts, "held": isHeld, "crashing": crashes, "no config": lacksConfig("main")} {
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
	g.Expect(k.status(pod, nodeAt("198.18.0.7"), nil)).To(And(HaveField("HostIP", "198.18.0.7"), HaveField("PodIP", "198.18.0.7")))

	standIn := k.status(pod, nodeAt("10.0.0.1"), nil).HostIP
	g.Expect(netip.ParseAddr(standIn)).To(Satisfy(testnet.All.Contains))
	g.Expect(k.status(pod, nodeAt("10.0.0.1"), nil)).To(And(HaveField("HostIP", standIn), HaveField("PodIP", standIn)))
	g.Expect(k.status(pod, nodeAt("10.0.0.2"), nil).HostIP).NotTo(Equal(standIn))
}
