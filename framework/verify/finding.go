package verify

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/report"
)

// finding is the symptoms that have one cause, as far as that can be told from outside the operator.
type finding struct {
	check, family string
	// stem is the start of the id: the family, and the object that is amiss.
	stem string
	// symptoms are those of that object. The others have followed from them, or from the same disturbance.
	symptoms, others []symptom
	// attempt and sighting are the ones that the report tells of.
	attempt  *attempt
	sighting sighting
	// seen of so many plays of that experiment show it, and so do more other experiments.
	seen, plays, more int
	// excuse is the reason that Known gives.
	excuse string
	also   []*finding
}

func (f *finding) isNew() bool { return f.excuse == "" }

// isDoubtful reports whether a disturbance is blamed for a difference that comes in only some of its runs.
func (f *finding) isDoubtful() bool {
	return f.isNew() && f.attempt.experiment.when != "" && f.sighting.err == nil && f.seen < f.plays
}

// mostAspects is how many fields an id can name. With more, it stands for the whole object.
const mostAspects = 4

func (f *finding) aspects() (aspects []string) {
	for _, s := range f.symptoms {
		aspects = append(aspects, digest(s.aspect(), 3))
	}
	slices.Sort(aspects)
	return slices.Compact(aspects)
}

func (f *finding) id() string {
	aspects := f.aspects()
	if len(aspects) > mostAspects || f.sighting.err != nil {
		return f.stem
	}
	return f.stem + "-" + strings.Join(aspects, "-")
}

func stemOf(family string, s symptom) string { return family + "-" + digest(s.object()+s.after, 6) }

// group makes findings of what the attempts have seen.
func (l *lab) group(attempts []*attempt) (findings []*finding) {
	attempts = slices.Clone(attempts)
	slices.SortStableFunc(attempts, func(a, b *attempt) int { return a.experiment.rank - b.experiment.rank })
	for _, a := range attempts {
		for _, s := range a.sightings {
			for _, f := range l.split(a, s) {
				if i := slices.IndexFunc(findings, f.isPartOf); i >= 0 {
					findings[i].absorb(f)
				} else {
					findings = append(findings, f)
				}
			}
		}
	}
	for _, f := range findings {
		f.count(attempts)
	}
	return findings
}

// split makes a finding of each object that is amiss in its own right, so that each has an id.
// After a disturbance, the first also holds all the others, which are then shown under it.
func (l *lab) split(a *attempt, s sighting) (findings []*finding) {
	disturbed := a.experiment.when != "" && s.family != races
	for _, sym := range s.symptoms {
		stem, excuse := stemOf(s.family, sym), l.excuse(s.family, sym)
		i := slices.IndexFunc(findings, func(f *finding) bool { return f.stem == stem && f.excuse == excuse })
		follows := len(findings) > 0 && sym.follows && (!s.symptoms[0].follows || stem != findings[0].stem)
		if follows || disturbed && len(findings) > 0 && stem != findings[0].stem {
			findings[0].others = append(findings[0].others, sym)
		}
		switch {
		case follows:
		case i >= 0:
			findings[i].symptoms = append(findings[i].symptoms, sym)
		default:
			findings = append(findings, &finding{check: l.current.name, family: s.family, stem: stem, symptoms: []symptom{sym}, attempt: a, sighting: s, excuse: excuse})
		}
	}
	return findings
}

// isPartOf reports whether an earlier finding is about the same object.
func (f *finding) isPartOf(earlier *finding) bool {
	return f.stem == earlier.stem && f.excuse == earlier.excuse
}

// allAmong reports whether each of the wanted symptoms is among the others.
func allAmong(wanted, symptoms []symptom) bool {
	return !slices.ContainsFunc(wanted, func(s symptom) bool { return !slices.ContainsFunc(symptoms, s.same) })
}

func (f *finding) absorb(other *finding) {
	for _, s := range other.symptoms {
		if !slices.ContainsFunc(f.symptoms, s.same) {
			f.symptoms = append(f.symptoms, s)
		}
	}
}

