package cases

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/settings"
)

// variableForm refuses what could only ever skip its cases, such as "", "$TOKEN", "A,B" or "A=1".
var variableForm = regexp.MustCompile(`^[^\s=,$]+$`)

// Admit returns why a case cannot run, or "" when it can. Under CI the reason is a failure; elsewhere, a skip.
func (s *Session) Admit(p Point) (reason string, fail bool) { return admit(p, s.settings.CI) }

// Admit is [Session.Admit] for a case that runs outside a session.
func Admit(p Point) (reason string, fail bool) {
	s, _ := settings.Load() // the selection has met the same error
	return admit(p, s.CI)
}

func admit(p Point, ci bool) (reason string, fail bool) {
	var named, read []string
	var broken error
	for _, requires := range p.def.Requires {
		named = append(named, requires(p)...)
	}
	if p.def.Reads != nil {
		read, broken = p.def.Reads(p)
	}
	missing := slices.Concat(named, read)
	for _, name := range missing {
		if !variableForm.MatchString(name) {
			return fmt.Sprintf("matrix %s requires %q, which is not the name of one variable", p.def.Name, name), true
		}
	}
	if missing = slices.DeleteFunc(missing, isSet); len(missing) == 0 {
		return "", false
	}
	slices.Sort(missing)
	reason = "required variables are not set: " + strings.Join(slices.Compact(missing), ", ")
	// A filler may read a variable that is named without saying so, and fail for the lack of it.
	if broken != nil && len(slices.DeleteFunc(named, isSet)) == 0 {
		return fmt.Sprintf("%v\n(a failure, and not a skip, although %s)", broken, reason), true
	}
	if ci {
		reason += " (a failure, and not a skip, because CI is set)"
	}
	return reason, ci
}

func isSet(variable string) bool { return strings.TrimSpace(os.Getenv(variable)) != "" }
