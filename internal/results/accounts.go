package results

import (
	"regexp"
	"slices"
)

// Account is what the records of one package say of its failures, so that a [Parent] can add just those that they lack.
type Account struct {
	// Failed is set if they hold any failure with its cause, and Crashed if that is the end of the process.
	Failed, Crashed bool
	// Ginkgo is set if they hold every failure of a Ginkgo suite.
	Ginkgo bool
	// Matrices are the names that go test has for the matrices with a failure. Their cases are subtests of those.
	Matrices []string
}

// repeated is the end of a test's name when go test has numbered a second use of a matrix in it.
var repeated = regexp.MustCompile(`#\d+$`)

// Accounts reads the records below dir, and returns an Account for each package.
func Accounts(dir string) (map[string]Account, error) {
	records, err := readRecords([]string{dir})
	accounts := map[string]Account{}
	for _, r := range records {
		a := accounts[r.Package]
		failed := len(r.problems) > 0 || slices.ContainsFunc(r.Cases, func(c Planned) bool { return r.outcomes[c.Name].Status == Fail })
		if failed && r.Matrix != "" {
			number := repeated.FindString(r.Test)
			a.Matrices = append(a.Matrices, r.Test+"/"+r.Matrix, r.Test[:len(r.Test)-len(number)]+"/"+r.Matrix+number)
		}
		a.Crashed = a.Crashed || len(r.crash) > 0
		a.Failed = a.Failed || failed || a.Crashed
		a.Ginkgo = a.Ginkgo || r.Watcher == Ginkgo && r.ended
		accounts[r.Package] = a
	}
	return accounts, err
}
