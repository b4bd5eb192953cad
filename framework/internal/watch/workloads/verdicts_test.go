package workloads_test

import (
	"testing"
)

const (
	readyPod = `status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`
	apart    = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: db}}"
)

func (s *stage) addNode(name, zone string) {
	s.put("v1 Node NS-"+name, "{metadata: {labels: {seatrial.test/trial: NS, zone: "+zone+"}}, status: {allocatable: {cpu: 2, pods: 2}}}")
}

// turnDown creates a pod with more fields in its spec, on which the scheduler has given a verdict.
func (s *stage) turnDown(fields, reasons string) {
	s.put("v1 Pod p", "{spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}], "+fields+"}}")
	s.pronounce(reasons + ". preemption: 0/9 nodes are available: 9 Preemption is not helpful for scheduling.")
}

func (s *stage) pronounce(verdict string) {
	s.put("v1 Pod p", `status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: "0/9 nodes are available: `+verdict+`"}]}`)
}

func TestAVerdictOnNodesStandsUntilOneOfThemFits(t *testing.T) {
	s := newStage(t, true)
	s.addNode("a", "west")
	s.put("v1 Node NS-a", "spec: {unschedulable: true, taints: [{key: k, effect: NoSchedule}]}")
	s.put("v1 Node NS-foreign", "metadata: {labels: {zone: east}}")
	s.turnDown("nodeSelector: {zone: east}", "1 node(s) were unschedulable, 8 node(s) didn't match Pod's node affinity/selector")
	s.shouldRest()
	s.put("v1 Node NS-a", "spec: {unschedulable: false}")
	s.shouldRest()
	s.put("v1 Node NS-a", "spec: {taints: null}")
	s.shouldRest()
	s.put("v1 Node NS-a", "metadata: {labels: {zone: east}}")
	s.shouldMove(starting)
}

func TestAVerdictOnRoomStandsUntilThereIsSome(t *testing.T) {
	s := newStage(t, true)
	s.addNode("a", "west")
	s.put("v1 Pod big", "{spec: {nodeName: NS-a, containers: [{name: c, image: i, resources: {requests: {cpu: 1500m}}}]}, "+readyPod+"}")
	s.turnDown("", "1 Insufficient cpu")
	s.shouldRest()
	for _, name := range []string{"one", "two"} {
		s.put("v1 Pod "+name, "{spec: {nodeName: NS-a, containers: [{name: c, image: i}]}, "+readyPod+"}")
	}
	s.remove("v1 Pod big")
	s.shouldRest()
	s.put("v1 Pod one", "status: {phase: Succeeded}")
	s.shouldMove(starting)
}

func TestAVerdictOnAntiAffinity(t *testing.T) {
	const reason = "2 node(s) didn't match pod anti-affinity rules"
	t.Run("stands until the other pod has gone", func(t *testing.T) {
		s := newStage(t, true)
		s.addNode("a", "west")
		s.addNode("b", "west")
		s.put("v1 Pod rival", "{metadata: {labels: {app: db}}, spec: {nodeName: NS-a, containers: [{name: c, image: i}]}, "+readyPod+"}")
		s.turnDown(apart+"}]}}", reason)
		s.shouldRest()
		s.remove("v1 Pod rival")
		s.shouldMove(starting)
	})
	t.Run("stands if other namespaces count", func(t *testing.T) {
		s := newStage(t, true)
		s.addNode("a", "west")
		s.turnDown(apart+", namespaceSelector: {}}]}}", reason)
		s.shouldRest()
	})
}

func TestAVerdictThatCannotBeCheckedStands(t *testing.T) {
	s := newStage(t, true)
	s.addNode("a", "west")
	s.turnDown("", "1 node(s) didn't match pod topology spread constraints, 8 node(s) didn't match Pod's node affinity/selector")
	s.shouldRest()
}

func TestAVerdictOnClaimsStandsUntilTheyAreComing(t *testing.T) {
	for name, c := range map[string]struct {
		class  string
		coming bool
	}{
		"one that waits for its pod":    {"{provisioner: example.com/disk, volumeBindingMode: WaitForFirstConsumer}", true},
		"one that is provided at once":  {"provisioner: example.com/disk", true},
		"one that nothing provides for": {"provisioner: kubernetes.io/no-provisioner", false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, true)
			s.turnDown("volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]", `persistentvolumeclaim \"data\" not found`)
			s.shouldRest()
			s.put("v1 PersistentVolumeClaim data", "spec: {storageClassName: NS, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")
			s.shouldRest()
			if s.put("storage.k8s.io/v1 StorageClass NS", c.class); !c.coming {
				s.shouldRest()
				s.put("v1 PersistentVolumeClaim data", "status: {phase: Bound}")
			}
			s.shouldMove(starting)
		})
	}
}

func TestAVerdictOnAClaimStandsUntilAVolumeFitsIt(t *testing.T) {
	// The endings are those of several versions of Kubernetes.
	for _, ending := range []string{".", ". not found", ". no new claims to deallocate, preemption: 0/9 nodes are available: 9 No victims."} {
		t.Run(ending, func(t *testing.T) {
			s := newStage(t, true)
			s.turnDown("volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]", "")
			s.pronounce("pod has unbound immediate PersistentVolumeClaims" + ending)
			s.put("v1 PersistentVolumeClaim data", "spec: {storageClassName: NS, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}")
			addVolume := func(name, mode, size string) {
				s.put("v1 PersistentVolume NS-"+name, "spec: {storageClassName: NS, accessModes: ["+mode+"], capacity: {storage: "+size+"}, hostPath: {path: /v}}")
			}
			addVolume("small", "ReadWriteOnce", "1Gi")
			addVolume("read-only", "ReadOnlyMany", "2Gi")
			s.shouldRest()
			addVolume("fitting", "ReadWriteOnce", "2Gi")
			s.shouldMove(starting)
		})
	}
}
