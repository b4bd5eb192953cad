package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess"
)

// prepareProgram adds to the set-up what the install manifest of the suite's operator brings.
func (e *Env) prepareProgram(ctx context.Context) (err error) {
	if e.Setup.Program == nil {
		return nil
	}
	if len(e.Setup.Controllers)+len(e.Setup.Webhooks.Setups) > 0 {
		return errors.New("the Env has an operator both as a process and in the test process; leave out process.Operator, or WithControllers and WithWebhooks")
	}
	if e.program, err = subprocess.Prepare(ctx, *e.Setup.Program, e.Settings); err != nil {
		return fmt.Errorf("the operator: %w", err)
	}
	e.program.OpenConverter = func() error {
		converter, err := e.Open(Options{converter: true})
		if err != nil {
			return err
		}
		return converter.Up(context.Background())
	}
	e.Setup.Webhooks, e.Setup.CRDs = e.program.Webhooks(), slices.Concat(e.program.CRDs, e.Setup.CRDs)
	left := e.program.LeftOut
	if !e.Setup.Whole {
		left = slices.Concat(left, e.program.Displaced)
	}
	if len(left) > 0 {
		fmt.Fprintf(os.Stderr, "seatrial: left out of the install manifest: %s\n", strings.Join(left, ", "))
	}
	if lack := e.NeedSandbox(); lack != nil {
		fmt.Fprintf(os.Stderr, "seatrial: the operator runs without a sandbox, so trials take turns, it has a kubeconfig in place of the in-cluster config, "+
			"it reaches no stand-in, and nothing keeps it from this machine's network. For more, it %v\n", lack)
	}
	return nil
}

func isClusterRole(obj *unstructured.Unstructured) bool { return obj.GetKind() == "ClusterRole" }

// changesClusters reports whether the suite installs what would affect another suite's trials.
func (e *Env) changesClusters() bool {
	return e.webhooks != nil || e.program != nil && slices.ContainsFunc(e.program.Shared, func(obj *unstructured.Unstructured) bool { return !isClusterRole(obj) })
}

// installShared creates the manifest's cluster-scoped objects, once for all trials of a control plane.
// Somebody else's cluster gets none: even a ClusterRole can widen the rights of its users, by aggregation.
func (c *connection) installShared(ctx context.Context, e *Env) error {
	if !e.Has(backend.OwnCluster) {
		if len(e.program.Shared) > 0 {
			fmt.Fprintln(os.Stderr, "seatrial: the install manifest's ClusterRoles are not created in an existing cluster; the operator has their rights all the same")
		}
		return nil
	}
	for _, obj := range e.program.Shared {
		if err := c.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(obj.DeepCopy()), client.FieldOwner("seatrial"), client.ForceOwnership); err != nil {
			return fmt.Errorf("install the operator's %s: %w", object.RefOf(obj), err)
		}
	}
	return nil
}

// runsProgram reports whether the trial's operator is a process.
func (s *scope) runsProgram() bool {
	return s.Env.program != nil && s.Options.Controllers == nil && s.Options.Operator == nil
}

// home is the namespace in which the trial's operator lives.
func (s *scope) home() string {
	if !s.runsProgram() {
		return s.Namespace
	}
	return s.program.Home(s.Namespace, s.Options.Whole)
}

// makeNamespaces gives a whole cluster those of the manifest. One that it has already gets their labels and annotations.
func (t *Trial) makeNamespaces(ctx context.Context) error {
	if !t.Options.Whole || !t.runsProgram() {
		return nil
	}
	for _, obj := range t.program.InPlace() {
		if obj.GetKind() != "Namespace" {
			break
		}
		err := t.Objects.forSubjects.Create(ctx, obj.DeepCopy())
		if apierrors.IsAlreadyExists(err) {
			err = t.api.client.Patch(ctx, obj, client.Merge)
		}
		if err != nil {
			return fmt.Errorf("create the operator's namespace %q: %w", obj.GetName(), err)
		}
	}
	return nil
}

// installProgram creates what the manifest has in namespaces, and returns the way to start its process.
func (t *Trial) installProgram(ctx context.Context) (_ operator.Starter, err error) {
	for _, obj := range t.program.Objects(t.Namespace, t.Options.Whole) {
		// The test's own fixture of that name takes its place.
		replaced := slices.ContainsFunc(t.Objects.fixtures, sameObject(obj))
		if obj.GetKind() == "Namespace" || obj.GetKind() == "ServiceAccount" && obj.GetName() == "default" || replaced {
			continue
		}
		err := t.Objects.forSubjects.Create(ctx, obj)
		if t.upgraded && apierrors.IsAlreadyExists(err) {
			err = t.Objects.forSubjects.Patch(ctx, obj, client.Merge)
		}
		if err != nil {
			return nil, fmt.Errorf("install the operator's %s: %w", object.RefOf(obj), err)
		}
	}
	trial := subprocess.Trial{Env: t.Options.ProgramEnv, Test: t.Options.Name, Parent: t.Options.Replays, Converter: t.Options.converter, Logf: t.Options.Logf}
	if t.Env.NeedSandbox() == nil {
		if trial.Box, err = t.sandbox(); err != nil {
			return nil, fmt.Errorf("make the sandbox: %w", err)
		}
	}
	return t.program.Starter(trial), nil
}

// resume starts the process of an operator that is not running: at first, and after it has let another trial have its turn.
func (s *scope) resume(ctx context.Context) error {
	if resumer, ok := s.runner.(operator.Resumer); ok {
		return resumer.Resume(ctx)
	}
	return nil
}

// attend keeps other tests from taking the turn of the trial's operator. The trial must be up.
func (s *scope) attend() (done func()) {
	if resumer, ok := s.runner.(operator.Resumer); ok {
		return resumer.Attend()
	}
	return func() {}
}
