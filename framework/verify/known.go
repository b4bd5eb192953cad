package verify

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Known lets the finding with an id pass, for a bug that has yet to be mended. It excuses only the object and the
// fields that the id stands for. The check fails once the finding no longer occurs, so that the line is taken out again.
//
//	verify.All(verify.Known("crashsafe-3fa9c1-a1b", "the budget is made twice; see the roadmap"))
func Known(id, reason string) Option {
	return func(o *options) {
		parts := idForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(id)))
		switch {
		case parts == nil || parts[1] != races && !slices.ContainsFunc(everyProperty(), func(p property) bool { return p.family() == parts[1] }):
			o.err = errors.Join(o.err, fmt.Errorf("verify.Known(%q): that is no id of a finding; copy it from the report", id))
		case strings.TrimSpace(reason) == "":
			o.err = errors.Join(o.err, fmt.Errorf("verify.Known(%q): give the reason for which it may stay", id))
		default:
			o.known = append(o.known, knownFlaw{id: parts[0], family: parts[1], object: parts[2], aspects: strings.Split(parts[3], "-")[1:], reason: reason})
		}
	}
}

var idForm = regexp.MustCompile(`^([a-z]+)-([0-9a-f]{6})((?:-[0-9a-f]{3})*)$`)

type knownFlaw struct {
	id, family, object string
	aspects            []string // none stands for all
	reason             string
}

// covers is true of a race in whatever check it shows, as a rare one may first be met in any run.
func (k knownFlaw) covers(family string, s symptom) bool {
	return (k.family+"-"+k.object == stemOf(family, s) || k.family == races && len(k.aspects) > 0 && k.object == digest(s.object(), 6)) &&
		(len(k.aspects) == 0 || slices.Contains(k.aspects, digest(s.aspect(), 3)))
}

// excuse returns the reason for which a symptom may stay, or "".
func (l *lab) excuse(family string, s symptom) string {
	if i := slices.IndexFunc(l.known, func(k knownFlaw) bool { return k.covers(family, s) }); i >= 0 {
		return l.known[i].reason
	}
	return ""
}

func (l *lab) allKnown(s sighting) bool {
	return !slices.ContainsFunc(s.symptoms, func(sym symptom) bool { return !sym.follows && l.excuse(s.family, sym) == "" }) &&
		l.excuse(s.family, s.symptoms[0]) != ""
}

// unseen returns the known flaws that no check has shown so far. A part of the runs proves nothing about them.
func (l *lab) unseen() []knownFlaw {
	if l.replay() != "" || l.subject.Test().Shard().Count > 1 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.known), func(k knownFlaw) bool {
		return slices.ContainsFunc(l.findings, func(f *finding) bool {
			return slices.ContainsFunc(slices.Concat(f.symptoms, f.others), func(s symptom) bool { return k.covers(f.family, s) })
		})
	})
}

// awaitsKnown reports whether it is worth playing a check again. One that acts on the subject itself has used that up.
func (l *lab) awaitsKnown(p property) bool {
	return (l.together || !p.onSubject) && slices.ContainsFunc(l.unseen(), func(k knownFlaw) bool { return k.family == p.family() })
}

// unmet returns those of them that a check which has run in full could have shown.
func (l *lab) unmet() []knownFlaw {
	return slices.DeleteFunc(l.unseen(), func(k knownFlaw) bool {
		return (k.family != races || len(l.life()) == 0) && !slices.ContainsFunc(l.outcomes, func(o Outcome) bool {
			return strings.EqualFold(o.Name, k.family) && o.Verdict == Passed
		})
	})
}

func (l *lab) staleKnowledge() (errs []error) {
	for _, k := range l.unmet() {
		errs = append(errs, fmt.Errorf("verify.Known(%q, %q): that finding no longer occurs; take the line out", k.id, k.reason))
	}
	return errs
}
