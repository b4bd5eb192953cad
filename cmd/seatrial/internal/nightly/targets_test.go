package nightly

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/jobs"
	"github.com/seatrial/seatrial/internal/settings"
)

func spelt(targets []jobs.Target, err error) ([]string, error) {
	var all []string
	for _, target := range targets {
		all = append(all, spell(target))
	}
	return all, err
}

func TestTargets(t *testing.T) {
	g := NewWithT(t)
	g.Expect(spelt(Targets(nil, nil, nil, 0))).To(Equal([]string{"default"}))
	g.Expect(spelt(Targets(nil, []string{"1.33"}, nil, 2))).To(Equal([]string{"default@1.33/2"}))
	g.Expect(spelt(Targets([]string{"EnvTest", " kind"}, []string{"v1.33", "1.34.3"}, nil, 0))).To(Equal(
		[]string{"envtest@1.33", "envtest@1.34.3", "kind@1.33", "kind@1.34.3"}))
	g.Expect(spelt(Targets(nil, nil, []string{"envtest", " kind@1.34/1  k8s-version=1.34 OS=a, b"}, 3))).To(Equal(
		[]string{"envtest/3", "kind@1.34/1 k8s_version=1.34 os=a,b"}))
}

func TestBadTargets(t *testing.T) {
	for text, want := range map[string]string{
		"":             `unknown backend ""`,
		"envtets":      "did you mean envtest?",
		"kind@latest":  "want a version",
		"kind/0":       "want a number of shards",
		"kind/2@1.34":  "want a number of shards",
		"kind 1.34":    `want AXIS=VALUE,VALUE in place of "1.34"`,
		"kind os=":     "want AXIS=VALUE",
		"kind =ubuntu": "want AXIS=VALUE",
	} {
		NewWithT(t).Expect(Targets(nil, nil, []string{text}, 0)).Error().To(MatchError(ContainSubstring(want)), text)
	}
}

func TestAnIndexedJobKeepsTextAsText(t *testing.T) {
	job := Indexed{
		Jobs: 3, Targets: []jobs.Target{{Backend: "envtest", Shards: 3}}, Patterns: []string{"./e2e"}, Flags: []string{"-run=^A$(B)$"},
		Settings: settings.Settings{K8sVersion: "1.34", Axes: map[string][]string{"OS": {"$(HOME)"}}, Kubeconfig: "/home/me/config"},
	}.Job(time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC))
	g, container := NewWithT(t), job.Spec.Template.Spec.Containers[0]
	g.Expect(job.Name).To(Equal("seatrial-nightly-20270102-030405"))
	g.Expect(job.Spec.Completions).To(HaveValue(BeEquivalentTo(3)))
	g.Expect(container.Args).To(Equal([]string{"--target=envtest/3", "./e2e", "--", "-run=^A$$(B)$$"}))
	g.Expect(container.Env[1:]).To(Equal([]corev1.EnvVar{
		{Name: "CI", Value: "true"}, {Name: "SEATRIAL_AXIS_OS", Value: "$$(HOME)"}, {Name: "SEATRIAL_K8S_VERSION", Value: "1.34"},
	}))
}
