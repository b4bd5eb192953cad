package match

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/report/mismatch"
	"github.com/seatrial/seatrial/internal/suggest"
)

// BeReady matches a StatefulSet, Deployment, ReplicaSet or DaemonSet whose current spec has rolled out and
// whose pods are all ready, a complete Job, and any other object whose Ready condition is true and current.
// A DaemonSet that selects no node is not ready.
func BeReady() types.GomegaMatcher {
	m := forObjects("be ready", func(obj object) (mismatches, error) {
		if obj.get("metadata", "deletionTimestamp") != nil {
			return mismatches{{Path: "metadata.deletionTimestamp", Want: diff.Absent, Got: "a time"}}, nil
		}
		switch {
		case isWorkload(obj):
			return rolledOut(obj)
		case obj.kind == "Job":
			return condition(obj, "Complete", "True", nil)
		case slices.Contains([]string{"Service", "CronJob", "PersistentVolumeClaim", "PersistentVolume", "Namespace", "Ingress"}, obj.kind) || !hasStatus(obj):
			return nil, errors.New("this kind is never ready or unready")
		}
		return condition(obj, "Ready", "True", nil)
	})
	m.needsPods = true
	return m
}

func isWorkload(obj object) bool {
	return slices.Contains([]string{"StatefulSet", "Deployment", "ReplicaSet", "DaemonSet"}, obj.kind)
}

// hasStatus is false for a kind that cannot have one.
func hasStatus(obj object) bool {
	if obj.goType == nil {
		return obj.kind != "ConfigMap" && obj.kind != "Secret"
	}
	_, ok := obj.goType.FieldByName("Status")
	return ok || obj.get("status") != nil
}

func rolledOut(obj object) (mismatches, error) {
	if err := staleness("status.observedGeneration", obj.number("status", "observedGeneration"), obj); err != nil {
		return nil, err
	}
	total, ready, updated := "replicas", "readyReplicas", "updatedReplicas"
	want := desiredReplicas(obj)
	if obj.kind == "DaemonSet" {
		total, ready, updated = "currentNumberScheduled", "numberReady", "updatedNumberScheduled"
		if want = obj.number("status", "desiredNumberScheduled"); want == 0 {
			return mismatches{{Path: "status.desiredNumberScheduled", Want: "1 or more", Got: "0, as the DaemonSet selects no node, or tolerates none"}}, nil
		}
	}
	var found mismatches
	count := func(field string, want int64, ok func(got int64) bool) {
		if got := obj.number("status", field); !ok(got) && found == nil {
			found = mismatches{{Path: "status." + field, Want: strconv.FormatInt(want, 10), Got: strconv.FormatInt(got, 10)}}
		}
	}
	count(ready, want, func(got int64) bool { return got == want })
	count(total, want, func(got int64) bool { return got == want })
	if obj.kind != "ReplicaSet" && obj.get("spec", "updateStrategy", "type") != "OnDelete" {
		least := want - obj.number("spec", "updateStrategy", "rollingUpdate", "partition")
		count(updated, least, func(got int64) bool { return got >= least })
	}
	return found, nil
}

func desiredReplicas(obj object) int64 {
	if obj.get("spec", "replicas") == nil {
		return 1
	}
	return obj.number("spec", "replicas")
}

// staleness is an error and no mismatch, so that a negated matcher fails too.
func staleness(path string, observed int64, obj object) error {
	if generation := obj.number("metadata", "generation"); observed < generation {
		return &mismatch.StaleError{Path: path, Observed: observed, Generation: generation}
	}
	return nil
}

// HaveReplicas matches an object whose spec.replicas is the wanted number. A matcher is given an int.
func HaveReplicas(want any) types.GomegaMatcher {
	return forObjects("have the wanted replicas", func(obj object) (mismatches, error) {
		if obj.get("spec", "replicas") == nil {
			return nil, errors.New("it has no spec.replicas")
		}
		return compare("spec.replicas", want, int(desiredReplicas(obj)))
	})
}

// HaveReadyReplicas matches a workload with the wanted number of ready pods. A matcher is given an int.
func HaveReadyReplicas(want any) types.GomegaMatcher {
	m := forObjects("have the wanted ready replicas", func(obj object) (mismatches, error) {
		field := "readyReplicas"
		if obj.kind == "DaemonSet" {
			field = "numberReady"
		} else if obj.get("spec", "replicas") == nil && obj.get("status", field) == nil {
			return nil, errors.New("it has no replicas")
		}
		if observed := obj.number("status", "observedGeneration"); observed > 0 || isWorkload(obj) {
			if err := staleness("status.observedGeneration", observed, obj); err != nil {
				return nil, err
			}
		}
		return compare("status."+field, want, int(obj.number("status", field)))
	})
	m.needsPods = true
	return m
}

