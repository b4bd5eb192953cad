package simulated_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/framework/internal/backend"
)

var (
	hold    = backend.Order{Action: backend.Hold}
	crash   = backend.Order{Action: backend.Exit, ExitCode: 1}
	release = backend.Order{}
)

// createBound creates a pod that is bound already, so that Sync covers it. The YAML is laid over its spec.
func (tr *trial) createBound(name, spec string) {
	tr.tb.Helper()
	pod := newPod(name)
	pod.Spec.NodeName = tr.namespace + "-worker-0"
	must(tr.tb, yaml.UnmarshalStrict([]byte(spec), &pod.Spec))
	for _, volume := range pod.Spec.Volumes {
		main := &pod.Spec.Containers[0]
		main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: volume.Name, MountPath: "/" + volume.Name})
	}
	tr.create(pod)
}

func (tr *trial) patch(object client.Object, patch string) {
	tr.tb.Helper()
	must(tr.tb, tr.client.Patch(tr.ctx, object, client.RawPatch(types.StrategicMergePatchType, []byte(patch))))
}

func summary(pod *corev1.Pod) string {
	parts := []string{string(pod.Status.Phase)}
	if ready(pod) {
		parts[0] = "Ready"
	}
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		state := "running"
		if w := c.State.Waiting; w != nil && w.Reason == "CrashLoopBackOff" {
			state = w.Reason
		} else if w != nil {
			state = strings.TrimSuffix(w.Reason+": "+w.Message, ": ")
		} else if c.State.Terminated != nil {
			state = c.State.Terminated.Reason
		}
		if c.RestartCount > 0 {
			state += fmt.Sprintf(" (%d)", c.RestartCount)
		}
		parts = append(parts, c.Name+" "+state)
	}
	return strings.ReplaceAll(strings.Join(parts, "; "), pod.Namespace, "NS")
}

// wantPod does not wait: after Sync the status has to be right.
func (tr *trial) wantPod(name, want string) {
	tr.tb.Helper()
	tr.sync()
	wantEqual(tr.tb, name, summary(tr.pod(name)), want)
}

const (
	running = "Ready; main running"
	held    = "Pending; main Held: the test holds this pod"
)

func TestAPodWaitsForWhatItRefersTo(t *testing.T) {
	const config, mount = "CreateContainerConfigError: ", `ContainerCreating: MountVolume.SetUp failed for volume "v" : `
	const noMap, noSecret = `configmap "x" not found`, `secret "x" not found`
	const noMapFile, noSecretFile = mount + "configmap references non-existent config key: k", mount + "references non-existent secret key: k"
	env := func(text string) string { return "containers: [{name: main, image: i, " + text + "}]" }
	volume := func(text string) string { return "volumes: [{name: v, " + text + "}]" }
	const items = "items: [{key: k, path: p}], optional: OPT"
	for name, c := range map[string]struct{ spec, noObject, noKey string }{
		"env ConfigMap":       {env("env: [{name: E, valueFrom: {configMapKeyRef: {name: x, key: k, optional: OPT}}}]"), config + noMap, config + "couldn't find key k in ConfigMap NS/x"},
		"env Secret":          {env("env: [{name: E, valueFrom: {secretKeyRef: {name: x, key: k, optional: OPT}}}]"), config + noSecret, config + "couldn't find key k in Secret NS/x"},
		"envFrom ConfigMap":   {env("envFrom: [{configMapRef: {name: x, optional: OPT}}]"), config + noMap, ""},
		"envFrom Secret":      {env("envFrom: [{secretRef: {name: x, optional: OPT}}]"), config + noSecret, ""},
		"volume ConfigMap":    {volume("configMap: {name: x, " + items + "}"), mount + noMap, noMapFile},
		"volume Secret":       {volume("secret: {secretName: x, " + items + "}"), mount + noSecret, noSecretFile},
		"projected ConfigMap": {volume("projected: {sources: [{configMap: {name: x, " + items + "}}]}"), mount + noMap, noMapFile},
		"projected Secret":    {volume("projected: {sources: [{secret: {name: x, " + items + "}}]}"), mount + noSecret, noSecretFile},
	} {
		t.Run(name, func(t *testing.T) {
			tr := open(t)
			tr.createBound("needs", strings.ReplaceAll(c.spec, "OPT", "false"))
			tr.createBound("optional", strings.ReplaceAll(c.spec, "OPT", "true"))
			tr.wantPod("needs", "Pending; main "+c.noObject)
			tr.wantPod("optional", running)

			var object client.Object = &corev1.ConfigMap{ObjectMeta: named("x")}
			if strings.HasSuffix(name, "Secret") {
				object = &corev1.Secret{ObjectMeta: named("x")}
			}
			tr.create(object)
			if c.noKey != "" {
				tr.wantPod("needs", "Pending; main "+c.noKey)
				tr.patch(object, `{"data":{"k":""}}`)
			}
			await(tr, "needs", ready)

			must(t, tr.client.Delete(tr.ctx, object))
			tr.createBound("late", strings.ReplaceAll(c.spec, "OPT", "false"))
			tr.wantPod("late", "Pending; main "+c.noObject)
			tr.wantPod("needs", running)
		})
	}
}

