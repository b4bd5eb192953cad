package workloads_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

const (
	starting    = `Pod "p" is starting`
	plainPod    = "spec: {nodeName: n1, containers: [{name: c, image: i}]}"
	mountFailed = `MountVolume.SetUp failed for volume "v" : `
)

func TestAMountThatFailsOnceHoldsNoPodUp(t *testing.T) {
	for name, problem := range map[string]string{
		"a slow cache":            "failed to sync configmap cache: timed out waiting for the condition",
		"a slow authorizer":       `failed to fetch token: serviceaccounts "default" is forbidden: no relationship found between node 'n1' and this object`,
		"a new namespace":         `configmap "kube-root-ca.crt" not found`,
		"a driver that is coming": "driver name disk.example.com not found in the list of registered CSI drivers",
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, false)
			pod := s.put("v1 Pod p", plainPod)
			s.warn(pod, "FailedMount", mountFailed+problem, 0)
			s.shouldMove(starting)
			s.Expect(s.read().LastWarning(pod.GetUID())).To(Equal("FailedMount: " + mountFailed + problem))
		})
	}
}

func TestAMountThatKeepsFailingHoldsItsPodUpUntilItHasSucceeded(t *testing.T) {
	s := newStage(t, false)
	s.warn(s.put("v1 Pod p", plainPod), "FailedMount", mountFailed+"hostPath type check failed: /data is not a directory", time.Minute)
	s.shouldRest()
	s.put("v1 Pod p", `status: {conditions: [{type: PodReadyToStartContainers, status: "True"}]}`)
	s.shouldMove(starting)
}

func TestAMountKeepsFailingAlthoughItsWordsChange(t *testing.T) {
	s := newStage(t, false)
	pod := s.put("v1 Pod p", plainPod)
	s.warned(pod, "FailedMount", mountFailed+"request 1 was denied", 1, time.Minute, time.Minute)
	s.shouldMove(starting)
	s.warn(pod, "FailedMount", mountFailed+"request 2 was denied", 0)
	s.shouldRest()
}

func TestAProbeHoldsItsPodUpOnceItHasFailedForLong(t *testing.T) {
	const second = time.Second
	for name, c := range map[string]struct {
		count                int32
		first, last, unready time.Duration
		moving               string
	}{
		"for long":                          {3, 60 * second, 0, 90 * second, ""},
		"once, and has yet to run again":    {1, 60 * second, 60 * second, 90 * second, starting},
		"until the kubelet fell silent":     {21, 60 * second, 45 * second, 90 * second, ""},
		"often, but only just":              {21, 0, 0, 90 * second, starting},
		"long ago and now, with good times": {30, 600 * second, 0, 0, starting},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, false)
			since := time.Now().Add(-c.unready).Format(time.RFC3339)
			pod := s.put("v1 Pod p", "{"+plainPod+`, status: {phase: Running, conditions: [{type: Ready, status: "False", lastTransitionTime: "`+since+`"}]}}`)
			s.warned(pod, "Unhealthy", "Readiness probe failed", c.count, c.first, c.last)
			s.shouldMove(c.moving)
		})
	}
}

func TestANameThatNothingCanHaveIsMissingForGood(t *testing.T) {
	t.Run("a Secret", func(t *testing.T) {
		s := newStage(t, false)
		pod := s.put("v1 Pod p", `spec: {nodeName: n1, containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}]}], volumes: [{name: v, secret: {secretName: other/tls}}]}`)
		s.warn(pod, "FailedMount", mountFailed+`secret "other/tls" not found`, 0)
		s.shouldRest()
	})
	t.Run("a claim", func(t *testing.T) {
		s := newStage(t, true)
		s.turnDown("volumes: [{name: v, persistentVolumeClaim: {claimName: other/data}}]", `persistentvolumeclaim \"other/data\" not found`)
		s.shouldRest()
	})
}

func TestAMountThatLacksSomethingHoldsItsPodUpUntilThatIsThere(t *testing.T) {
	s := newStage(t, false)
	pod := s.put("v1 Pod p", `spec: {nodeName: n1, containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}]}],
  volumes: [{name: v, secret: {secretName: login, items: [{key: user, path: user}]}}]}`)
	s.warn(pod, "FailedMount", mountFailed+`secret "login" not found`, time.Minute)
	s.warn(pod, "FailedMount", mountFailed+"failed to sync secret cache: timed out waiting for the condition", 0)
	s.shouldRest()
	s.put("v1 Secret login", "")
	s.shouldMove(starting)
	s.warn(pod, "FailedMount", mountFailed+"references non-existent secret key: user", 0)
	s.shouldRest()
	s.put("v1 Secret login", "stringData: {user: me}")
	s.shouldMove(starting)
}

func TestAContainerWaitsOnlyForWhatIsStillMissing(t *testing.T) {
	s := newStage(t, false)
	s.put("v1 Pod p", "spec: {nodeName: n1, containers: [{name: c, image: i, env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: a}}}]}]}")
	wait := func(message string) {
		s.put("v1 Pod p", "status: {containerStatuses: [{name: c, state: {waiting: {reason: CreateContainerConfigError, message: \""+message+"\"}}}]}")
	}
	wait("failed to sync configmap cache: timed out waiting for the condition")
	s.shouldMove(starting)
	wait(`configmap \"settings\" not found`)
	s.shouldRest()
	s.put("v1 ConfigMap settings", "")
	s.shouldMove(starting)
	wait("couldn't find key a in ConfigMap NS/settings")
	s.shouldRest()
	s.put("v1 ConfigMap settings", "data: {a: b}")
	s.shouldMove(starting)
	wait("container has runAsNonRoot and image will run as root")
	s.shouldRest()
}

func TestAGateHoldsItsPodUpOnlyWhileItIsClosed(t *testing.T) {
	s := newStage(t, false)
	s.put("v1 Pod p", "spec: {schedulingGates: [{name: a}], readinessGates: [{conditionType: b}], containers: [{name: c, image: i}]}")
	s.shouldRest()
	s.put("v1 Pod p", "spec: {schedulingGates: null}")
	s.shouldMove(starting)

	const unready = `{type: Ready, status: "False", reason: ReadinessGatesNotReady}`
	s.put("v1 Pod p", "status: {conditions: ["+unready+"]}")
	s.shouldRest()
	s.put("v1 Pod p", "status: {conditions: ["+unready+`, {type: b, status: "True"}]}`)
	s.shouldMove(starting)
}
