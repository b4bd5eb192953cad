// Package tally collects findings within a fixed amount of memory, however broken the input is.
package tally

import (
	"fmt"

	"github.com/seatrial/seatrial/clusters/finding"
)

// Up to most findings of one sort are all listed. Of more, the first few stand for the rest.
const (
	most = 50
	few  = 5

	longestMessage = 2000 // characters
)

// sort is what decides a finding's effect on a verdict and on a waiver, so no sort is ever left out whole.
type sort struct {
	rule     string
	severity finding.Severity
	blocking bool
}

func sortOf(f finding.Finding) sort { return sort{f.Rule, f.Severity, f.Blocking} }

// Tally is a list of findings that abridges itself. The zero Tally is empty.
type Tally struct {
	kept   finding.List
	counts map[sort]int
}

// Add adds a finding.
func (t *Tally) Add(f finding.Finding) { t.AddLazily(f, func(*finding.Finding) {}) }

// AddLazily adds a finding that has only its rule and severity yet. It calls complete if the finding may be listed.
func (t *Tally) AddLazily(f finding.Finding, complete func(*finding.Finding)) {
	if t.counts == nil {
		t.counts = map[sort]int{}
	}
	if t.counts[sortOf(f)]++; t.counts[sortOf(f)] > most {
		return
	}
	t.kept = append(t.kept, f)
	added := &t.kept[len(t.kept)-1]
	complete(added)
	if cut := fmt.Sprintf("%.*s", longestMessage, added.Message); cut != added.Message {
		added.Message = cut + "…"
	}
}

// List returns the findings in the order in which they were added.
func (t *Tally) List() finding.List {
	var list finding.List
	listed := map[sort]int{}
	for _, f := range t.kept {
		s := sortOf(f)
		listed[s]++
		switch total := t.counts[s]; {
		case total <= most || listed[s] < few:
		case listed[s] == few:
			f.Message += fmt.Sprintf(" (%d more findings of this rule are not listed)", total-few)
		default:
			continue
		}
		list = append(list, f)
	}
	return list
}
