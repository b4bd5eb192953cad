package framework_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

func TestASubjectFromAFile(t *testing.T) {
	t.Parallel()
	settings := framework.MustLoad("testdata/subject.yaml")
	s := framework.Run(t, env, settings, fill.Field("data[mode]", "fast"))
	s.Live().Should(match.HaveData("mode", "fast"))

	live := s.Live().Should(match.HaveData("since", "2024-01-31"), match.HaveData("8080", "web"))
	NewWithT(t).Expect(live.GetOwnerReferences()).To(BeEmpty())
	s.Delete()
	s.Live().ShouldBeAbsent()
}

func TestLoadSaysWhatIsWrongWithAFile(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "s.yaml")
	const one = "{apiVersion: v1, kind: Secret, metadata: {name: a}}\n"
	for text, want := range map[string]string{
		"# nothing\n":                                   "s.yaml holds no Kubernetes object",
		one + "---\n" + one:                             `s.yaml holds several objects (Secret "a", Secret "a")`,
		one + "---\nkind: Secret\n":                     "s.yaml:3: the Secret needs an apiVersion",
		"\napiVersion: v1\n":                            "s.yaml:2: the object has no kind",
		"apiVersion: v1\nkind: Secret\n":                "s.yaml:1: the Secret has no metadata.name",
		"apiVersion: v1\nkind: Secret\nmetadata: [a]\n": "s.yaml:1: Secret:",
		"kind: Secret\nmetadata:\n\tname: a\n":          "s.yaml:3: the YAML does not parse",
	} {
		g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
		_, err := framework.Load(path)
		g.Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestOnlyAWholeClusterHasAKubeconfig(t *testing.T) {
	t.Parallel()
	NewWithT(t).Expect(failureOf(t, func(trial *framework.Trial) { trial.Kubeconfig() })).To(ContainSubstring("framework.WithWholeClusters()"))
}
