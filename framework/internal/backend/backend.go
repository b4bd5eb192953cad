// Package backend is the contract between the engine and the clusters that trials run on. Whatever the backend,
// a trial gets a [Place] of its own, which is a namespace and nodes, and a call that fails leaves nothing behind.
// A backend says which [Feature] it lacks, so that a trial that needs it is skipped and does not pass by accident.
//
// The engine starts a [Backend] once, and opens a Place on the [Started] backend for each trial. Package simulated
// implements the contract for envtest. The public packages kind and existing implement it with package remote.
package backend

import (
	"context"
	"errors"
	"io"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/framework/internal/watch/replica"
	"github.com/seatrial/seatrial/internal/settings"
)

// Backend is one kind of cluster on which trials can run.
type Backend interface {
	// Name is the value of SEATRIAL_BACKEND that chooses this backend.
	Name() string
	// Start prepares the backend. The context bounds the call, not the started backend's life.
	// A failed Start leaves nothing behind.
	Start(ctx context.Context, opts Options) (Started, error)
}

// Options is what a suite asks of a backend.
type Options struct {
	Settings settings.Settings
	// CRDs are established, and known to the garbage collector, on every control plane before Open returns.
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// Private forbids a control plane that other processes use, as the suite changes cluster-wide behaviour.
	Private bool
	// Whole says that each trial gets a new cluster, which other programs use too and which ends with it. It implies Private.
	Whole bool
	// Progress takes the few lines that a waiting person should see. It is never nil.
	Progress io.Writer
}

// Started is a backend that is running. Its methods may be called from many goroutines.
type Started interface {
	// Lacks returns why the backend cannot offer a feature, or "" when it can.
	Lacks(Feature) string
	// Open makes a namespace and nodes for one trial. The context bounds the call, not the Place's life.
	// A failed Open leaves nothing behind. A caller may hold several Places while it opens another.
	Open(ctx context.Context, req Request) (Place, error)
	// Stop ends all that Start and Open began, except for what a kept Place needs.
	Stop(ctx context.Context) error
}

// Preparer is a [Started] that makes namespaces ahead of need.
type Preparer interface {
	// Reserve returns a name for [Request.Namespace] that no other caller gets, or "" if none is ready. It makes no request.
	Reserve() (namespace string)
	// Release removes a reserved namespace unless a Place has been opened in it. Stop does so for all.
	Release(ctx context.Context, namespace string) error
}

// Feature is something that only some backends offer.
type Feature string

// The features.
const (
	Pods         Feature = "pods"                 // workloads get pods, which are scheduled and start; garbage is collected
	PodControl   Feature = "pod control"          // Place.Kubelet is there to hold, release and fail pods
	Containers   Feature = "running containers"   // images are really run
	NodeLayout   Feature = "a node layout"        // the Nodes follow Request.Nodes
	NodeChanges  Feature = "node changes"         // Place.PutNode and Place.RemoveNode work
	NodeFailures Feature = "node failures"        // Place.SetNodeReady and Place.RemoveNode work; where containers run, only for an exclusive trial
	Webhooks     Feature = "webhooks"             // the API server reaches this process's loopback address
	WholeCluster Feature = "a whole cluster"      // Options.Whole is honoured, and each Place is a [WholePlace]
	OwnCluster   Feature = "a cluster of its own" // seatrial made the cluster, so it holds nothing that other people need
)

// UnsupportedError says that the backend lacks what a trial needs. The trial is skipped, not failed.
type UnsupportedError struct{ Reason string }

func (e *UnsupportedError) Error() string { return e.Reason }
func (*UnsupportedError) Unwrap() error   { return errors.ErrUnsupported }

// Request is what a trial asks of a started backend.
type Request struct {
	// Namespace is a fresh DNS label of at most 16 characters. It doubles as the trial's id.
	Namespace string
	// Nodes is the layout. When it is empty the backend supplies its default nodes.
	Nodes []Node
	// Exclusive asks for a control plane on which no other trial runs meanwhile.
	Exclusive bool
	// Exec asks for a control plane whose execs reach the trial's [Runtime].
	Exec bool
	// Owner is for the teardown on a cluster that has other users. Without one, all
	// that is new and has the trial's label is the trial's, and so are its finalizers.
	Owner Owner
	// Fatal is told when something that the backend runs for this trial alone has broken down.
	Fatal func(error)
}

// Owner tells what is a trial's from what is other people's.
type Owner interface {
	// Owns reports whether the trial created an object, or Kubernetes made it for one of the trial's.
	Owns(ctx context.Context, kind schema.GroupKind, obj metav1.Object) (bool, error)
	// Placed reports whether the trial put a finalizer on an object.
	Placed(obj metav1.Object, finalizer string) bool
}

// Node describes a machine. It has the same fields as framework.Node, which documents them.
type Node struct {
	Hostname    string
	Role        string
	Labels      map[string]string
	Taints      []corev1.Taint
	Allocatable corev1.ResourceList
	Address     string
	Version     string
}

// Place is one trial's part of a control plane. Its methods may be called from many goroutines.
type Place interface {
	// Config has full rights and no client-side rate limit. Places of one control plane return
	// the same pointer, and the same Alive. Callers copy it before a change.
	Config() *rest.Config
	// Nodes returns the trial's machines by the name of their Node object.
	Nodes() map[string]Node
	// PutNode adds a ready Node, or brings the one with that hostname up to date.
	PutNode(ctx context.Context, node Node) error
	// RemoveNode deletes a Node and the pods that are still bound to it.
	RemoveNode(ctx context.Context, hostname string) error
	// SetNodeReady cuts a Node's kubelet off, or brings it back. It returns once the Node's condition and taints
	// show that, and the pods of a Node that is cut off are not ready.
	SetNodeReady(ctx context.Context, hostname string, ready bool) error
	// Adopt is told of each object that the trial has just created outside its namespace.
	// A Namespace is from then on served and removed as the first is.
	Adopt(ctx context.Context, kind schema.GroupKind, obj metav1.Object) error
	// Kubelet is nil when the backend lacks PodControl.
	Kubelet() Kubelet
	// Alive is cancelled when the control plane dies or is removed; its cause gives the exit status and the last log lines.
	Alive() context.Context
	// SaveLogs writes the control plane's and the nodes' logs into an existing directory.
	SaveLogs(ctx context.Context, dir string) error
	// Keep is called in place of Close. The namespace and its control plane outlive this process.
	Keep(ctx context.Context) (Kept, error)
	// Close removes the namespaces, all that is in them, and the trial's nodes and volumes. It takes off finalizers,
	// except where a controller of a real cluster has work to do under one; it may then leave the namespace terminating.
	Close(ctx context.Context) error
}

// WholePlace is a [Place] that has all of its cluster.
type WholePlace interface {
	// Kubeconfig returns the path of a file whose context has the namespace "default". The file goes with the cluster.
	Kubeconfig() (string, error)
}

// ReplicatedPlace is a [Place] on a control plane whose etcd this process can read.
type ReplicatedPlace interface {
	// Replica is the same for all Places of a control plane.
	Replica() *replica.Replica
}

// Kept tells a person how to reach a kept trial.
type Kept struct {
	Kubeconfig string // a file that only its owner can read
	Context    string // empty for the file's current context
	Remove     string // the shell command that removes what was kept
}
