package results

import (
	"fmt"

	"github.com/seatrial/seatrial/internal/settings"
)

const maxJobsFile = 4 << 20

// ReadJobs reads the places of the jobs in a file of the form {"include":[…]}.
func ReadJobs(path string) ([]Place, error) {
	var jobs struct{ Include []Place }
	if err := readJSON(path, "a list of jobs", maxJobsFile, &jobs); err != nil {
		return nil, err
	}
	if len(jobs.Include) == 0 {
		return nil, fmt.Errorf(`%s: no jobs; want {"include":[{"backend":…,"k8s":…,"shard":…}]}`, path)
	}
	// A job reads these values as variables, so it records them as that reading spells them.
	for i, job := range jobs.Include {
		s, err := settings.Parse([]string{"SEATRIAL_BACKEND=" + job.Backend, "SEATRIAL_K8S_VERSION=" + job.K8sVersion, "SEATRIAL_SHARD=" + job.Shard})
		if !job.sound() {
			err = fmt.Errorf("its backend, k8s and shard are longer than %d bytes", maxPlace)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: job %d: %w", path, i+1, err)
		}
		jobs.Include[i] = PlaceOf(s)
	}
	return jobs.Include, nil
}
