package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/verify"
)

// cause is what one finding must say for a bug to count as caught.
type cause struct {
	// checks names those that may have found it, separated by spaces. It is empty for a bug that
	// fails the trial wherever it shows, such as a panic.
	checks string
	// write is a pattern for the write that the finding must blame, if there is one to blame.
	write string
	// report has patterns for the object and the field, which the finding's message must all match.
	report []string
}

func by(checks string, report ...string) cause { return cause{checks: checks, report: report} }

func (c cause) at(write string) cause {
	c.write = write
	return c
}

var causes = map[string]cause{
	// The operator does not come to rest.
	"nil-map":                      by("", `panicked: assignment to entry in nil map`, `controller/bugs.go:\d+`),
	"hot-loop":                     by("", `hot loop`, `StatefulSet "sample"`, `annotations\[cache.example.com/synced\]`),
	"verb-not-in-role":             by("", `role does not let it deletecollection priorityclasses; add this rule`),
	"finalizer-trips-on-not-found": by("", `held by the finalizer cache.example.com/priority-class|keeps failing`, `priorityclasses.* not found`),
	"waits-forever":                by("", `hangs|still reconciling`, `sample`),
	"version-in-selector":          by("Converges", `Deployment.*"sample"`, `spec.selector.*immutable`),
	"refusal-swallowed":            by("Converges", `Service "sample"`, `spec.ports\[0\].name`),
	"map-order":                    by("Idempotent", `ConfigMap "sample"`, `data\[options\]`),
	"status-timestamp":             by("Idempotent", `status.conditions\[Ready\].lastTransitionTime`),
	"new-or-existing":              by("", `\brace\b`, `ConfigMap "sample"`, `data\[initial-cluster-state\]`),

	// It does not mend what somebody has changed.
	"missing-watch":       by("SelfHealing", `Service "sample" did not come back`, `does the controller watch Service`),
	"stops-polling":       by("SelfHealing", `(Service|Deployment) "sample" did not come back`),
	"image-set-once":      by("SelfHealing", `StatefulSet "sample"`, `containers\[memcached\].image`),
	"probe-set-once":      by("SelfHealing", `StatefulSet "sample"`, `readinessProbe.httpGet.path`),
	"apply-without-force": by("SelfHealing", `(Service|Deployment) "sample"`, `edited`, `conflict`),

	// It leaves something behind.
	"removed-option-stays":     by("PathIndependent", `ConfigMap "sample" data\[option.memory\]: wanted nothing`),
	"config-line-stays":        by("PathIndependent", `ConfigMap "sample" data\[app.conf\]`, `verbose`),
	"budget-never-deleted":     by("PathIndependent", `PodDisruptionBudget "sample": wanted nothing`),
	"job-pods-orphaned":        by("PathIndependent LeavesNothing", `Pod "sample-migrate-`),
	"finalizer-cleans-nothing": by("LeavesNothing", `PriorityClass "\S+-sample": it has no owner, and no finalizer deleted it`),

	// It disturbs what is running.
	"service-made-anew":     by("Undisruptive", `Service "sample"`, `delete`),
	"statefulset-made-anew": by("Undisruptive", `StatefulSet "sample"`, `delete`),
	"password-on-update":    by("Undisruptive", `Secret "sample-credentials"`, `data\[password\]`),
	"password-on-restart":   by("Undisruptive", `Secret "sample-credentials"`, `data\[password\]`, `restart`),
	"scaling-restarts":      by("Undisruptive", `StatefulSet "sample"`, `annotations\[planted.example.com/config\]`),
	"restart-restarts":      by("Undisruptive", `StatefulSet "sample"`, `annotations\[planted.example.com/operator-started\]`),
	"kept-claim-deleted":    by("Undisruptive CrashSafe", `PersistentVolumeClaim "data-sample-1"`, `restart`),

	// It cannot take a crash between two writes.
	"swallowed-error":          by("CrashSafe", `PriorityClass "trial-sample": wanted nothing`).at(`delete PriorityClass`),
	"state-in-memory":          by("CrashSafe", `restarted`, `PriorityClass "trial-sample": wanted nothing`),
	"roll-on-change-only":      by("CrashSafe", `annotations\[cache.example.com/options\]`).at(`update ConfigMap "sample"`),
	"stale-checksum":           by("CrashSafe", `annotations\[planted.example.com/config\]`).at(`update ConfigMap "sample"`),
	"passwords-differ":         by("CrashSafe", `data\[password\]`, `data\[app.conf\]`).at(`create (ConfigMap "sample"|Secret "sample-credentials")`),
	"second-secret-never-made": by("CrashSafe", `Secret "sample-peer-tls"`).at(`create Secret "sample-(peer-)?tls"`),
	"resize-lost":              by("CrashSafe", `PersistentVolumeClaim "data-sample-0"`, `storage`).at(`delete StatefulSet|patch PersistentVolumeClaim`),
	"double-restart":           by("CrashSafe", `StatefulSet "sample"|Pod "sample-0"`, `restartedAt|restarts`).at(`(create|update) StatefulSet|update App`),
	"call-lost":                by("CrashSafe", `PUT.*/settings`).at(`update.* App`),

	// It trusts its cache. These two race in any run, so any check may be the first to meet them.
	"generated-name-by-list": by("", `PodDisruptionBudget "sample-\S*": wanted nothing, got one more|creates of PodDisruptionBudget "sample-|PodDisruptionBudget "sample-\S*" did not come back`),
	"job-sought-in-cache":    by("", `Job "sample-migrate-\S*": wanted nothing, got one more|creates of Job "sample-migrate-`),

	// It cannot take a view of the past.
	"finalizer-deletes-by-name":   by("RewindSafe", `PriorityClass "trial-sample"`, `delete`),
	"successors-claims-deleted":   by("RewindSafe", `PersistentVolumeClaim "data-sample-\d"`, `delete`),
	"claim-deleted-by-old-size":   by("RewindSafe", `PersistentVolumeClaim "data-sample-1"`, `delete`),
	"service-deleted-by-old-spec": by("RewindSafe", `Service "sample"`, `delete`),

	// It cannot take a missed event.
	"cleans-up-on-event": by("MissedEventSafe", `PersistentVolumeClaim "data-sample-\d"`),
	"one-step-at-a-time": by("MissedEventSafe", `Deployment "sample"`, `spec.replicas`),
	"sends-on-change":    by("MissedEventSafe", `PUT.*/settings`),
	"never-scales-down":  by("MissedEventSafe", `StatefulSet "sample"`, `spec.replicas`),
}

// namedBy says whether a finding has the cause. Its check may be one of those that it has been grouped with.
func (c cause) namedBy(f verify.Finding) bool {
	foundIt := func(check string) bool {
		return f.Check == check || slices.ContainsFunc(f.Also, func(id string) bool { return strings.HasPrefix(id, strings.ToLower(check)+"-") })
	}
	missing := func(pattern string) bool { return !regexp.MustCompile(pattern).MatchString(f.Message) }
	return len(c.report) > 0 && !slices.ContainsFunc(c.report, missing) &&
		(c.checks == "" || slices.ContainsFunc(strings.Fields(c.checks), foundIt)) &&
		regexp.MustCompile(c.write).MatchString(f.Write)
}