// HaveCondition matches an object whose condition has the status. If the condition was written
// for an older generation there is no telling, and neither this matcher nor its negation passes.
// Up to two more wants are for its reason and its message:
//
//	match.HaveCondition("Ready", "False", "Invalid", ContainSubstring("datadir"))
func HaveCondition[T, S ~string](conditionType T, status S, reasonAndMessage ...any) types.GomegaMatcher {
	return forObjects(fmt.Sprintf("have the condition %s=%s", conditionType, status), func(obj object) (mismatches, error) {
		return condition(obj, string(conditionType), string(status), reasonAndMessage)
	})
}

func condition(obj object, conditionType, status string, more []any) (mismatches, error) {
	if len(more) > 2 {
		return nil, errors.New("HaveCondition takes a reason and a message, and no more")
	}
	if conditionType == "" || !hasStatus(obj) {
		return nil, fmt.Errorf("it cannot have a condition %q", conditionType)
	}
	path := "status.conditions[" + conditionType + "]"
	c, there, ok := find(entries(obj.get("status", "conditions")), conditionType, "type")
	got := text(c.get("status"))
	if status != got && (strings.EqualFold(status, got) || !slices.Contains([]string{"True", "False", "Unknown"}, status)) {
		return nil, fmt.Errorf(`%s.status: wanted %q, got %q; a status is written "True", "False" or "Unknown"`, path, status, got)
	}
	// Types that are merely alike, such as Degraded and Upgraded, can both be meant.
	if i := slices.IndexFunc(there, func(other string) bool { return suggest.Slip(conditionType, other) }); !ok && i >= 0 {
		return nil, fmt.Errorf("%s: the type is written %q", path, there[i])
	}
	// Where a controller stamps neither the condition nor the status, it is taken at its word.
	stamp, observed := path+".observedGeneration", c.number("observedGeneration")
	if observed == 0 {
		stamp, observed = "status.observedGeneration", obj.number("status", "observedGeneration")
	}
	if err := staleness(stamp, observed, obj); observed > 0 && err != nil {
		return nil, err
	}
	if !ok {
		return missing(path, strconv.Quote(status), conditionType, there), nil
	}
	var all mismatches
	for i, want := range append([]any{status}, more...) {
		field := []string{"status", "reason", "message"}[i]
		found, err := compare(path+"."+field, want, text(c.get(field)))
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// statusTells returns an error if a partial object asks about a status of an older spec, or has a condition
// that HaveCondition would refuse. One that names the generation is about that very thing.
func statusTells(partial, obj object) error {
	const stamp = "observedGeneration"
	status, _ := partial.get("status").(map[string]any)
	if len(status) == 0 || status[stamp] != nil {
		return nil
	}
	for _, c := range entries(status["conditions"]) {
		if kind := text(c.get("type")); kind != "" && c.get(stamp) == nil {
			if _, err := condition(obj, kind, cmp.Or(text(c.get("status")), "Unknown"), nil); err != nil {
				return err
			}
		}
	}
	if observed := obj.number("status", stamp); observed > 0 && (len(status) > 1 || status["conditions"] == nil) {
		return staleness("status."+stamp, observed, obj)
	}
	return nil
}

// BeWaiting matches a pod with a container that waits for a reason, or with a message, that contains the text.
func BeWaiting(because string) types.GomegaMatcher {
	return forPodStatus("be waiting", because, "status.containerStatuses", func(pod object) (reasons []string) {
		for _, c := range slices.Concat(entries(pod.get("status", "initContainerStatuses")), entries(pod.get("status", "containerStatuses"))) {
			if c.get("state", "waiting") != nil {
				reasons = append(reasons, strings.TrimSuffix(text(c.get("state", "waiting", "reason"))+": "+text(c.get("state", "waiting", "message")), ": "))
			}
		}
		return reasons
	})
}

// BeUnschedulable matches a pod that the scheduler has turned down with a message that contains the text.
func BeUnschedulable(because string) types.GomegaMatcher {
	return forPodStatus("be unschedulable", because, "status.conditions[PodScheduled]", func(pod object) []string {
		if c, _, _ := find(entries(pod.get("status", "conditions")), "PodScheduled", "type"); c.get("reason") == "Unschedulable" {
			return []string{text(c.get("message"))}
		}
		return nil
	})
}

func forPodStatus(wish, because, path string, reasonsOf func(object) []string) matcher {
	m := forObjects(fmt.Sprintf("%s because of %q", wish, because), func(pod object) (mismatches, error) {
		if pod.kind != "Pod" {
			return nil, errors.New("it is no pod")
		}
		reasons := reasonsOf(pod)
		if slices.ContainsFunc(reasons, func(reason string) bool { return strings.Contains(reason, because) }) {
			return nil, nil
		}
		got := fmt.Sprintf("none; the pod is %s", text(pod.get("status", "phase")))
		if len(reasons) > 0 {
			got = strconv.Quote(strings.Join(reasons, "; "))
		}
		return mismatches{{Path: path, Want: fmt.Sprintf("a reason with %q", because), Got: got}}, nil
	})
	m.needsPods = true
	return m
}
