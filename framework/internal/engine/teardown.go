package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/follow"
	"github.com/seatrial/seatrial/framework/internal/host"
)

func (t *Trial) tearDown(ctx context.Context, failed bool) error {
	if t.site == nil {
		return nil
	}
	defer t.unwatch()
	var errs []error
	if failed && t.Env.Settings.Artifacts != "" {
		dir, err := t.saveArtifacts(ctx)
		if err != nil {
			errs = append(errs, fmt.Errorf("save artefacts: %w", err))
		}
		t.Options.Logf("artefacts are in %s", dir)
	}
	alive := t.site.Alive().Err() == nil
	if failed && alive && t.Env.Settings.Keep {
		return errors.Join(append(errs, t.keep(ctx))...)
	}
	if alive {
		for _, ref := range slices.Backward(t.Outside()) {
			errs = append(errs, t.purge(ctx, ref))
		}
	}
	if err := t.site.Close(ctx); err != nil && alive {
		errs = append(errs, fmt.Errorf("tear down: %w", err))
	}
	return errors.Join(errs...)
}

func (t *Trial) keep(ctx context.Context) error {
	kept, err := t.site.Keep(ctx)
	if err != nil {
		return fmt.Errorf("keep the trial: %w", err)
	}
	command := []string{"kubectl", "--kubeconfig", kept.Kubeconfig}
	if kept.Context != "" {
		command = append(command, "--context", kept.Context)
	}
	command = append(command, "--namespace", t.Namespace, "get", "all,configmaps")
	t.Options.Logf("%s", strings.Join([]string{
		"the trial is kept, with its controllers stopped. To look at it:", "  " + shellescape.QuoteCommand(command),
		"To remove it:", "  " + kept.Remove,
	}, "\n"))
	return nil
}

// Outside lists what the test and the controllers have created outside the trial's namespace.
func (t *Trial) Outside() []host.Ref {
	t.mu.Lock()
	refs := slices.Clone(t.outside)
	t.mu.Unlock()
	if t.host != nil {
		for _, w := range t.host.Writes() {
			if w.Created() && w.Namespace != t.Namespace && !slices.Contains(refs, w.Ref) {
				refs = append(refs, w.Ref)
			}
		}
	}
	return refs
}

// purge deletes an object whose controller has stopped, and so will not remove its finalizers.
func (t *Trial) purge(ctx context.Context, ref host.Ref) error {
	obj := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name}}
	obj.SetGroupVersionKind(ref.Kind)
	err := t.plane.client.Delete(ctx, obj.DeepCopy(), client.PropagationPolicy(metav1.DeletePropagationBackground))
	if err == nil && ref.Kind.Kind != "CustomResourceDefinition" { // whose finalizer deletes its objects
		err = t.plane.client.Patch(ctx, obj, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))
	}
	if err == nil && (ref.Kind.Kind == "CustomResourceDefinition" || ref.Kind.Kind == "Namespace" && t.Env.Has(backend.Pods)) {
		err = t.awaitPurged(ctx, ref)
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("tear down %s: %w", ref, err)
	}
	return nil
}

// awaitPurged is for the kinds that Kubernetes empties first. The next trial may want the name.
func (t *Trial) awaitPurged(ctx context.Context, ref host.Ref) error {
	sources, err := t.sources(Target{Ref: ref})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(quiet(ctx), t.Env.Timeout(), timeoutError(t.Env.Timeout()))
	defer cancel()
	return follow.Until(ctx, sources, func(state follow.State) (bool, error) { return len(state[0]) == 0, nil })
}

// strays are the objects that the test has made outside the namespace, to be deleted with it.
type strays []host.Ref