func TestABinaryKeyIsAFileButNoVariable(t *testing.T) {
	tr := open(t)
	tr.create(&corev1.ConfigMap{ObjectMeta: named("x"), BinaryData: map[string][]byte{"k": {0}}})
	tr.createBound("file", "volumes: [{name: v, configMap: {name: x, items: [{key: k, path: p}]}}]")
	tr.createBound("variable", "containers: [{name: main, image: i, env: [{name: E, valueFrom: {configMapKeyRef: {name: x, key: k}}}]}]")
	tr.wantPod("file", running)
	tr.wantPod("variable", "Pending; main CreateContainerConfigError: couldn't find key k in ConfigMap NS/x")
}

func TestContainersStartInOrderAndOneByOne(t *testing.T) {
	tr := open(t)
	tr.createBound("p", `
initContainers:
- {name: first, image: i}
- {name: proxy, image: i, restartPolicy: Always}
- {name: second, image: i, envFrom: [{configMapRef: {name: a}}]}
containers:
- {name: main, image: i}
- {name: extra, image: i, envFrom: [{configMapRef: {name: b}}]}`)
	tr.wantPod("p", `Pending; first Completed; proxy running; second CreateContainerConfigError: configmap "a" not found; main PodInitializing; extra PodInitializing`)
	wantEqual(t, "initialized", podCondition(tr.pod("p"), corev1.PodInitialized).Status, corev1.ConditionFalse)
	tr.create(&corev1.ConfigMap{ObjectMeta: named("a")})
	tr.wantPod("p", `Pending; first Completed; proxy running; second Completed; main running; extra CreateContainerConfigError: configmap "b" not found`)
	tr.create(&corev1.ConfigMap{ObjectMeta: named("b")})
	tr.wantPod("p", "Ready; first Completed; proxy running; second Completed; main running; extra running")

	tr.patch(tr.pod("p"), `{"spec":{"containers":[{"name":"extra","image":"j"}]}}`)
	tr.wantPod("p", "Ready; first Completed; proxy running; second Completed; main running; extra running (1)")
	wantEqual(t, "image", tr.pod("p").Status.ContainerStatuses[1].Image, "j")

	tr.Kubelet().Steer(crash)
	tr.wantPod("p", "Running; first Completed; proxy running; second Completed; main CrashLoopBackOff (1); extra CrashLoopBackOff (2)")
}

func TestPodsGetAddresses(t *testing.T) {
	tr := open(t)
	tr.createBound("a", "")
	tr.createBound("b", "")
	tr.createBound("host", "hostNetwork: true")
	tr.sync()
	a, b, node := tr.pod("a").Status, tr.pod("b").Status, tr.node("worker-0").Status.Addresses[0].Address
	if a.PodIP == "" || a.PodIP == b.PodIP || a.HostIP != node {
		t.Errorf("pods have %q and %q on %q", a.PodIP, b.PodIP, a.HostIP)
	}
	wantEqual(t, "host network", tr.pod("host").Status.PodIP, node)
}

func TestAReadinessGateKeepsAPodUnready(t *testing.T) {
	tr := open(t)
	tr.createBound("p", "readinessGates: [{conditionType: example.test/open}]")
	tr.wantPod("p", "Running; main running")
	wantEqual(t, "reason", podCondition(tr.pod("p"), corev1.PodReady).Reason, "ReadinessGatesNotReady")
	for _, open := range []bool{true, false} {
		patch := fmt.Sprintf(`{"status":{"conditions":[{"type":"example.test/open","status":%q}]}}`, map[bool]string{true: "True", false: "False"}[open])
		must(t, tr.client.Status().Patch(tr.ctx, tr.podStub("p"), client.RawPatch(types.StrategicMergePatchType, []byte(patch))))
		await(tr, "p", func(pod *corev1.Pod) bool { return ready(pod) == open })
	}
}

func TestHoldFailAndRelease(t *testing.T) {
	tr := open(t)
	k := tr.Kubelet()
	tr.createBound("early", "")
	tr.sync()
	k.Steer(hold)
	tr.createBound("a", "")
	tr.createBound("b", "")
	tr.wantPod("early", running)
	tr.wantPod("a", held)

	k.Steer(release, "a")
	await(tr, "a", ready)
	tr.wantPod("b", held)

	const crashing = "Running; main CrashLoopBackOff (1)"
	k.Steer(crash, "a")
	tr.wantPod("a", crashing)
	must(t, tr.client.Delete(tr.ctx, tr.podStub("a")))
	tr.awaitGone(tr.podStub("a"))
	tr.createBound("a", "")
	tr.wantPod("a", crashing)

	k.Steer(release)
	tr.wantPod("a", running+" (2)")
	tr.wantPod("b", running)
}

