package verify

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// Undisruptive watches each update, and a restart of the operator after each step. It finds a workload, a claim or
// a Service that is deleted and made anew, a generated password that changes, and pods that restart for nothing.
func Undisruptive(opts ...Option) framework.Check { return steadiness.check(opts) }

var steadiness = property{name: "Undisruptive", plan: func(_ context.Context, l *lab) ([]experiment, error) {
	restart := experiment{id: "undisruptive:restart", rank: 1, play: func(ctx context.Context, a *attempt) error {
		return a.fork(ctx, traffic.Sabotage{}, func(p *player) error { return p.restartAfterEachStep(ctx) })
	}}
	if len(l.updates()) < 2 {
		return []experiment{restart}, nil
	}
	return []experiment{restart, cleanLife("undisruptive:updates", "", func(a *attempt, p *player, r *run) {
		for i := 1; i < len(r.stages) && r.stages[i].step != deletion; i++ {
			a.lookAt(p, r.stages[i], scene{what: stepName(i), summary: "disrupts more than it has to"}, func() []symptom {
				return a.disruptions(r.stages[i-1], r.stages[i], a.asked(i))
			})
		}
	})}, nil
}}

func (p *player) restartAfterEachStep(ctx context.Context) error {
	for step := range p.updates() {
		before, err := p.take(ctx, step, p.likeClean(step))
		if err == nil {
			err = p.played().Operator().Restart(ctx)
		}
		var after stage
		if err == nil {
			after, err = p.observe(ctx, nil)
		}
		if err != nil {
			return fmt.Errorf("with the operator restarted after %s: %w", stepName(step), err)
		}
		seen := scene{what: "a restart of the operator after " + stepName(step), summary: "disrupts what it runs"}
		p.look(p.played(), seen, func() []symptom { return p.disruptions(before, after, nil) })
	}
	return nil
}

// request is what an update changes in the subject.
type request []diff.Pair

func (l *lab) asked(step int) (r request) {
	revisions := l.subject.Inputs().Revisions
	for _, after := range revisions[step] {
		before := &unstructured.Unstructured{}
		if i := slices.IndexFunc(revisions[step-1], func(obj *unstructured.Unstructured) bool { return diff.Label(obj) == diff.Label(after) }); i >= 0 {
			before = revisions[step-1][i]
		}
		r = append(r, diff.Pairs(before.Object, after.Object)...)
	}
	return r
}

func (r request) names(words *regexp.Regexp) bool {
	return slices.ContainsFunc(r, func(p diff.Pair) bool { return words.MatchString(p.Path) })
}

// explains reports whether a label or annotation of the pods has its key or its value from the update.
func (r request) explains(d compare.Difference) bool {
	key := d.Field[strings.LastIndex(d.Field, "["):]
	return slices.ContainsFunc(r, func(p diff.Pair) bool {
		value := fmt.Sprint(p.Got.Real)
		return strings.HasSuffix(p.Path, strings.Trim(key, "[]")) || strings.HasSuffix(p.Path, key) ||
			strings.Trim(d.Mismatch.Got, `"`) == value && !diff.Under(p.Path, "spec.replicas")
	})
}

var (
	rotation = regexp.MustCompile(`(?i)rotat|renew|reissue|regenerat|passw|secret|credential|token`)
	restart  = regexp.MustCompile(`(?i:restart|redeploy|trigger)|\broll|Roll`)
	checksum = regexp.MustCompile(`(?i)checksum|hash|digest|sha\d`)
	salted   = regexp.MustCompile(`\$2[aby]\$|\$argon2|SCRAM-SHA`)
)

// isDerived reports whether a value in a Secret is rightly made anew when something that it covers changes: a checksum, a salted hash, or a certificate with its key.
func isDerived(d compare.Difference, state compare.State) bool {
	return checksum.MatchString(d.Field) || slices.ContainsFunc(state.Items, func(item compare.Item) bool {
		data, _ := item.Fields["data"].(map[string]any)
		key := strings.TrimSuffix(strings.TrimPrefix(d.Field, "data["), "]")
		text := fmt.Sprint(data[key])
		return item.Kind == d.Kind && item.Name == d.Name &&
			(salted.MatchString(text) || strings.Contains(text, "-----BEGIN ") && strings.Contains(fmt.Sprint(data), "-----BEGIN CERTIFICATE"))
	})
}

