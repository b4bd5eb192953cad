package checks

import (
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/internal/plural"
)

// Finding is a flaw that a check has found in an operator. verify.Finding documents the fields that it shares.
type Finding struct {
	ID, Check, Object, Write string
	// When is the disturbance that brought the flaw out. It is empty if the flaw shows without one.
	When string
	Step int
	// Others counts the runs with other disturbances that show it too.
	Seen, Runs, Others int
	Also               []Related
	Replay, Command    string
	// Report is what has gone wrong, with the state of the trial in which it showed. It is free of secrets.
	Report error
}

// Related is a finding with the same cause.
type Related struct{ Check, Object, When, ID string }

func (f Finding) Unwrap() error { return f.Report }

func (f Finding) Error() string {
	var b strings.Builder
	if b.WriteString(f.Check + ": "); f.When != "" {
		b.WriteString("when " + f.When + ": ")
	}
	fmt.Fprintf(&b, "%v\n\nSeen in %d of %s", f.Report, f.Seen, plural.Of(f.Runs, "run"))
	if f.Others > 0 {
		fmt.Fprintf(&b, ", and in %s of this check", plural.Of(f.Others, "other run"))
	}
	fmt.Fprintf(&b, ". Its id is %s.\n", f.ID)
	for _, other := range f.Also {
		fmt.Fprintf(&b, "%s shows it too", other.Check)
		if other.Object != f.Object && other.Object != "" {
			fmt.Fprintf(&b, " in %s", other.Object)
		}
		if other.When != f.When && other.When != "" {
			fmt.Fprintf(&b, " when %s", other.When)
		}
		fmt.Fprintf(&b, ", as %s.\n", other.ID)
	}
	if f.Command != "" {
		return b.String() + "To replay this run alone: " + f.Command
	}
	return b.String() + "To replay this run alone, set SEATRIAL_REPLAY=" + shellescape.Quote(f.Replay)
}
