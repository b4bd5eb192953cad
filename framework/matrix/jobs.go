package matrix

import (
	"github.com/seatrial/seatrial/framework/internal/cases"
	"github.com/seatrial/seatrial/internal/settings"
)

// Target is a backend and a version of the control plane on which CI runs a matrix.
type Target struct {
	Backend    string
	K8sVersion string
	// Shards is the number of jobs that share the cases. It is 1 by default, and never more than there are cases.
	Shards int
	// Only narrows the matrix on this target.
	Only Where
}

// Jobs marshals to the JSON that a GitHub Actions workflow takes as its strategy.matrix.
type Jobs struct {
	Include []Job `json:"include"`
}

// Job is one shard of one target.
type Job struct {
	// Name, such as "envtest-1.34-2of5", is unique and fit for a file or an artifact.
	Name       string `json:"name"`
	Backend    string `json:"backend"`
	K8sVersion string `json:"k8s"`
	Shard      string `json:"shard"`
	// Env holds the SEATRIAL_ variables under which the tests run just this job's cases.
	Env map[string]string `json:"env"`
}

// Jobs returns the jobs that run the matrix on the targets: at least 1 and at most 256, or an error.
//
// SEATRIAL_BACKEND and SEATRIAL_K8S_VERSION choose among the targets, SEATRIAL_AXIS_<NAME> narrows
// each of them, and SEATRIAL_SHARD replaces their shards by that one. A target left with no case has no job.
func (m *Matrix[C]) Jobs(targets ...Target) (Jobs, error) {
	cases.Excuse()
	s, err := settings.Load()
	if err != nil {
		return Jobs{}, err
	}
	var plain []cases.Target
	for _, t := range targets {
		plain = append(plain, cases.Target{Backend: t.Backend, K8sVersion: t.K8sVersion, Shards: t.Shards, Only: t.Only})
	}
	list, err := cases.Matrices.Jobs(&m.def, plain, s)
	var jobs Jobs
	for _, j := range list {
		jobs.Include = append(jobs.Include, Job{Name: j.Name, Backend: j.Backend, K8sVersion: j.K8sVersion, Shard: j.Shard, Env: j.Env})
	}
	return jobs, err
}
