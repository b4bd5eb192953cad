// Package verdict is what the check command has to say about some clusters, and the formats it says it in.
package verdict

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/internal/plural"
)

// Formats are the ways to write a verdict, by name.
var Formats = map[string]func(*Verdict, io.Writer) error{
	"text":     (*Verdict).writeText,
	"json":     (*Verdict).writeJSON,
	"markdown": (*Verdict).writeMarkdown,
	"github":   (*Verdict).writeGitHub,
}

// Verdict is the findings about some clusters, and what becomes of their machines.
type Verdict struct {
	Findings finding.List `json:"findings"`
	// Skipped says why the hardware rules were not applied. It is empty if they were.
	Skipped string `json:"hardware_rules_skipped,omitempty"`
	// OnlyOld names the clusters that only the old files have.
	OnlyOld  []string  `json:"only_in_from,omitempty"`
	Machines []Machine `json:"machines"`
	// Rolling and Changes are nil unless this is an upgrade.
	Rolling []Roll   `json:"rolling,omitzero"`
	Changes []Change `json:"changes,omitzero"`

	spares   []spares
	several  bool // there is more than one cluster, so each machine and roll names its own
	withheld bool // an error keeps the machines from being listed
}

// New gathers the findings about the members, after those about the files that they were compared
// with, and drops the findings of the waived rules. It adds what the plans do to each machine.
func New(members []check.Member, aboutOthers finding.List, waived ...string) *Verdict {
	var own finding.List
	for _, m := range members {
		own = append(own, m.Findings...)
	}
	// One inventory may be both the old and the new.
	found := append(slices.DeleteFunc(slices.Clone(aboutOthers), func(f finding.Finding) bool { return slices.Contains(own, f) }), own...)
	v := &Verdict{Findings: waive(found, waived), Skipped: whySkipped(members, own), Machines: []Machine{}, several: len(members) > 1}
	upgrade := slices.ContainsFunc(members, func(m check.Member) bool { return m.Old != nil })
	if upgrade {
		v.Rolling, v.Changes = []Roll{}, []Change{}
	}
	for _, m := range members {
		if m.Next == nil {
			v.OnlyOld = append(v.OnlyOld, nameOf(m))
		}
	}
	if v.withheld = slices.ContainsFunc(found, spoilsRoles); v.withheld {
		return v
	}
	for _, m := range members {
		v.addRolls(m)
	}
	// A waiver does not make a wrong cell fit to be shown, but an empty login shows nothing.
	if v.withheld = slices.ContainsFunc(found, func(f finding.Finding) bool {
		return spoilsRows(f) && (f.Rule != "csv-bmc-credentials" || !slices.Contains(waived, f.Rule))
	}); v.withheld {
		return v
	}
	v.addMachines(members)
	if upgrade {
		for _, m := range members {
			v.addChanges(m)
		}
	}
	return v
}

// Complaints returns a verdict with only the findings and the note on skipped rules, or nil if there are neither.
func (v *Verdict) Complaints() *Verdict {
	if len(v.Findings) == 0 && v.Skipped == "" {
		return nil
	}
	return &Verdict{Findings: v.Findings, Skipped: v.Skipped}
}

// Refused reports whether any finding is an error.
func (v *Verdict) Refused() bool { return len(v.Findings.Errors()) > 0 }

// waive drops the findings of these rules, except those that keep other rules from being checked.
func waive(found finding.List, ids []string) finding.List {
	standing := finding.List{}
	for _, f := range found {
		switch {
		case !slices.Contains(ids, f.Rule):
		case f.Waivable():
			continue
		default:
			f.Message += "; this cannot be waived, because it keeps other rules from being checked"
		}
		standing = append(standing, f)
	}
	return standing
}

// spoilsRoles tells whether a finding means that the roles are not known, so that the plan would mislead.
func spoilsRoles(f finding.Finding) bool {
	return f.Severity == finding.Error && (f.Blocking && f.Rule == "doc-kind" ||
		slices.Contains([]string{"doc-syntax", "doc-limit", "doc-one-cluster", "ref-machine", "mc-selection", "mc-affinity"}, f.Rule))
}

// spoilsRows tells whether a finding means that a list of the machines would be incomplete or, as
// an invalid cell may be a password in the wrong column, give something away.
func spoilsRows(f finding.Finding) bool {
	return f.Severity == finding.Error && (strings.HasPrefix(f.Rule, "csv-") || f.Blocking && f.Path == "hardware")
}

// whySkipped says why the demands of a cluster were not compared with an inventory, or returns "".
func whySkipped(members []check.Member, found finding.List) string {
	for _, m := range members {
		switch {
		case m.Next == nil || m.Next.Cluster == nil || m.Plan.HardwareKnown:
		case m.Next.Hardware != nil || slices.ContainsFunc(found, spoilsRows):
			return "the inventory could not be read in full"
		case slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Rule == "doc-syntax" || f.Rule == "doc-limit" }):
			return "the files that could be read hold no inventory"
		default:
			return "no inventory was given"
		}
	}
	return ""
}

// note is a sentence about what has not been checked.
type note struct{ id, text string }

func (v *Verdict) notes() (notes []note) {
	if v.Skipped != "" {
		notes = append(notes, note{"hardware-rules-skipped", "The hardware rules were skipped, because " + v.Skipped + "."})
	}
	if len(v.OnlyOld) > 0 {
		const most, longest = 10, 63
		names := some(v.OnlyOld, most, func(name string) string { return fmt.Sprintf("%.*s", longest, name) })
		notes = append(notes, note{"only-in-from", "A cluster that only --from has is taken to go on running, and keeps its machines: " + names + "."})
	}
	return notes
}

func (v *Verdict) summary() string {
	return plural.Of(len(v.Findings.Errors()), "error") + ", " + plural.Of(len(v.Findings.Warnings()), "warning")
}

// errorsFirst is the order for a format of which only the beginning may be shown.
func (v *Verdict) errorsFirst() finding.List {
	return slices.Concat(v.Findings.Errors(), v.Findings.Warnings())
}

func (v *Verdict) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}
