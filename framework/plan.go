package framework

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Object is any Kubernetes object, typed or unstructured.
type Object = client.Object

// Plan is what a config comes to: the objects to apply and the nodes to run them on.
type Plan struct {
	// Objects are applied in order, in the trial's namespace whatever their own says.
	Objects []Object
	// Fixtures are applied before the Objects, and change with each update as those do. They stay when
	// the subject is deleted, and the checks of package verify take them for fixtures.
	Fixtures []Object
	// Nodes are the machines the config takes. With none, the trial gets the backend's default nodes.
	Nodes []Node
	// Stages are the sets of nodes that an update passes through on its way to Nodes. For each in
	// turn the trial adds the nodes that are new, then drains and removes those that are gone.
	Stages [][]Node
	// Steps describe the way to Nodes by what changes, so that a long rollout need not repeat every node
	// for each step. They start from the last of Stages or, without any, from the Nodes of the previous plan.
	Steps []NodeStep
	// Machines, by hostname, are all that the config takes or could take. If it is not nil, Nodes are
	// claimed from a pool: deleting the subject removes them, and they are free again.
	Machines map[string]Machine
	// Warnings are logged, except for a [RuleError] that the trial waives or expects.
	Warnings []error
	// LeftOut is what the config has and the Objects lack. See [Subject.LeftOut].
	LeftOut []Omission
	// Shipped says that the Objects are manifests as people ship them:
	//   - The API server refuses a field that it does not know, as it does for kubectl.
	//   - An untyped custom resource whose kind nothing defines is left out, and so is a CRD that the Env has.
	//   - An object stays in its own namespace if that is among the Objects.
	Shipped bool
}

// Machine is a machine that a [Plan] knows of, whether or not it is among the plan's Nodes.
type Machine struct {
	// ConfigMap is the name that [Subject.Machine] stands for.
	ConfigMap string
	// InPool is false for a machine that is not free when no subject has it, such as one that has left the inventory.
	InPool bool
}

// PlanRequest is what [WithPoolPlanner] gives a planner.
type PlanRequest[T any] struct {
	// Prev and Next are as for [WithPlanner], and Waived as for [WithRulePlanner].
	Prev, Next *T
	Waived     []string
	// Peers are the trial's other subjects of the same type, in the order in which they were applied.
	// Once all have been deleted and another is applied, a new pool begins, and they are left out.
	Peers []Peer[T]
	// MakesNodes is false on a backend that has nodes of its own, and ignores those of the plan.
	MakesNodes bool
	// RunsContainers is false on a backend that only simulates pods.
	RunsContainers bool
	// Namespace is the trial's first.
	Namespace string
}

// Peer is another subject of a trial.
type Peer[T any] struct {
	// Config is a copy of the config that it applied last.
	Config *T
	// Hostnames are those of the nodes that it has now. An update that has failed half way may have left others than Config says.
	Hostnames []string
	// Earlier says that it was there, and not deleted, when the subject that is being planned was applied.
	Earlier, Deleted bool
}

// NodeStep is one change to the nodes during an update.
type NodeStep struct {
	// Join are added first. One with the hostname of a present node changes that node in place.
	Join []Node
	// Leave are the hostnames of the nodes that are then drained and removed.
	Leave []string
}

// Node describes a machine of a trial.
type Node struct {
	// Hostname identifies the machine within its trial. The Node object's name differs: see [Trial.Node].
	Hostname string
	// Role, when set, becomes the label node-role.kubernetes.io/<Role>. It adds no taint.
	Role   string
	Labels map[string]string
	Taints []corev1.Taint
	// Allocatable overrides the default capacity of a simulated node, resource by resource.
	Allocatable corev1.ResourceList
	// Address and Version are the InternalIP and the kubelet version that a simulated node reports.
	// The control plane never dials the address, and pods get a stand-in for it as their hostIP.
	Address string
	Version string
}

// Pod is a pod with the machine that it landed on. Node is zero while the pod is not scheduled.
type Pod struct {
	*corev1.Pod
	Node Node
}

// RuleError is an error or warning of a planner that a trial can waive or expect by its id.
// If it also has a method FieldPath() string, giving a path as fill.Trace writes them,
// the report names the filler that set that field. If it has a method Waivable() bool that
// returns false, no waiver lifts it: that is for an error that keeps other rules from being checked.
type RuleError interface {
	error
	RuleID() string
}
