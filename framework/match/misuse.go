package match

import (
	"fmt"

	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/wanted"
)

// unless makes the matcher refuse every value if one of the errors, which are about its arguments, is not nil.
func (m matcher) unless(errs ...error) matcher {
	for _, err := range errs {
		if err != nil {
			m.check = func(any) (mismatches, error) { return nil, err }
			break
		}
	}
	return m
}

// possible refuses a name that the API server would not accept. No object has it, so a negated matcher would always pass.
func possible(what, name string, validate func(string) []string) error {
	if name == "" {
		return fmt.Errorf("the %s is empty", what)
	}
	if problems := validate(name); len(problems) > 0 {
		return fmt.Errorf("%q cannot be the %s: %s", name, what, problems[0])
	}
	return nil
}

func usable(matchers []types.GomegaMatcher, sample any) error {
	for _, m := range matchers {
		if err := wanted.Check(m, sample); err != nil {
			return err
		}
	}
	return nil
}

// misspelt returns an error if a thing whose content is to be matched is absent, and there is one with nearly its name.
// Names that differ in a number, such as db-1 and db-2, are those of different things.
func misspelt(what, name string, there []string) error {
	if meant := suggest.Meant(name, there); meant != "" {
		return fmt.Errorf("there is no %s %q to look into; did you mean %q?", what, name, meant)
	}
	return nil
}
