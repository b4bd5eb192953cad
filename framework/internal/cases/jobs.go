package cases

import (
	"errors"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/internal/jobs"
	"github.com/seatrial/seatrial/internal/settings"
)

// Target is a backend and a version to run on. matrix.Target documents the fields.
type Target struct {
	Backend, K8sVersion string
	Shards              int
	Only                map[string]string
}

// Jobs lists the jobs of the targets that the settings choose. None of them is empty.
func (r *Registry) Jobs(d *Def, targets []Target, s settings.Settings) ([]jobs.Job, error) {
	whole := s
	whole.Shard = settings.Shard{}
	if _, err := r.Select(d, whole); err != nil {
		return nil, err
	}
	var resolved []jobs.Target
	for _, t := range targets {
		target, err := d.target(t)
		if err != nil {
			return nil, fmt.Errorf("matrix %s: target %s %s: %w", d.Name, t.Backend, t.K8sVersion, err)
		}
		resolved = append(resolved, target)
	}
	list, err := jobs.Plan(resolved, s, d.count)
	if err != nil {
		return nil, fmt.Errorf("matrix %s: %w", d.Name, err)
	}
	return list, nil
}

func (d *Def) target(t Target) (jobs.Target, error) {
	version, versionErr := settings.ParseVersion(t.K8sVersion)
	only, onlyErr := d.resolve(t.Only)
	err := errors.Join(checkName("backend", t.Backend), versionErr, onlyErr)
	if t.Shards < 0 {
		err = errors.Join(err, fmt.Errorf("%d shards: want 0 or more", t.Shards))
	}
	target := jobs.Target{Backend: strings.ToLower(t.Backend), K8sVersion: version, Shards: max(t.Shards, 1), Only: jobs.Narrowing{}}
	for i, values := range only {
		target.Only[settings.AxisKey(d.Axes[i].Name)] = values
	}
	return target, err
}

func (d *Def) count(narrowed jobs.Narrowing) (int, error) {
	points, err := d.points(narrowed)
	return len(points), err
}
