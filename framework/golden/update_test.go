package golden_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/golden"
)

func stored(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "golden.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

func updating(t *testing.T, on string) {
	t.Setenv("CI", "")
	t.Setenv("SEATRIAL_UPDATE_GOLDEN", on)
}

// written returns a new golden file of the value, and its text.
func written(t *testing.T, value any, opts ...golden.Option) (path, text string) {
	path = filepath.Join(t.TempDir(), "golden.yaml")
	updating(t, "true")
	NewWithT(t).Expect(value).To(golden.Match(path, opts...))
	updating(t, "false")
	content, err := os.ReadFile(path)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return path, string(content)
}

const good = "# by hand\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {v: good}}"

func holding(value string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Data: map[string]string{"v": value}}
}

func TestUpdatingIsRefusedInCI(t *testing.T) {
	g, path := NewWithT(t), stored(t, good)
	t.Setenv("CI", "true")
	t.Setenv("SEATRIAL_UPDATE_GOLDEN", "true")
	ok, err := golden.Match(path).Match(holding("broken"))
	g.Expect(ok).To(BeFalse())
	g.Expect(err).To(MatchError(ContainSubstring("refused because CI is set")))
	g.Expect(os.ReadFile(path)).To(BeEquivalentTo(good))
}

func TestOnlyAFileThatDiffersIsWrittenAndNamed(t *testing.T) {
	g, same, other := NewWithT(t), stored(t, good), stored(t, good)
	updating(t, "true")
	log, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	g.Expect(err).NotTo(HaveOccurred())
	defer log.Close()
	defer func(old *os.File) { os.Stderr = old }(os.Stderr)
	os.Stderr = log

	g.Expect(holding("good")).To(golden.Match(same))
	g.Expect(holding("better")).To(And(golden.Match(other), golden.Match(other)))
	g.Expect(os.ReadFile(same)).To(BeEquivalentTo(good))
	g.Expect(os.ReadFile(other)).To(ContainSubstring("v: better"))
	g.Expect(os.ReadFile(log.Name())).To(BeEquivalentTo("seatrial: wrote the golden file " + other + "\n"))
}

func TestAMatcherThatNeedNotMatchNeverWrites(t *testing.T) {
	g, path := NewWithT(t), stored(t, good)
	updating(t, "true")
	g.Expect(holding("bad")).NotTo(golden.Match(path))
	g.Expect(holding("bad")).To(Not(And(golden.Match(path))))
	g.Eventually(holding).WithArguments("bad").ShouldNot(golden.Match(path))
	g.Expect(holding("bad")).To(Or(golden.Match(path), Not(BeNil())))
	g.Expect([]any{holding("bad"), holding("good")}).To(ContainElement(golden.Match(path)))
	g.Expect(os.ReadFile(path)).To(BeEquivalentTo(good))

	missing := filepath.Join(t.TempDir(), "missing.yaml")
	g.Expect(Not(golden.Match(missing)).Match(holding("bad"))).Error().To(MatchError(ContainSubstring("is missing")))
	g.Expect(missing).NotTo(BeAnExistingFile())
}
