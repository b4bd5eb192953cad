package framework_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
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
