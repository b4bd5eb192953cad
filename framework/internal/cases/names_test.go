package cases

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/settings"
)

func TestAnExclusionMustNameAValueOfAnOpenAxis(t *testing.T) {
	d := machines()
	d.Exclude(map[string]string{"os": "ubuntu", "k8s-version": "1.43"})
	NewWithT(t).Expect(new(Registry).Select(d, settings.Settings{})).Error().To(MatchError(ContainSubstring(`exclusion: unknown k8s-version "1.43"`)))
}

func TestARequiredVariableMustHaveAName(t *testing.T) {
	for name, wrong := range map[string]bool{"": true, "$LAB": true, "LAB,KEY": true, "LAB ": true, "LAB=1": true, "NO_SUCH.lab-1": false} {
		d := machines()
		d.Require(func(Point) []string { return []string{name} })
		reason, fail := new(Session).Admit(Point{def: d})
		if reason == "" || fail != wrong {
			t.Errorf("%q: got %q, with failure %v", name, reason, fail)
		}
	}
}

func TestLabelsOfAFilter(t *testing.T) {
	var r Registry
	r.Add(machines())
	check := func(filter string) error {
		return r.CheckLabels(filter, []string{"os: other", "slow"}, map[string][]string{"K8S_VERSION": {"1.35"}})
	}
	g := NewWithT(t)
	for _, filter := range []string{
		"kind", "OS:RedHat && !slow", "os:other, extra:old", "k8s-version:1.33 || k8s-version:1.35", "team:storage", "/os:ub.*/",
		"!os:windows", "!(os:windows || os:mac)", "os: containsAny {ubuntu, redhat}", "os: consistsOf ubuntu", "extra: isEmpty",
	} {
		g.Expect(check(filter)).To(Succeed(), filter)
	}
	for filter, want := range map[string]string{
		"os:ubunto":                         "did you mean ubuntu?",
		"!slow && (os:redhat || os:suse)":   `unknown os "suse"`,
		"k8s-version:1.36":                  "the choices are 1.33, 1.34, 1.35",
		"extra:odd":                         `unknown extra "odd"`,
		"k8s-versioon:1.34":                 "did you mean k8s-version?",
		"os: containsAny {ubuntu, red-hat}": `unknown os "red-hat"`,
	} {
		g.Expect(check(filter)).To(MatchError(ContainSubstring(want)), filter)
	}
}
