// Package reconcilers keeps the objects that package render describes alive on an API server.
package reconcilers

import (
	"context"
	"errors"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/render/configfile"
)

const (
	// refusedRetry is the wait before a refused rendering is offered again. The cause, such as
	// a quota, can go away without an event.
	refusedRetry = 5 * time.Minute
	// maxMessage is well within the API server's limit on a condition's message.
	maxMessage = 8 << 10
)

// Setup adds the reconcilers of all the built-in kinds to a manager.
func Setup(mgr manager.Manager) error {
	return errors.Join(clusters.setup(mgr), etcdClusters.setup(mgr), workloads.setup(mgr), componentSets.setup(mgr))
}

// EtcdClusters returns the reconciler of etcd clusters on its own. It watches nothing, so the caller decides when it runs.
func EtcdClusters(c client.Client) reconcile.Reconciler { return etcdClusters.reconciler(c, c, c) }

// kind is what is particular to one reconciled kind.
type kind[O client.Object] struct {
	example O
	// makes lists the kinds in which owned objects that have left the rendering are looked for.
	makes []schema.GroupVersionKind
	// converge brings the owned objects in line. It may change the owner's status, which is then saved.
	converge func(context.Context, *pass, O) (verdict, error)
	// finalize, if set, runs in place of converge on an owner that is being deleted.
	finalize func(context.Context, *pass, O) error
	status   func(O) (observedGeneration *int64, conditions *[]metav1.Condition)
}

// verdict is the content of a Ready condition.
type verdict struct {
	ready           bool
	reason, message string
}

// refusal is an error that no retry mends. It goes into the Ready condition.
type refusal struct {
	reason string
	error
}

// errMidUpdate ends a pass with no verdict: the owner's next version is on its way, and brings another reconcile.
var errMidUpdate = errors.New("an update is under way")

// invalid makes a refusal of a rendering's error.
func invalid(err error) error {
	if errors.Is(err, configfile.ErrImmutable) {
		return refusal{v1alpha1.ReasonImmutable, err}
	}
	return refusal{v1alpha1.ReasonInvalid, err}
}

type reconciler[O client.Object] struct {
	kind[O]
	client      client.Client
	cache, live client.Reader
	watches     *watches
	// The one worker alone uses these. superseded is the version of each owner that its last status replaced.
	agreed     map[client.ObjectKey]agreements
	superseded map[client.ObjectKey]string
}

func (k kind[O]) reconciler(c client.Client, cache, live client.Reader) *reconciler[O] {
	return &reconciler[O]{
		kind: k, client: c, cache: cache, live: live, watches: newWatches(),
		agreed: map[client.ObjectKey]agreements{}, superseded: map[client.ObjectKey]string{},
	}
}

func (k kind[O]) setup(mgr manager.Manager) (err error) {
	r := k.reconciler(mgr.GetClient(), mgr.GetCache(), mgr.GetAPIReader())
	r.watches.mgr = mgr
	r.watches.controller, err = builder.ControllerManagedBy(mgr).For(k.example).Build(r)
	return err
}

// Reconcile makes one pass over the cache, which is enough while nothing but the status changes.
// Any other write, and any refusal, is decided by a second pass over what the API server holds.
// So a cache that lags can never undo a write.
func (r *reconciler[O]) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if r.attempt(ctx, req.NamespacedName, false) == nil {
		return reconcile.Result{}, nil
	}
	err := r.attempt(ctx, req.NamespacedName, true)
	if refused, ok := errors.AsType[refusal](err); ok {
		if refused.reason == v1alpha1.ReasonRefused {
			return reconcile.Result{RequeueAfter: refusedRetry}, nil
		}
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, err
}

// attempt returns a refusal, if it is fresh, only after saving it in the status.
func (r *reconciler[O]) attempt(ctx context.Context, key client.ObjectKey, fresh bool) error {
	owner := r.example.DeepCopyObject().(O)
	p := &pass{Client: r.client, reader: r.cache, fresh: fresh, owner: owner, watches: r.watches}
	if fresh {
		p.reader = r.live
	}
	if err := p.reader.Get(ctx, key, owner); err != nil {
		if apierrors.IsNotFound(err) {
			delete(r.agreed, key)
			delete(r.superseded, key)
			r.watches.forget(key)
		}
		return client.IgnoreNotFound(err)
	}
	version := owner.GetResourceVersion()
	if version == r.superseded[key] {
		return nil // the newer version is on its way, and brings another reconcile
	}
	if owner.GetDeletionTimestamp() != nil {
		if r.finalize == nil {
			return nil
		}
		return r.finalize(ctx, p, owner)
	}
	if r.agreed[key] == nil {
		r.agreed[key] = agreements{}
	}
	p.agreed, p.makes = r.agreed[key], r.makes
	for _, gvk := range r.makes { // all at once, as each takes a round trip to fill
		if err := r.watches.start(ctx, gvk); err != nil {
			return err
		}
	}

	before := owner.DeepCopyObject()
	v, err := r.converge(ctx, p, owner)
	if errors.Is(err, errMidUpdate) {
		return nil
	}
	if refused, ok := errors.AsType[refusal](err); ok && fresh {
		v = verdict{reason: refused.reason, message: err.Error()}
	} else if fresh && isUnanswered(err) { // the last condition may be waiting for what has got ready since
		v = verdict{reason: v1alpha1.ReasonRefused, message: err.Error()}
	} else if err != nil {
		return err
	}
	r.record(owner, v)
	if !equality.Semantic.DeepEqual(before, owner) {
		if err := p.Status().Update(ctx, owner); err != nil {
			return client.IgnoreNotFound(err)
		}
		if owner.GetResourceVersion() != version {
			r.superseded[key] = version
		}
	}
	return err
}

// isUnanswered reports whether a write has failed for a webhook that the API server cannot reach. It is tried again soon, as the webhook may be starting.
func isUnanswered(err error) bool {
	return apierrors.IsInternalError(err) && strings.Contains(err.Error(), "failed calling webhook")
}

func (r *reconciler[O]) record(owner O, v verdict) {
	condition := metav1.Condition{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse,
		Reason: v.reason, Message: v.message, ObservedGeneration: owner.GetGeneration(),
	}
	if v.ready {
		condition.Status = metav1.ConditionTrue
	}
	if len(v.message) > maxMessage {
		condition.Message = v.message[:maxMessage] + "…"
	}
	// Broken UTF-8 would come back changed from the API server, and be written again for ever.
	condition.Message = strings.ToValidUTF8(condition.Message, "")
	observed, conditions := r.status(owner)
	*observed = owner.GetGeneration()
	meta.SetStatusCondition(conditions, condition)
}
