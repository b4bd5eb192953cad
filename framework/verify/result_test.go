package verify_test

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/verify"
)

func TestAResultKeepsFlawsApartFromDoubts(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	resultOf := func(c copier, checks ...framework.Check) verify.Result {
		return verify.ResultOf(c.apply(t, env).TryVerify(t.Context(), checks...))
	}
	g.Expect(resultOf(copier{}, verify.Converges())).To(BeZero())

	mixed := resultOf(copier{unowned: true}, verify.PathIndependent(), verify.LeavesNothing())
	g.Expect(mixed.Err).To(MatchError(ContainSubstring("has had no Update")))
	g.Expect(mixed.Findings).To(ConsistOf(And(HaveField("Object", "Secret/source"), HaveField("Message", ContainSubstring("it has no owner")))))
	g.Expect(resultOf(copier{unowned: true}, verify.LeavesNothing()).Findings).To(ConsistOf(HaveField("ID", mixed.Findings[0].ID)))

	failing := resultOf(copier{before: func(ctrl.Request) error { return errors.New("no quorum") }}, verify.Converges())
	g.Expect(failing.Err).NotTo(HaveOccurred())
	g.Expect(failing.Findings).To(ConsistOf(And(HaveField("Message", ContainSubstring("no quorum")), Not(HaveField("ID", mixed.Findings[0].ID)))))

	g.Expect(resultOf(copier{idle: true}, verify.SelfHealing()).Skipped).To(MatchError(ContainSubstring("has created nothing")))
	g.Expect(resultOf(copier{idle: true}, verify.SelfHealing(verify.Ignoring("Secert"))).Err).To(MatchError(ContainSubstring("Secert")))
}

func TestAResourceThatIsNotLetGoIsAFinding(t *testing.T) {
	t.Parallel()
	held := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "source", Finalizers: []string{"example.com/held"}}}
	s := framework.Apply(env.Trial(t, framework.OnlyControllers(copier{}.setup)), held)
	NewWithT(t).Expect(verify.ResultOf(s.TryDelete(t.Context())).Findings).To(ConsistOf(HaveField("Object", "ConfigMap/source")))
}

// stocked is a source with a fixture, of which the copier makes a copy too.
type stocked struct{ Stock string }

func (s *stocked) DeepCopy() *stocked { return new(*s) }

func planStocked(_, next *stocked) (framework.Plan, error) {
	return framework.Plan{
		Objects:  []framework.Object{&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "source"}}},
		Fixtures: []framework.Object{&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "stock"}, Data: map[string]string{"is": next.Stock}}},
	}, nil
}

func TestAFixtureOfAPlanChangesAndOutlivesTheSubject(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, framework.OnlyControllers(copier{}.setup)), &stocked{Stock: "full"})
	s.Update(fill.Set(func(s *stocked) { s.Stock = "low" }))
	s.Verify(verify.PathIndependent(), verify.LeavesNothing())
	s.Live().ShouldBeAbsent()
	s.Secret("stock").Should(match.HaveData("is", "low"))
}
