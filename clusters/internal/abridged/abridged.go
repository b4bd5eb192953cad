// Package abridged collects findings within a fixed amount of memory, however broken the input is.
// When a rule is broken very often, it keeps the first few findings and counts the rest.
package abridged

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

// Findings is a list of findings that abridges itself. The zero value is empty.
type Findings struct {
	kept   finding.List
	counts map[sort]int
}

// Add adds a finding.
func (l *Findings) Add(f finding.Finding) { l.AddLazily(f, func(*finding.Finding) {}) }

// AddLazily adds a finding that has only its rule and severity yet. It calls complete if the finding may be listed.
func (l *Findings) AddLazily(f finding.Finding, complete func(*finding.Finding)) {
	if l.counts == nil {
		l.counts = map[sort]int{}
	}
	if l.counts[sortOf(f)]++; l.counts[sortOf(f)] > most {
		return
	}
	l.kept = append(l.kept, f)
	added := &l.kept[len(l.kept)-1]
	complete(added)
	if cut := fmt.Sprintf("%.*s", longestMessage, added.Message); cut != added.Message {
		added.Message = cut + "…"
	}
}

// List returns the findings in the order in which they were added.
func (l *Findings) List() finding.List {
	var list finding.List
	listed := map[sort]int{}
	for _, f := range l.kept {
		s := sortOf(f)
		listed[s]++
		switch total := l.counts[s]; {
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
