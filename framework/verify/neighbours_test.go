package verify_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/verify"
)

func named(name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{"a": "1"}}
}

func TestTheTrialsNameIsNoDifference(t *testing.T) {
	t.Parallel()
	addressing := adding("address", func(src *corev1.ConfigMap, _ []byte) string {
		if src.Data["home"] != src.Namespace {
			panic("the side trial was sent to " + src.Data["home"])
		}
		return "db." + src.Namespace + ".svc"
	})
	trial := env.Trial(t, framework.OnlyControllers(addressing.setup))
	s := framework.Apply(trial, named("for-"+trial.Namespace()), withData(map[string]string{"home": trial.Namespace()}))
	s.Update(withData(map[string]string{"home": trial.Namespace(), "a": "2"}))
	s.Verify(verify.PathIndependent())
}

func TestWhatWasMadeForAFixtureMayStay(t *testing.T) {
	t.Parallel()
	trial := env.Trial(t, framework.OnlyControllers(copier{}.setup), framework.WithObjects(named("fixture")))
	framework.Apply(trial, named("source")).Verify(verify.LeavesNothing())
	trial.Secret("fixture").Should()
}

func TestADeletedSubjectThatHadNothingDoesNotPass(t *testing.T) {
	t.Parallel()
	s := copier{idle: true}.apply(t, env)
	s.Delete()
	NewWithT(t).Expect(s.TryVerify(t.Context(), verify.LeavesNothing())).To(MatchError(ContainSubstring("created nothing")))
}

// settler makes a namespace with a fixed name, and a ConfigMap in it.
func settler(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.Func(func(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
		colony := metav1.ObjectMeta{Name: "colony"}
		if err := mgr.GetClient().Create(ctx, &corev1.Namespace{ObjectMeta: colony}); client.IgnoreAlreadyExists(err) != nil {
			return ctrl.Result{}, err
		}
		colony.Namespace = colony.Name
		return ctrl.Result{}, client.IgnoreAlreadyExists(mgr.GetClient().Create(ctx, &corev1.ConfigMap{ObjectMeta: colony}))
	}))
}

func TestSideTrialsTakeTurnsWithAFixedName(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, framework.OnlyControllers(settler)), named("source"))
	s.Update(withData(map[string]string{"a": "2"}))
	s.Verify(verify.PathIndependent())
}

func TestTheSideTrialThatFailedIsSaved(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	saving := envWith(t, "SEATRIAL_ARTIFACTS", dir)
	g.Expect(copier{generated: true}.apply(t, saving).TryVerify(t.Context(), verify.StaleSafe())).NotTo(Succeed())

	histories, _ := filepath.Glob(filepath.Join(dir, "*", "writes.txt"))
	g.Expect(histories).To(HaveLen(1))
	g.Expect(os.ReadFile(histories[0])).To(ContainSubstring(`2. create Secret "copy-`))
}
