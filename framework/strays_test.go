package framework_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	rbacv1ac "k8s.io/client-go/applyconfigurations/rbac/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

func TestTeardownDeletesWhatTheTrialCreatedAndNothingElse(t *testing.T) {
	t.Parallel()
	g, ctx := NewWithT(t), t.Context()
	stranger, err := client.New(env.Trial(t).RESTConfig(), client.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	var mgr ctrl.Manager
	trial, err := env.Open(ctx, framework.OnlyControllers(func(m ctrl.Manager) error { mgr = m; return nil }))
	g.Expect(err).NotTo(HaveOccurred())
	role := func(name string) *rbacv1.ClusterRole {
		return &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: trial.Namespace() + "-" + name}}
	}
	changed, relabelled := role("changed"), role("relabelled")
	g.Expect(stranger.Create(ctx, changed)).To(Succeed())
	g.Expect(stranger.Create(ctx, relabelled)).To(Succeed())

	c, applied, patched, put := trial.Client(), role("applied"), role("patched"), role("put")
	for _, target := range []*rbacv1.ClusterRole{applied, applied, changed} {
		g.Expect(c.Apply(ctx, rbacv1ac.ClusterRole(target.Name).WithAnnotations(map[string]string{"a": "b"}), client.FieldOwner("us"))).To(Succeed())
	}
	manifest := "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: " + patched.Name + "}"
	g.Expect(c.Patch(ctx, patched, client.RawPatch(types.ApplyPatchType, []byte(manifest)), client.FieldOwner("us"))).To(Succeed())
	g.Expect(c.Update(ctx, put)).To(Succeed())
	created := []*rbacv1.ClusterRole{applied, patched, put}
	for _, role := range created {
		g.Expect(c.Get(ctx, client.ObjectKeyFromObject(role), role)).To(Succeed())
		g.Expect(role.Labels).To(HaveKeyWithValue(trialname.Label, trial.Namespace()), role.Name)
	}
	relabelled.Labels = put.Labels // as an operator does that copies the labels of its resource
	g.Expect(mgr.GetClient().Update(ctx, relabelled)).To(Succeed())
	replaced := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: trial.Namespace()}}
	g.Expect(mgr.GetClient().Create(ctx, replaced.DeepCopy())).To(Succeed())
	g.Expect(stranger.Delete(ctx, replaced)).To(Succeed())
	replaced.Finalizers = []string{"example.com/theirs"}
	g.Expect(stranger.Create(ctx, replaced)).To(Succeed())

	g.Expect(trial.Close(ctx)).To(Succeed())
	for _, role := range created {
		g.Expect(stranger.Get(ctx, client.ObjectKeyFromObject(role), role)).To(Satisfy(apierrors.IsNotFound), role.Name)
	}
	for _, object := range []client.Object{changed, relabelled, replaced} {
		g.Expect(stranger.Get(ctx, client.ObjectKeyFromObject(object), object)).To(Succeed())
		g.Expect(object.GetDeletionTimestamp()).To(BeNil())
	}
	g.Expect(changed.Labels).To(BeEmpty())
	g.Expect(replaced.Finalizers).To(HaveLen(1))
}