// disruptions compares two stages of one run, between which there has been an update or, with no request, nothing.
func (l *lab) disruptions(before, after stage, asked request) []symptom {
	found := madeAnew(before.state, after)
	for _, item := range ended(before.state, after.state) {
		if asked == nil && item.Kind == claimKind && !slices.ContainsFunc(found, func(d compare.Difference) bool { return d.Kind == item.Kind && d.Name == item.Name }) {
			found = append(found, deleted(item, "it was deleted"))
		}
	}
	for _, d := range l.baseline().model.Redrawn(before.state, after.state) {
		if d.Kind == "Secret" && diff.Under(d.Field, "data") && !asked.names(rotation) && (asked == nil || !isDerived(d, after.state)) {
			found = append(found, d)
		}
	}
	if asked == nil || !asked.names(restart) && !configChanged(before.state, after.state) {
		found = append(found, l.needlessRestarts(before.state, after, asked)...)
	}
	return diagnose(l.renamed(found), after.changes, nil)
}

// madeAnew finds the objects whose deletion costs data, an address or all pods at once. To delete a workload and leave its pods is no harm.
func madeAnew(before compare.State, after stage) (found []compare.Difference) {
	for _, item := range ended(before, after.state) {
		i := slices.IndexFunc(after.state.Items, func(next compare.Item) bool { return diff.Label(next.Live) == diff.Label(item.Live) })
		if i < 0 || !isWorkload(item.Kind) && item.Kind != claimKind && item.Kind != "Service" {
			continue
		}
		orphaned := slices.ContainsFunc(after.changes, func(c change) bool { return c.orphans() && c.Object.GetUID() == item.UID })
		if !orphaned && headless(item.Live) == headless(after.state.Items[i].Live) {
			found = append(found, deleted(item, "it was deleted and made anew"))
		}
	}
	return found
}

func deleted(item compare.Item, note string) compare.Difference {
	d := lost(item, note)
	d.Origin = compare.Operator // it is no mere consequence, whoever has made it
	return d
}

func headless(service *unstructured.Unstructured) bool {
	address, _, _ := unstructured.NestedString(service.Object, "spec", "clusterIP")
	return address == "None"
}

// configChanged reports whether any ConfigMap or Secret has, for which pods may have to restart.
func configChanged(before, after compare.State) bool {
	return slices.ContainsFunc(after.Items, func(item compare.Item) bool {
		was, ok := before.Find(item.UID)
		return isConfig(item.Kind) && (ok || !item.Bystander) && (!ok || !diff.Same(was.Live.Object["data"], item.Live.Object["data"]))
	})
}

// needlessRestarts finds the workloads whose pods have been replaced, or are about to be, by ones that differ at most in a stamp or a checksum.
func (l *lab) needlessRestarts(before compare.State, after stage, asked request) (found []compare.Difference) {
	for _, workload := range after.state.Own() {
		was, stays := before.Find(workload.UID)
		if !isWorkload(workload.Kind) || !stays {
			continue
		}
		changed := slices.DeleteFunc(compare.Versions(was.Live, workload.Live), func(d compare.Difference) bool { return !diff.Under(d.Field, "spec.template") })
		if asked != nil && slices.ContainsFunc(changed, func(d compare.Difference) bool {
			return d.Nature != compare.Order && (!diff.Under(d.Field, "spec.template.metadata.annotations") || asked.explains(d))
		}) {
			continue
		}
		changed = slices.DeleteFunc(changed, l.ignoresDifference) // to ignore a stamp does not hide the restart
		for _, d := range changed {
			d.Mismatch.Note = "was " + d.Mismatch.Want + ", became " + d.Mismatch.Got + ", so the pods restart, although nothing that they use has changed"
			found = append(found, d)
		}
		if len(changed) == 0 {
			found = append(found, replacedPods(workload, before, after)...)
		}
	}
	return found
}

// replacedPods finds that a workload's pods have been replaced although its template is as it was. Scaling does not count.
func replacedPods(workload compare.Item, before compare.State, after stage) []compare.Difference {
	count := func(items []compare.Item) (n int) {
		for _, item := range items {
			if item.Kind == "Pod" && item.Of == (compare.Workload{Kind: workload.Kind, Name: workload.Name}) {
				n++
			}
		}
		return n
	}
	if count(ended(before, after.state)) <= max(0, count(before.Items)-count(after.state.Items)) {
		return nil
	}
	return []compare.Difference{compare.About(workload, restarts, compare.Value, "its pods have been replaced, although nothing that they use has changed")}
}
