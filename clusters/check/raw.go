package check

import (
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
	"github.com/seatrial/seatrial/internal/suggest"
)

// rawJSON returns the JSON of a block that the API types keep untyped, or nil if there is no block.
func rawJSON(block *runtime.RawExtension) []byte {
	if block == nil {
		return nil
	}
	data := block.Raw
	if data == nil {
		data, _ = json.Marshal(block.Object) // an object that cannot be encoded counts as none
	}
	if string(data) == "null" {
		return nil
	}
	return data
}

// readBlock reads the block at parent.name as eksctl does, which takes keys in any case and numbers
// for text. It reports values of the wrong type, and gives unknown fields to unknown, which is
// report for a kind that eksctl reads strictly and warn for the others. The result is false if anything was left out.
func readBlock[T any](p *pass, parent, name string, block []byte, unknown reporter) (value T, whole bool) {
	if block == nil {
		return value, true
	}
	fitting, flaws := yamldoc.Fit[T](name, block)
	whole = json.Unmarshal(fitting, &value) == nil
	for _, flaw := range flaws {
		switch flaw.Kind {
		case yamldoc.WrongType:
			p.report(parent+"."+flaw.Path, "%s", flaw.Problem).fix, whole = flaw.Remedy, false
		case yamldoc.UnknownField:
			unknown(parent+"."+flaw.Path, "%s", flaw.Problem).fix, whole = flaw.Remedy, false
		}
	}
	return value, whole
}

// reporter is the method report or warn of a pass.
type reporter func(path, format string, args ...any) *note

// choose is the remedy for a value that is none of the choices.
func choose(value string, choices ...string) string {
	if near := suggest.Near(value, choices); len(near) > 0 && value != "" {
		return "Did you mean " + near[0] + "?"
	}
	last := len(choices) - 1
	if last == 0 {
		return "Use " + choices[0] + "."
	}
	return "Use " + strings.Join(choices[:last], ", ") + " or " + choices[last] + "."
}

// onBottlerocket tells whether any machine of the cluster runs Bottlerocket.
func onBottlerocket(p *pass) bool {
	return slices.ContainsFunc(p.roles, func(r *role) bool { return r.runs(anywhere.Bottlerocket) })
}