func (f *finding) count(attempts []*attempt) {
	others := map[*experiment]bool{}
	for _, a := range attempts {
		shows := slices.ContainsFunc(a.sightings, func(s sighting) bool { return slices.ContainsFunc(s.symptoms, f.symptoms[0].same) })
		switch {
		case a.experiment != f.attempt.experiment && f.family != races:
			if shows {
				others[a.experiment] = true
			}
		case shows:
			f.seen, f.plays = f.seen+1, f.plays+1
		case a.ended && a.err == nil && (!a.pending || f.family == races):
			f.plays++
		}
	}
	f.more = len(others)
}

func (f *finding) sharesCause(other *finding) bool {
	first, theirs := f.symptoms[0], other.symptoms[0]
	// One piece of code gives all objects their labels or mends all of a kind, and one loop treats all the numbered ones.
	alike := f.family == other.family && first.after == theirs.after && f.sighting.err == nil && slices.Equal(f.aspects(), other.aspects()) &&
		(!slices.ContainsFunc(f.symptoms, func(s symptom) bool { return !strings.HasPrefix(s.Field, "metadata.") }) ||
			first.after == edited && first.Kind == theirs.Kind ||
			ordinal.ReplaceAllString(first.object(), "") == ordinal.ReplaceAllString(theirs.object(), ""))
	return other.isNew() && (alike || allAmong(f.symptoms, slices.Concat(other.symptoms, other.others)) || f.check != other.check && first.same(theirs))
}

var ordinal = regexp.MustCompile(`-\d+$`)

// keep adds findings to those of the earlier checks.
func (l *lab) keep(findings []*finding) {
	for _, f := range findings {
		if i := slices.IndexFunc(l.findings, f.isPartOf); i >= 0 {
			l.findings[i].absorb(f)
			continue
		}
		told := slices.ContainsFunc(l.findings, f.sharesCause)
		if l.findings = append(l.findings, f); f.isNew() && l.together && !told {
			headline, _, _ := strings.Cut(f.report().Error(), "\n")
			l.logf("%s has found: %s", f.check, cmp.Or(f.objectName(), headline))
		}
	}
}

// byCause returns the new findings, each with those of other checks that show the same.
func byCause(findings []*finding) (causes []*finding) {
	for _, f := range findings {
		switch i := slices.IndexFunc(causes, func(c *finding) bool { return f.sharesCause(c) || slices.ContainsFunc(c.also, f.sharesCause) }); {
		case !f.isNew():
		case i >= 0:
			causes[i].also = append(causes[i].also, f)
		default:
			causes = append(causes, f)
		}
	}
	return causes
}

// shownMismatches keeps a report short.
const shownMismatches = 12

// report is what has gone wrong, in the circumstances of the trial in which it showed.
func (f *finding) report() error {
	if err, write := f.sighting.err, f.symptoms[0].write; err != nil {
		if write != "" && !strings.Contains(err.Error(), write) {
			err = fmt.Errorf("%w\n\nThe last write that the API server has refused:\n  %s", err, write)
		}
		if f.attempt.experiment.inClean != nil && f.sighting.step == len(f.attempt.subject.Inputs().Revisions)-1 {
			err = fmt.Errorf("%w\n\nThe test's own trial has come through that step. A side trial has its fixtures, but nothing that the test did through its client", err)
		}
		return err
	}
	miss := report.Miss{Summary: f.sighting.summary, Mismatches: mismatches(slices.Concat(f.symptoms, f.others))}
	if more := len(miss.Mismatches) - shownMismatches; more > 0 {
		miss.Mismatches, miss.Details = miss.Mismatches[:shownMismatches], []string{fmt.Sprintf("(%d more)", more)}
	}
	if write := f.symptoms[0].write; f.symptoms[0].role != "" {
		miss.Details = append(miss.Details, f.symptoms[0].role+": "+write)
	}
	if f.sighting.hint != "" {
		miss.Details = append(miss.Details, f.sighting.hint)
	}
	return &report.Failure{What: f.sighting.what, Miss: miss, Sections: f.sighting.sections, Explained: true}
}

// objectName is "Kind/name", or empty.
func (f *finding) objectName() string {
	if f.symptoms[0].Kind == callKind {
		return ""
	} else if f.sighting.err == nil {
		return f.symptoms[0].object()
	}
	return cmp.Or(objectIn(f.sighting.err.Error()), objectIn(f.symptoms[0].write), objectIn(f.attempt.experiment.write))
}
