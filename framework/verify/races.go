package verify

import (
	"context"
	"slices"

	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// races is the family of the findings in which two clean runs end differently. No disturbance is blamed for one.
const races = "race"

func raceScene(step int) scene {
	return scene{
		"with nothing disturbed, " + stepName(step), "ends differently from run to run",
		"that is a race; if they rightly differ, say so with verify.Ignoring",
	}
}

// unsteady holds the fields that differ by themselves, from run to run or from one reconcile to the next.
type unsteady struct {
	raced, flipped []symptom
}

// isUnsteady reports whether a difference may be nothing but that. A list that comes in any order must still have the right entries.
func (l *lab) isUnsteady(s symptom) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(slices.Concat(l.unsteady.raced, l.unsteady.flipped), func(u symptom) bool {
		return u.same(s) && (u.Nature != compare.Order || s.Nature == compare.Order) ||
			u.Field == "" && u.object() == s.object() && (s.Field == "" || isCount(s.Field))
	})
}

// noteFlips keeps the later checks from blaming a disturbance for what Idempotent has seen change by itself.
func (l *lab) noteFlips(p property) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range l.findings {
		if f.check == p.name && p.name == idempotence.name && f.sighting.err == nil {
			l.unsteady.flipped = slices.Concat(l.unsteady.flipped, f.symptoms, f.others)
		}
	}
}

// racing compares each clean run with the first.
func (l *lab) racing() (attempts []*attempt) {
	b, e := l.baseline(), &experiment{id: convergence.family() + ":life", family: races}
	for _, r := range b.runs {
		a := &attempt{lab: l, experiment: e, ended: true}
		for i, st := range r.stages {
			found := slices.DeleteFunc(diagnose(b.differences(i, r.stages[:i+1], b.runs[:1]), changesIn(r.stages[:i+1]), nil), func(s symptom) bool {
				return l.ignoresDifference(s.Difference)
			})
			if len(found) > 0 {
				a.sightings = append(a.sightings, sighting{scene: raceScene(st.step), step: st.step, family: races, symptoms: found})
			}
		}
		attempts = append(attempts, a)
	}
	return attempts
}

// findRaces notes the fields in which the clean runs differ, and reports whether there are any.
func (l *lab) findRaces() bool {
	var raced []symptom
	for _, a := range l.racing() {
		for _, s := range a.sightings {
			raced = append(raced, s.symptoms...)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unsteady.raced = raced
	return len(raced) > 0
}

// noteRaces makes findings of them. That comes last, because any check may have had more clean runs played.
func (l *lab) noteRaces() {
	if len(l.life()) > 0 && (l.together || l.usesCleanRuns()) {
		l.keep(l.group(l.racing()))
	}
}

func (l *lab) usesCleanRuns() bool {
	return !slices.ContainsFunc(properties, func(p property) bool { return p.name == l.current.name && p.onSubject })
}

// mostCleanRuns is how many are played in search of a rare race: one that is known, or one for which a disturbance might be blamed.
const mostCleanRuns = 20

func (l *lab) seekKnownRaces(ctx context.Context) {
	for runs := plays; runs <= mostCleanRuns; runs += plays {
		sought := slices.ContainsFunc(l.unmet(), func(k knownFlaw) bool {
			return k.family == races && !slices.ContainsFunc(l.unsteady.raced, func(s symptom) bool { return k.covers(races, s) })
		})
		if !sought || l.learn(ctx, runs) != nil {
			return
		}
	}
}
