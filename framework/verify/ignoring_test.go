package verify_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/seatrial/seatrial/framework/verify"
)

func TestIgnoringWhatIsNotThereFails(t *testing.T) {
	t.Parallel()
	s := copier{}.apply(t, env)
	for want, option := range map[string]verify.Option{
		`no object of the kind "Secrt"; did you mean Secret?`: verify.Ignoring("Secrt"),
		`no Secret named "sorce"; did you mean source?`:       verify.Ignoring("Secret/sorce", "data[a]"),
		`no Secret named "login", only source`:                verify.Ignoring("Secret/login"),
		`"data.a" matches nothing; did you mean "data[a]"?`:   verify.Ignoring("Secret", "data[b]", "data.a"),
		`in place of "password" there is only a, b`:           verify.Ignoring("Secret/source", "data[password]"),
		`nothing to check`: verify.Ignoring("Secret"),
	} {
		NewWithT(t).Expect(s.TryVerify(t.Context(), verify.SelfHealing(option))).To(MatchError(ContainSubstring(want)))
	}
	NewWithT(t).Expect(s.TryVerify(t.Context(), verify.Idempotent(verify.Ignoring("Secret")))).To(MatchError(ContainSubstring("nothing to check")))
}

func TestIgnoringWhatIsThereOnlyAtTimesPasses(t *testing.T) {
	t.Parallel()
	s := copier{}.apply(t, env)
	s.Settle()
	s.Update(withData(map[string]string{"a": "1"}))
	shared := verify.Ignoring("secret/source", "data[b]", "metadata.annotations", "immutable")
	s.Verify(verify.SelfHealing(shared), verify.LeavesNothing(shared))
}

func TestIgnoringTakesAGeneratedNameAsAReportShowsIt(t *testing.T) {
	t.Parallel()
	s := copier{generated: true, draws: true}.apply(t, env)
	s.Settle()
	s.Update(withData(map[string]string{"a": "1"}))
	NewWithT(t).Expect(s.TryVerify(t.Context(), verify.PathIndependent())).To(MatchError(ContainSubstring(`Secret "copy-<generated>" data[b]`)))
	s.Verify(verify.PathIndependent(verify.Ignoring("Secret/copy-<generated>", "data[b]")))
}

func TestIgnoringTakesAGeneratedKeyAsAReportShowsIt(t *testing.T) {
	t.Parallel()
	s := copier{content: func(src *corev1.ConfigMap, data map[string][]byte) map[string][]byte {
		if len(data) > 0 {
			return data
		}
		return map[string][]byte{"key-" + rand.String(10): []byte(src.Data["a"])}
	}}.apply(t, env)
	s.Settle()
	s.Update(withData(map[string]string{"a": "changed"}))
	NewWithT(t).Expect(s.TryVerify(t.Context(), verify.PathIndependent())).To(MatchError(ContainSubstring(`data[key-<generated>]`)))
	s.Verify(verify.PathIndependent(verify.Ignoring("Secret/source", "data[key-<generated>]")))
}