func TestAHookRunsOncePerStartAndItsChangesAreSaved(t *testing.T) {
	tr := open(t)
	var calls atomic.Int32
	tr.Kubelet().OnStart(func(ctx context.Context, pod *corev1.Pod) error {
		pod.Annotations["started"], pod.Labels["role"] = fmt.Sprint(calls.Add(1)), "leader"
		// A write of its own, which makes the kubelet's conflict.
		return tr.client.Patch(ctx, tr.podStub(pod.Name), client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"other":"kept"}}}`)))
	})
	tr.createBound("p", "")
	pod := await(tr, "p", ready)
	wantEqual(t, "saved", pod.Annotations["started"]+" "+pod.Labels["role"]+" "+pod.Labels["other"], "1 leader kept")
	tr.sync()
	wantEqual(t, "calls", calls.Load(), 1)

	tr.Kubelet().Steer(crash)
	tr.sync()
	tr.Kubelet().Steer(release)
	tr.sync()
	wantEqual(t, "after a restart", tr.pod("p").Annotations["started"], "2")
}

func TestAHookThatGoesWrongKeepsItsPodWaiting(t *testing.T) {
	tr := open(t)
	tr.Kubelet().OnStart(func(_ context.Context, pod *corev1.Pod) error {
		switch pod.Name {
		case "error":
			return errors.New("no quorum")
		case "panic":
			panic("oh dear")
		case "fatal":
			runtime.Goexit()
		case "label":
			pod.Labels["k"] = "not a label"
		}
		return nil
	})
	for name, want := range map[string]string{"error": "no quorum", "panic": "panic: oh dear", "fatal": "the hook ended its goroutine", "label": `Pod "label" is invalid`} {
		tr.createBound(name, "")
		tr.sync()
		if got := summary(tr.pod(name)); !strings.HasPrefix(got, "Pending; main StartHookError: "+want) {
			t.Errorf("%s is %s", name, got)
		}
	}
}

func TestABlockedHookHoldsUpNeitherOtherPodsNorClose(t *testing.T) {
	tr := open(t)
	entered := make(chan struct{})
	var returned atomic.Bool
	tr.Kubelet().OnStart(func(ctx context.Context, pod *corev1.Pod) error {
		if pod.Name == "slow" {
			close(entered)
			<-ctx.Done()
			returned.Store(true)
		}
		return nil
	})
	tr.createBound("slow", "")
	<-entered
	tr.createBound("quick", "")
	await(tr, "quick", ready)
	must(t, tr.Close(tr.ctx))
	wantEqual(t, "the hook has returned", returned.Load(), true)
}

func TestAJobCompletesOnceReleased(t *testing.T) {
	tr := open(t)
	tr.Kubelet().Steer(hold)
	job := &batchv1.Job{ObjectMeta: named("job"), Spec: batchv1.JobSpec{Template: template("job")}}
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	tr.create(job)
	await(tr, "job", func(j *batchv1.Job) bool { return j.Status.Active == 1 })
	tr.Kubelet().Steer(release)
	await(tr, "job", func(j *batchv1.Job) bool { return j.Status.Succeeded == 1 && j.Status.CompletionTime != nil })
}

func TestADeploymentRollsToANewImage(t *testing.T) {
	tr := open(t)
	web := &appsv1.Deployment{ObjectMeta: named("web"), Spec: appsv1.DeploymentSpec{Replicas: new(int32(3)), Selector: selector("web"), Template: template("web")}}
	tr.create(web)
	rolledOut := func(d *appsv1.Deployment) bool {
		s := d.Status
		return s.ObservedGeneration == web.Generation && s.Replicas == 3 && s.UpdatedReplicas == 3 && s.AvailableReplicas == 3
	}
	await(tr, "web", rolledOut)
	tr.patch(web, `{"spec":{"template":{"spec":{"containers":[{"name":"main","image":"app:2"}]}}}}`)
	await(tr, "web", rolledOut)
}

func TestADeletedPodWithAFinalizerStopsButStays(t *testing.T) {
	tr := open(t)
	tr.createBound("p", "")
	tr.patch(tr.podStub("p"), `{"metadata":{"finalizers":["example.test/wait"]}}`)
	tr.sync()
	must(t, tr.client.Delete(tr.ctx, tr.podStub("p")))
	tr.wantPod("p", "Succeeded; main Completed")
	tr.patch(tr.podStub("p"), `{"metadata":{"finalizers":null}}`)
	tr.awaitGone(tr.podStub("p"))
}

func TestAPodOfAnotherNamespaceRunsOnATrialsNode(t *testing.T) {
	tr := open(t)
	elsewhere := *tr
	elsewhere.namespace = freshName()
	must(t, tr.client.Create(tr.ctx, &corev1.Namespace{ObjectMeta: named(elsewhere.namespace)}))
	await(&elsewhere, "default", func(*corev1.ServiceAccount) bool { return true })
	elsewhere.createBound("guest", "{nodeName: "+tr.namespace+"-worker-0, volumes: [{name: v, secret: {secretName: x}}]}")
	await(&elsewhere, "guest", func(pod *corev1.Pod) bool { return strings.Contains(summary(pod), "not found") })
	elsewhere.create(&corev1.Secret{ObjectMeta: named("x")})
	await(&elsewhere, "guest", ready)
}
