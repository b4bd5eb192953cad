package framework_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/uuid"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/golden"
)

func TestAGoldenFileKnowsTheUIDsOfItsTrial(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "quoting.yaml")
	const tenant = "3f2b8c1e-7d4a-4e9b-a1c6-5e8f0d2b7a94"
	quoting := func(change func(labels map[string]string)) framework.Handle[*corev1.ConfigMap] {
		trial := env.Trial(t)
		peer, system := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "peer"}}, &corev1.Namespace{}
		g.Expect(trial.Client().Create(t.Context(), peer)).To(Succeed())
		g.Expect(trial.Client().Get(t.Context(), client.ObjectKey{Name: metav1.NamespaceSystem}, system)).To(Succeed())
		obj := source()
		obj.Labels = map[string]string{"peer": string(peer.UID), "cluster": string(system.UID), "tenant": tenant}
		obj.Data["peer"] = string(peer.UID)
		change(obj.Labels)
		return framework.Apply(trial, obj).ConfigMap("source")
	}
	t.Setenv("CI", "")
	t.Setenv("SEATRIAL_UPDATE_GOLDEN", "true")
	quoting(func(map[string]string) {}).Should(golden.Match(path))
	quoting(func(labels map[string]string) { labels["tenant"] = string(uuid.NewUUID()) }).ShouldNot(golden.Match(path))
	g.Expect(os.ReadFile(path)).To(ContainSubstring("    cluster: UID\n    peer: UID\n    tenant: " + tenant))

	t.Setenv("SEATRIAL_UPDATE_GOLDEN", "false")
	g.Expect(quoting(func(map[string]string) {}).Should(And(golden.Match(path)))).To(golden.Match(path))
	quoting(func(labels map[string]string) { labels["peer"] = string(uuid.NewUUID()) }).ShouldNot(golden.Match(path))
}

func TestAGoldenFileKnowsTheSecretsOfItsTrial(t *testing.T) {
	g := NewWithT(t)
	copying := func(password string) (framework.Handle[*corev1.ConfigMap], framework.Handle[*rbacv1.ClusterRole]) {
		role := "copy-" + rand.String(8) // which does not name the trial
		trial := env.Trial(t, reconciling(func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
			login := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: src.Namespace, Name: "login"}, StringData: map[string]string{"password": password}}
			src.Data = map[string]string{"users.conf": "app:" + password + "\n"}
			for _, obj := range []client.Object{login, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: role, Annotations: src.Data}}} {
				if err := c.Create(ctx, obj); client.IgnoreAlreadyExists(err) != nil {
					return ctrl.Result{}, err
				}
			}
			return mirror(ctx, c, src)
		}))
		g.Expect(trial.Client().Create(t.Context(), source())).To(Succeed())
		return trial.ConfigMap("mirror"), framework.Get[*rbacv1.ClusterRole](trial, role)
	}
	copied, role := copying("Zq7LEAKx9Kp2")
	path, text := goldenOf(t, copied)
	g.Expect(text).To(And(MatchRegexp(`users.conf: \|\s+app:sha256:`), Not(MatchRegexp(leaks))))
	_, text = goldenOf(t, role)
	g.Expect(text).NotTo(MatchRegexp(leaks))

	same, _ := copying("Zq7LEAKx9Kp2")
	same.Should(golden.Match(path))
	other, _ := copying("Wm3LEAKb5Tr8")
	changed, matcher := other.ShouldNot(golden.Match(path)), golden.Match(path)
	g.Expect(matcher.FailureMessage(changed)).To(And(ContainSubstring("data[users.conf]"), Not(MatchRegexp(leaks))))
}

// The file was written by a722282, whose pods had no token and whose namespaces had no kube-root-ca.crt.
func TestAGoldenFileLeavesOutWhatKubernetesSupplies(t *testing.T) {
	t.Parallel()
	trial := env.Trial(t, framework.WithObjects(source()), framework.WithNodes(framework.Node{Hostname: "one"}))
	g, ctx := NewWithT(t), t.Context()
	g.Expect(trial.Client().Create(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "db"}, Spec: statefulSet("db", 1).Spec.Template.Spec})).To(Succeed())
	g.Expect(trial.Client().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: trial.Namespace() + "-b"}})).To(Succeed())
	var configMaps corev1.ConfigMapList
	g.Expect(trial.Client().List(ctx, &configMaps)).To(Succeed())
	objects := []client.Object{trial.Pod("db").Should(), trial.Node("one").Should(), framework.Get[*corev1.Namespace](trial, trial.Namespace()+"-b").Should()}
	for _, item := range configMaps.Items {
		objects = append(objects, &item)
	}
	g.Expect(objects).To(golden.Match("testdata/supplied.yaml"))
}
