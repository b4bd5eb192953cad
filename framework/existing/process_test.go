package existing

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/process"
)

func painter(manifest string) *framework.Env {
	return framework.NewEnv(Backend(), process.Operator(process.Build("../process/internal/painter"), process.Install(manifest), process.Env("DEFAULT", "")))
}

func TestAProcessSeesOnlyItsTrialAndLeavesNothing(t *testing.T) {
	t.Parallel()
	g, ctx, env := NewWithT(t), t.Context(), painter("../process/testdata/install.yaml")
	trial, err := env.Open(ctx)
	g.Expect(err).NotTo(HaveOccurred())
	paint := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "paints.example.com/v1", "kind": "Paint", "metadata": map[string]any{"name": "wall"}, "spec": map[string]any{"colour": "red"},
	}}
	theirs := paint.DeepCopy()
	theirs.SetNamespace(unique())
	create(t, namespaceNamed(theirs.GetNamespace()), theirs)

	g.Expect(framework.TryApply(ctx, trial, paint)).Error().NotTo(HaveOccurred())
	g.Expect(trial.ConfigMap("wall").TryShould(ctx, match.HaveData("colour", "red"))).Error().NotTo(HaveOccurred())
	g.Expect(exists(t, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: theirs.GetNamespace(), Name: "wall"}})).To(BeFalse())
	granted := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: trial.Namespace() + "-cluster"}}
	g.Expect(exists(t, granted)).To(BeTrue())
	g.Expect(exists(t, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "painter"}})).To(BeFalse())

	g.Expect(errors.Join(trial.Close(ctx), env.Stop(ctx))).To(Succeed())
	g.Expect(exists(t, granted)).To(BeFalse())

	withWebhook := painter("../process/testdata")
	g.Expect(withWebhook.Open(ctx)).Error().To(And(MatchError(errors.ErrUnsupported), MatchError(ContainSubstring("the suite has webhooks"))))
	g.Expect(withWebhook.Stop(ctx)).To(Succeed())
}
