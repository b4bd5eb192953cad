package trialname_test

import (
	"testing"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

func TestOnlyOthers(t *testing.T) {
	own, other := trialname.New(), trialname.New()
	for line, want := range map[string]bool{
		"refused " + other + "/db":        true,
		"refused " + own + "/db":          false,
		"copied " + other + " to " + own:  false,
		"the server started":              false,
		"a trial-and-error in trial-runs": false,
	} {
		if got := trialname.OnlyOthers(line, own); got != want {
			t.Errorf("OnlyOthers(%q) = %t", line, got)
		}
	}
}
