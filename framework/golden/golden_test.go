package golden_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/golden"
)

// live returns objects as a new trial would have them.
func live(colour string) []client.Object {
	namespace := "trial-" + rand.String(8)
	meta := metav1.ObjectMeta{
		Name: "db", Namespace: namespace, UID: uuid.NewUUID(), ResourceVersion: rand.String(3), CreationTimestamp: metav1.Now(),
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Owner", Name: "db", UID: uuid.NewUUID()}},
	}
	return []client.Object{
		&corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{ClusterIP: "10.0.0." + rand.String(2), Ports: []corev1.ServicePort{{Name: "sql", Port: 5432}}}},
		&corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{"password": []byte("hunter2-" + colour)}},
		&corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{
			"colour": colour, "peer": "db." + namespace + ".svc", "since": "2020-01-01T00:00:00Z", "my.cnf": "[mysqld]\nport=1\n", "on": "no",
		}},
	}
}

func TestAStoredFileStillMatches(t *testing.T) {
	NewWithT(t).Expect(live("red")).To(golden.Match("testdata/stored.yaml"))
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	g := NewWithT(t)
	stored, err := os.ReadFile("testdata/stored.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	path := filepath.Join(t.TempDir(), "saved.yaml")
	g.Expect(os.WriteFile(path, []byte("\ufeff# the database\r\n---\r\n"+strings.ReplaceAll(string(stored), "\n", "\r\n")), 0o600)).To(Succeed())
	g.Expect(live("red")).To(golden.Match(path))
}

func TestADifferenceIsNamedByPath(t *testing.T) {
	g := NewWithT(t)
	matcher, objects := golden.Match("testdata/stored.yaml"), live("blue")[1:]
	g.Expect(matcher.Match(objects)).To(BeFalse())
	g.Expect(matcher.FailureMessage(objects)).To(Equal(`Expected the objects to equal testdata/stored.yaml (to rewrite it, set SEATRIAL_UPDATE_GOLDEN=true)
  ConfigMap "db" data[colour]: wanted "red", got "blue"
  Secret "db" data[password]: wanted [redacted], got [another value]
  Service "db": wanted it to exist, got nothing`))
	g.Expect(live("blue")).To(golden.Match("testdata/stored.yaml", golden.Ignoring("data[colour]", "data[password]")))
}

func TestAMissingFileFailsUntilItIsWritten(t *testing.T) {
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "new", "pod.yaml")
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web-x7k2p", GenerateName: "web-"}, Status: corev1.PodStatus{Phase: corev1.PodRunning}}
	t.Setenv("CI", "")
	t.Setenv("SEATRIAL_UPDATE_GOLDEN", "false")
	g.Expect(golden.Match(path).Match(pod)).Error().To(MatchError(ContainSubstring("is missing; to write it, set SEATRIAL_UPDATE_GOLDEN=true")))

	t.Setenv("SEATRIAL_UPDATE_GOLDEN", "true")
	g.Expect(pod).To(golden.Match(path, golden.WithStatus()))
	g.Expect(os.ReadFile(path)).To(HaveSuffix(".\napiVersion: v1\nkind: Pod\nmetadata:\n  generateName: web-\n  name: web-\nspec: {}\nstatus:\n  phase: Running\n"))
	g.Expect(golden.Match(path).Match([]client.Object{})).Error().To(MatchError(ContainSubstring("empty")))

	t.Setenv("SEATRIAL_UPDATE_GOLDEN", "false")
	pod.Status.Phase = corev1.PodFailed
	g.Expect(pod).NotTo(golden.Match(path, golden.WithStatus()))
}
