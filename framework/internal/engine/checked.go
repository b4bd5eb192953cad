package engine

import (
	"context"
	goruntime "runtime"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/cases"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/internal/settings"
)

// ForChecks returns the subject as a check may use it.
func (s *subject) ForChecks() checks.Subject { return checkedSubject{s, &sync.Map{}} }

type checkedSubject struct {
	*subject
	notes *sync.Map
}

func (s checkedSubject) Notes() *sync.Map { return s.notes }

func (s checkedSubject) Operator() checks.Operator { return checkedOperator{s.trial} }
func (s checkedSubject) Cluster() checks.Cluster {
	return checkedCluster{s.trial.Objects, s.trial.Waits}
}
func (s checkedSubject) Test() checks.Test { return checkedTest{s.trial.Reporter} }

func (s checkedSubject) Inputs() checks.Inputs {
	in := checks.Inputs{Fixtures: slices.Clone(s.trial.Objects.fixtures)}
	_, in.Current = s.split()
	for _, other := range s.trial.subjects.all() {
		for _, r := range other.revisions() {
			if other == s.subject {
				in.Revisions, in.Fixtures = append(in.Revisions, r.adopted[r.Fixtures:]), append(in.Fixtures, r.adopted[:r.Fixtures]...)
			} else {
				in.Others = append(in.Others, r.adopted...)
			}
		}
	}
	return in
}

type checkedCluster struct {
	*Objects
	waits *Waits
}

func (c checkedCluster) Stranger() client.Writer { return c.api.client }
func (c checkedCluster) Tamper() func()          { return c.network.Tamper() }

func (c checkedCluster) Read(ctx context.Context, refs ...object.Ref) ([]*unstructured.Unstructured, error) {
	targets := make([]Target, len(refs))
	for i, ref := range refs {
		targets[i].Ref = ref
	}
	return c.Objects.Read(ctx, targets...)
}

func (c checkedCluster) FirstVersion(ctx context.Context) string {
	namespace, err := c.api.typed.CoreV1().Namespaces().Get(ctx, c.Namespace, metav1.GetOptions{})
	if err != nil {
		return ""
	}
	return namespace.ResourceVersion
}

func (c checkedCluster) Answers(ctx context.Context) bool {
	return c.reachable() && c.FirstVersion(ctx) != ""
}

func (c checkedCluster) AwaitGone(ctx context.Context, obj *unstructured.Unstructured) error {
	return c.waits.AwaitAbsence(ctx, object.RefOf(obj), obj.GetUID(), 0)
}

type checkedTest struct{ *Reporter }

func (t checkedTest) Shard() settings.Shard {
	if cases.HaveTakenShard() {
		return settings.Shard{}
	}
	return t.Env.Settings.Shard
}

func (t checkedTest) Parallel() int {
	switch {
	case t.Options.Exclusive:
		return goruntime.GOMAXPROCS(0)
	case t.Env.program == nil:
		return 2 * goruntime.GOMAXPROCS(0) // a run often waits for Kubernetes' controllers
	case t.Env.NeedSandbox() != nil:
		return 1 // the processes take turns
	}
	return 3 * goruntime.GOMAXPROCS(0) // a process spends most of a run waiting for its own polls
}

func (t checkedTest) Redact(err error, others []*unstructured.Unstructured) error {
	return t.Reporter.Redact(err, others)
}

func (t checkedTest) Need(features ...backend.Feature) error { return t.Env.Need(features...) }
func (t checkedTest) Scheme() *runtime.Scheme                { return t.Env.Scheme }
func (t checkedTest) Replay() string                         { return t.Env.Settings.Replay }
func (t checkedTest) Logf(format string, args ...any)        { t.Options.Logf(format, args...) }
