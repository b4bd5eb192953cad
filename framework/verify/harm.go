package verify

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// judge compares the present from before a rewind with that after it. The operator's deletes come first, as the cause of the rest.
func (r rewind) judge(l *lab, before, after stage) []symptom {
	found := deletedByOperator(before.state, after, r.step == deletion)
	from, to := l.stages()[r.present], l.stages()[r.present]
	if r.step != deletion {
		from = l.stages()[r.step]
	}
	for _, d := range slices.Concat(l.newPasswords(before, after, from, to), l.baseline().acrossPaths(before.state, after.state)) {
		if !slices.ContainsFunc(found, func(lost compare.Difference) bool { return lost.Field == deletes && lost.Label() == d.Label() }) {
			found = append(found, d)
		}
	}
	symptoms := diagnose(l.renamed(found), after.changes, nil)
	for i, s := range symptoms {
		j := slices.IndexFunc(after.changes, func(c change) bool {
			return isDelete(c.Write) && c.Kind.Kind == s.Kind && (c.name == s.Name || c.name == "")
		})
		if j >= 0 {
			symptoms[i].write, symptoms[i].rank, symptoms[i].follows = after.changes[j].text, j-len(after.changes), false
		}
	}
	slices.SortStableFunc(symptoms, func(a, b symptom) int { return min(a.rank, 0) - min(b.rank, 0) })
	return symptoms
}

func isDelete(w traffic.Write) bool { return strings.HasPrefix(w.Verb, "delete") }

// targets reports whether a write is to an item, or to all of its kind.
func targets(w traffic.Write, item compare.Item) bool {
	return w.Kind.Kind == item.Kind && (w.Name == "" || w.Name == item.Live.GetName())
}

// holdsData is true for the kinds whose deletion costs data, or all the servers of a database at once.
func holdsData(kind string) bool {
	return slices.Contains([]string{claimKind, "PersistentVolume", "Namespace", "StatefulSet"}, kind)
}

// deletedByOperator finds the objects that the operator has deleted although they were wanted. Unless they
// are a successor's, only those count that cannot be made again as they were. What Kubernetes collects does not.
func deletedByOperator(before compare.State, after stage, successor bool) (found []compare.Difference) {
	for _, item := range before.Own() {
		now, stays := after.state.Find(item.UID)
		deleted := item.Live.GetDeletionTimestamp() == nil && (!stays || now.Live.GetDeletionTimestamp() != nil) &&
			slices.ContainsFunc(after.changes, func(c change) bool { return isDelete(c.Write) && targets(c.Write, item) && !c.orphans() })
		switch {
		case deleted && successor:
			found = append(found, lost(item, "the reconciler has deleted it for the earlier subject of that name"))
		case deleted && (holdsData(item.Kind) || item.Kind == "Service" && !headless(item.Live)):
			found = append(found, lost(item, "the reconciler has deleted it by an earlier spec"))
		}
	}
	return found
}

func lost(item compare.Item, how string) compare.Difference {
	d := compare.About(item, deletes, compare.Value, how)
	d.Mismatch.Path = d.Label()
	return d
}

// newPasswords finds the generated values in Secrets that differ between two stages of a run, and not between two of the clean run.
func (l *lab) newPasswords(before, after, cleanBefore, cleanAfter stage) []compare.Difference {
	model := l.baseline().model
	rightly := model.Redrawn(cleanBefore.state, cleanAfter.state)
	return slices.DeleteFunc(model.Redrawn(before.state, after.state), func(d compare.Difference) bool {
		return d.Kind != "Secret" || !diff.Under(d.Field, "data") || mentions(rightly, d)
	})
}

// mentions reports whether a list has a difference in the same field of the same object.
func mentions(list []compare.Difference, d compare.Difference) bool {
	return slices.ContainsFunc(list, func(other compare.Difference) bool { return other.Label() == d.Label() && other.Field == d.Field })
}

// isResidue reports whether an earlier check has found that an object should not be there. It is then no fault that a run lacks it.
func (l *lab) isResidue(d compare.Difference) bool {
	return slices.ContainsFunc(l.findings, func(f *finding) bool {
		return slices.ContainsFunc(f.symptoms, func(s symptom) bool { return s.Label() == d.Label() && s.Field == "" && s.Nature == compare.Extra })
	})
}
