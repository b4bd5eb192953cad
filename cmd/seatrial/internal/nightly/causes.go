package nightly

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/results"
)

// causes returns the failures of a run of go test that the tests' own records, of which accounts tells, do not give.
// A run with an exit status other than 0 has at least one of either.
func (t *transcript) causes(status int, accounts map[string]results.Account) []string {
	var causes []string
	explained := false
	for _, s := range t.where(func(s source) bool { return s.pkg != "" && s.test == "" && t.sources[s].failed }) {
		causes, explained = append(causes, t.packageCauses(s.pkg, accounts[s.pkg])...), true
	}
	if own := t.of(source{}).String(); status != 0 && (!explained || status != 1) {
		causes = append(causes, quoting(fmt.Sprintf("go test ended with status %d", status), own))
	}
	return slices.Compact(causes)
}

func (t *transcript) packageCauses(pkg string, account results.Account) (causes []string) {
	if build, ok := t.unbuilt[pkg]; ok {
		// Every package that imports a broken one fails with it, and the report shows equal problems once.
		broken, _, _ := strings.Cut(build.test, " ")
		return []string{quoting(broken+" does not build", t.of(build).String())}
	}
	tests := t.where(func(s source) bool { return s.pkg == pkg && s.test != "" })
	recorded := func(s source) bool {
		p := t.sources[s]
		return p.ginkgo && account.Ginkgo && account.Failed || p.sinceCrash > 0 && account.Crashed ||
			slices.ContainsFunc(account.Matrices, func(matrix string) bool { return strings.HasPrefix(s.test+"/", matrix+"/") })
	}
	// A test fails with its subtests. What it printed itself is quoted only beside subtests that are quoted too.
	failedBelow, quotedBelow := map[string]bool{}, map[string]bool{}
	for _, s := range slices.Backward(tests) {
		for i, r := range s.test {
			if parent := s.test[:i]; r == '/' && t.sources[s].failed {
				failedBelow[parent] = true
				quotedBelow[parent] = quotedBelow[parent] || !recorded(s) && !failedBelow[s.test]
			}
		}
	}
	var unfinished []string
	for _, s := range tests {
		switch p := t.sources[s]; {
		case recorded(s):
		case !p.failed && p.String() != "":
			unfinished = append(unfinished, quoting(fmt.Sprintf("%s of %s was running when its process ended", s.test, pkg), p.String()))
		case p.failed && (!failedBelow[s.test] || p.sinceCrash > 0 || quotedBelow[s.test] && p.String() != ""):
			causes = append(causes, quoting(fmt.Sprintf("%s of %s failed", s.test, pkg), p.String()))
		}
	}
	rest := t.of(source{pkg: pkg}).String()
	if causes = append(causes, unfinished...); len(causes) == 0 && !account.Failed {
		return []string{quoting(fmt.Sprintf("The tests of %s failed outside any test, as in TestMain", pkg), rest)}
	}
	return causes
}

func quoting(sentence, output string) string {
	if output == "" {
		return sentence + ", and printed nothing."
	}
	return sentence + ":\n" + output
}
