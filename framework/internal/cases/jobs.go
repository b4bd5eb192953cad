package cases

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/settings"
)

// maxJobs is the most that GitHub Actions takes in one matrix.
const maxJobs = 256

// Target is a backend and a version to run on. matrix.Target documents the fields.
type Target struct {
	Backend, K8sVersion string
	Shards              int
	Only                map[string]string
}

// Job is one shard of one target, with the variables that choose it.
type Job struct {
	results.Place
	Env map[string]string
}

// Jobs lists the jobs of the targets that the settings choose. None of them is empty.
func (r *Registry) Jobs(d *Def, targets []Target, s settings.Settings) ([]Job, error) {
	whole := s
	whole.Shard = settings.Shard{}
	if _, err := r.Select(d, whole); err != nil {
		return nil, err
	}
	jobs, err := d.jobs(targets, s)
	if err != nil {
		return nil, fmt.Errorf("matrix %s: %w", d.Name, err)
	}
	return jobs, nil
}

func (d *Def) jobs(targets []Target, s settings.Settings) ([]Job, error) {
	var jobs []Job
	var choices []string
	for _, target := range targets {
		more, err := d.targetJobs(target, s)
		if err != nil {
			return nil, fmt.Errorf("target %s: %w", target, err)
		}
		jobs = append(jobs, more...)
		choices = append(choices, target.String())
	}
	seen := map[results.Place]bool{}
	for _, job := range jobs {
		if seen[job.Place] {
			return nil, fmt.Errorf("two targets make the job %s", job.JobName())
		}
		seen[job.Place] = true
	}
	switch {
	case len(targets) == 0:
		return nil, errors.New("jobs need a target")
	case len(jobs) == 0:
		return nil, fmt.Errorf("the SEATRIAL_ variables leave no job; the targets are %s", strings.Join(choices, "; "))
	case len(jobs) > maxJobs:
		return nil, fmt.Errorf("%d jobs are more than the %d that a workflow can have; use fewer shards or targets", len(jobs), maxJobs)
	}
	return jobs, nil
}

func (d *Def) targetJobs(t Target, s settings.Settings) ([]Job, error) {
	if err := errors.Join(checkName("backend", t.Backend), checkShards(t.Shards)); err != nil {
		return nil, err
	}
	version, err := settings.ParseVersion(t.K8sVersion)
	if err != nil {
		return nil, err
	}
	only, err := d.resolve(t.Only)
	if err != nil {
		return nil, err
	}
	if own, err := d.points(d.intersect(only, nil)); err != nil || len(own) == 0 {
		return nil, errors.Join(err, errors.New("it cannot run any case"))
	}

	backend := strings.ToLower(t.Backend)
	version, chosen := commonVersion(version, s.K8sVersion)
	if !chosen || (s.Backend != "" && s.Backend != backend) {
		return nil, nil
	}
	narrowed := d.intersect(only, s.Axes)
	points, err := d.points(narrowed)
	if err != nil {
		return nil, err
	}
	var jobs []Job
	for _, shard := range shardsOf(t.Shards, s.Shard, len(points)) {
		job := Job{Place: results.PlaceOf(settings.Settings{Backend: backend, K8sVersion: version, Shard: shard})}
		job.Env = map[string]string{"SEATRIAL_BACKEND": backend, "SEATRIAL_K8S_VERSION": version, "SEATRIAL_SHARD": job.Shard}
		for name, values := range narrowed {
			job.Env[variablePrefix+name] = strings.Join(values, ",")
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

// commonVersion returns the more exact of two versions, if they agree as far as both go.
func commonVersion(own, asked string) (string, bool) {
	if strings.HasPrefix(asked, own+".") {
		return asked, true
	}
	return own, asked == "" || strings.HasPrefix(own+".", asked+".")
}

func checkShards(n int) error {
	if n < 0 {
		return fmt.Errorf("%d shards: want 0 or more", n)
	}
	return nil
}

// intersect narrows by both a target's own limits and the variables.
func (d *Def) intersect(only map[int][]string, narrowed map[string][]string) map[string][]string {
	both := map[string][]string{}
	maps.Copy(both, narrowed)
	for i, values := range only {
		name := key(d.Axes[i].Name)
		wanted, ok := narrowed[name]
		both[name] = slices.DeleteFunc(slices.Clone(values), func(v string) bool { return ok && !containsFold(wanted, v) })
	}
	return both
}

// shardsOf returns the shards that have cases: the one that is asked for, else all of the target's own.
func shardsOf(count int, asked settings.Shard, cases int) []settings.Shard {
	if asked.Count > 0 {
		if asked.Index > cases {
			return nil
		}
		return []settings.Shard{asked}
	}
	shards := make([]settings.Shard, min(max(count, 1), cases))
	for i := range shards {
		shards[i] = settings.Shard{Index: i + 1, Count: len(shards)}
	}
	return shards
}

func (t Target) String() string {
	text := t.Backend + " " + t.K8sVersion
	for _, axis := range slices.Sorted(maps.Keys(t.Only)) {
		text += " " + axis + "=" + t.Only[axis]
	}
	return text
}
