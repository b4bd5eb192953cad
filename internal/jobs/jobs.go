// Package jobs divides a run over backends, versions and shards. Both "seatrial nightly" and matrix.Matrix.Jobs plan with it.
package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/settings"
)

// most is the number of jobs that GitHub Actions takes in one matrix.
const most = 256

// Narrowing holds the values to which axes are narrowed, by [settings.AxisKey].
type Narrowing = map[string][]string

// Target is a backend and a version to run on. Where either is empty, the variables or the suite choose it.
type Target struct {
	Backend, K8sVersion string
	// Shards is 0 for a job without a shard.
	Shards int
	Only   Narrowing
}

func (t Target) String() string {
	text := strings.TrimSpace(cmp.Or(t.Backend, "default") + " " + t.K8sVersion)
	for _, axis := range slices.Sorted(maps.Keys(t.Only)) {
		text += " " + strings.ToLower(axis) + "=" + strings.Join(t.Only[axis], ",")
	}
	return text
}

// Narrowed returns what is left of the axes by both the target's own limits and the variables.
func (t Target) Narrowed(s settings.Settings) Narrowing {
	both := Narrowing{}
	maps.Copy(both, s.Axes)
	for axis, values := range t.Only {
		wanted, ok := s.Axes[axis]
		both[axis] = slices.DeleteFunc(slices.Clone(values), func(v string) bool { return ok && !ContainsFold(wanted, v) })
	}
	return both
}

// ContainsFold reports whether a list has a value. The values of an axis are compared without letter case.
func ContainsFold(list []string, value string) bool {
	return slices.ContainsFunc(list, func(v string) bool { return strings.EqualFold(v, value) })
}

// Job is one shard of one target.
type Job struct {
	Name string `json:"name"`
	results.Place
	// Env holds the variables under which the tests run just this job's cases.
	Env map[string]string `json:"env"`
}

// Counter returns how many cases a narrowing leaves to divide.
type Counter func(Narrowing) (int, error)

// Plan lists the jobs of the targets that the settings choose. There is at least one, and none of them is empty.
func Plan(targets []Target, s settings.Settings, count Counter) ([]Job, error) {
	var jobs []Job
	var choices []string
	for _, target := range targets {
		more, err := target.jobs(s, count)
		if err != nil {
			return nil, fmt.Errorf("target %s: %w", target, err)
		}
		jobs = append(jobs, more...)
		choices = append(choices, target.String())
	}
	seen := map[results.Place]bool{}
	for _, job := range jobs {
		if seen[job.Place] {
			return nil, fmt.Errorf("two targets make the job %s", job.Name)
		}
		seen[job.Place] = true
	}
	switch {
	case len(targets) == 0:
		return nil, errors.New("jobs need a target")
	case len(jobs) == 0:
		return nil, fmt.Errorf("the SEATRIAL_ variables leave no job; the targets are %s", strings.Join(choices, "; "))
	case len(jobs) > most:
		return nil, fmt.Errorf("%d jobs are more than the %d that a workflow can have; use fewer shards or targets", len(jobs), most)
	}
	return jobs, nil
}

func (t Target) jobs(s settings.Settings, count Counter) ([]Job, error) {
	if own, err := count(t.Only); err != nil || own == 0 {
		return nil, errors.Join(err, errors.New("it cannot run any case"))
	}
	backend := cmp.Or(t.Backend, s.Backend)
	version, chosen := commonVersion(cmp.Or(t.K8sVersion, s.K8sVersion), s.K8sVersion)
	if !chosen || (s.Backend != "" && s.Backend != backend) {
		return nil, nil
	}
	narrowed := t.Narrowed(s)
	cases, err := count(narrowed)
	if err != nil || cases == 0 || slices.ContainsFunc(slices.Collect(maps.Values(narrowed)), func(values []string) bool { return len(values) == 0 }) {
		return nil, err
	}
	var jobs []Job
	for _, shard := range t.shards(s.Shard, cases) {
		place := results.PlaceOf(settings.Settings{Backend: backend, K8sVersion: version, Shard: shard})
		jobs = append(jobs, Job{Name: place.JobName(), Place: place, Env: Env(place, narrowed)})
	}
	return jobs, nil
}

// Env returns the variables that choose a place and a narrowing. Those of the place are there even if they are empty.
func Env(place results.Place, narrowed Narrowing) map[string]string {
	env := map[string]string{"SEATRIAL_BACKEND": place.Backend, "SEATRIAL_K8S_VERSION": place.K8sVersion, "SEATRIAL_SHARD": place.Shard}
	for axis, values := range narrowed {
		env[settings.AxisVariable(axis)] = strings.Join(values, ",")
	}
	return env
}

// commonVersion returns the more exact of two versions, if they agree as far as both go.
func commonVersion(own, asked string) (string, bool) {
	if strings.HasPrefix(asked, own+".") {
		return asked, true
	}
	return own, asked == "" || strings.HasPrefix(own+".", asked+".")
}

// shards returns the shards that have cases: the one that is asked for, else all of the target's own.
func (t Target) shards(asked settings.Shard, cases int) []settings.Shard {
	switch {
	case asked.Index > cases:
		return nil
	case asked.Count > 0 || t.Shards == 0:
		return []settings.Shard{asked}
	}
	shards := make([]settings.Shard, min(t.Shards, cases))
	for i := range shards {
		shards[i] = settings.Shard{Index: i + 1, Count: len(shards)}
	}
	return shards
}
