package framework

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/cases"
	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// Option configures a [Trial]. A second use of an option adds to the first.
// Pass options on, and do not call them: their argument is private.
type Option func(*engine.Options)

// WithObjects creates fixtures in the trial's namespace before its controllers start.
func WithObjects(objects ...Object) Option {
	return func(o *engine.Options) { o.Objects = append(o.Objects, objects...) }
}

// WithNodes gives the trial these nodes in place of the default ones, beside those of its configs.
func WithNodes(nodes ...Node) Option {
	return func(o *engine.Options) { o.Nodes = append(o.Nodes, backendNodes(nodes)...) }
}

// WithLoadBalancers gives every Service of type LoadBalancer an address, as a provider would. Without it they stay pending, as on kind.
// The address is the Service's loadBalancerIP, or else one for tests that is the same in every run. See also [Trial.SetLoadBalancer].
func WithLoadBalancers() Option {
	return func(o *engine.Options) { o.LoadBalancers = true }
}

// OnPodStart calls hook just before each pod becomes ready, to do what a sidecar would. Its changes
// to the pod's labels and annotations are saved. An error keeps the pod waiting, with that text.
func OnPodStart(hook func(ctx context.Context, pod *corev1.Pod) error) Option {
	return func(o *engine.Options) { o.Hooks = append(o.Hooks, hook) }
}

// Exclusive gives the trial a control plane to itself. Placement rules that span namespaces,
// and namespaces and other cluster-scoped objects with fixed names, would otherwise meet other trials.
func Exclusive() Option {
	return func(o *engine.Options) { o.Exclusive = true }
}

// OnlyControllers runs these controllers in place of the Env's; with no setups, none.
func OnlyControllers(setups ...func(manager.Manager) error) Option {
	return func(o *engine.Options) {
		o.Controllers = append(append([]inprocess.Setup{}, o.Controllers...), setups...)
	}
}

// WaiveRules lets the trial's configs break the rules with these ids.
func WaiveRules(ids ...string) Option {
	return func(o *engine.Options) { o.Waived = append(o.Waived, ids...) }
}

// ExpectRules waives the rules with these ids, and fails the trial if no config breaks one of them.
func ExpectRules(ids ...string) Option {
	return func(o *engine.Options) { o.Expected = append(o.Expected, ids...) }
}

// ExpectReconcileErrors says that the reconciler is meant to fail with errors that contain one of the texts.
// While it fails with any other, no wait concludes that something is absent, is not so, or stays as it was.
// A text that no error comes to have fails the trial.
func ExpectReconcileErrors(texts ...string) Option {
	return func(o *engine.Options) { o.ExpectedErrors = append(o.ExpectedErrors, texts...) }
}

// WithCommand says how to run the trial again, as a line for the shell. A finding of package verify shows that line, after
// the variables that replay it. So quote it, and keep secrets out of it. The default is the go test command of the trial's
// test; a trial from [Env.Open] has none. A second use replaces the first.
func WithCommand(line string) Option {
	return func(o *engine.Options) { o.Rerun = func(replay string) string { return cases.Replay(replay, line) } }
}

// Feature is something that only some backends offer.
type Feature string

// The features that a trial can need.
const (
	// Pods means that workloads get pods and garbage is collected.
	Pods = Feature(backend.Pods)
	// PodControl means that pods can be held, failed and steered.
	PodControl = Feature(backend.PodControl)
	// Containers means that images are really run.
	Containers = Feature(backend.Containers)
	// NodeLayout means that the nodes are those of the config.
	NodeLayout = Feature(backend.NodeLayout)
	// NodeChanges means that an update can add and replace nodes.
	NodeChanges = Feature(backend.NodeChanges)
	// NodeFailures means that a machine can be disconnected, failed, drained and removed. On kind it gives the trial a cluster to itself.
	NodeFailures = Feature(backend.NodeFailures)
)

// Needs skips the test, with the reason, on a backend that lacks a feature.
// Options and calls that rely on one, such as [HoldPods], do so by themselves.
func Needs(features ...Feature) Option {
	return func(o *engine.Options) {
		for _, feature := range features {
			o.Needs = append(o.Needs, backend.Feature(feature))
		}
	}
}

// Effect is what a [Fault] does to a request.
type Effect string

// The effects.
const (
	// Conflict refuses the request with status 409: AlreadyExists for a create, else Conflict.
	Conflict = Effect(traffic.Conflict)
	// ServerError refuses the request with status 500.
	ServerError = Effect(traffic.ServerError)
	// LostReply carries the request out, and answers with a timeout.
	LostReply = Effect(traffic.LostReply)
)

// Fault disturbs requests that the trial's controllers send. One that fires less often than it says fails the trial.
type Fault struct {
	// Verb is get, list, watch, create, update, patch, delete or deletecollection. Empty means any write.
	Verb string
	// Kind ("StatefulSet"), Subresource ("status") and Name each match anything when empty.
	Kind, Subresource, Name string
	// Times is how many requests are hit. The default is one.
	Times int
	// Effect and Delay can be given alone or together.
	Effect Effect
	Delay  time.Duration
}

// WithFaults arms faults from the trial's start. See also [Trial.Inject].
func WithFaults(faults ...Fault) Option {
	return func(o *engine.Options) { o.Faults = append(o.Faults, trafficFaults(faults)...) }
}

func trafficFaults(faults []Fault) []traffic.Fault {
	return convert(faults, func(f Fault) traffic.Fault {
		return traffic.Fault{Verb: f.Verb, Kind: f.Kind, Subresource: f.Subresource, Name: f.Name, Times: f.Times, Effect: traffic.Effect(f.Effect), Delay: f.Delay}
	})
}

func backendNodes(nodes []Node) []backend.Node {
	return convert(nodes, func(n Node) backend.Node { return backend.Node(n) })
}

func convert[A, B any](list []A, one func(A) B) []B {
	out := make([]B, len(list))
	for i, item := range list {
		out[i] = one(item)
	}
	return out
}
