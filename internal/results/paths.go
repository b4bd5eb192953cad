package results

import (
	"path/filepath"
	"slices"
)

// takeFiles gives a job the output that its Parent has kept, and the artefacts that none of the cases claims.
func (j *Job) takeFiles(parent record, claimed map[string]bool) {
	if parent.Output != "" {
		j.Output = filepath.Join(parent.dir, parent.Output)
	}
	j.Artifacts = slices.DeleteFunc(append(j.Artifacts, parent.artifacts[""]...), func(dir string) bool { return claimed[dir] })
}

func artifactsOfCases(matrices []record) map[string]bool {
	claimed := map[string]bool{}
	for _, r := range matrices {
		for _, dirs := range r.artifacts {
			for _, dir := range dirs {
				claimed[dir] = true
			}
		}
	}
	return claimed
}

// RelativeTo returns a copy of the report whose paths start at dir, so that they hold when it is moved together with the results.
func (r *Report) RelativeTo(dir string) *Report {
	moved := *r
	moved.Jobs, moved.Suites = slices.Clone(r.Jobs), slices.Clone(r.Suites)
	for i := range moved.Jobs {
		job := &moved.Jobs[i]
		job.Artifacts = relativeTo(dir, job.Artifacts)
		if job.Output != "" {
			job.Output = relativeTo(dir, []string{job.Output})[0]
		}
	}
	for i := range moved.Suites {
		cases := slices.Clone(moved.Suites[i].Cases)
		for j := range cases {
			cases[j].Artifacts = relativeTo(dir, cases[j].Artifacts)
		}
		moved.Suites[i].Cases = cases
	}
	return &moved
}

func relativeTo(dir string, paths []string) (relative []string) {
	for _, path := range paths {
		// These fail only without a working directory, where the paths are as good as any.
		base, _ := filepath.Abs(dir)
		whole, _ := filepath.Abs(path)
		if short, err := filepath.Rel(base, whole); err == nil {
			path = short
		}
		relative = append(relative, filepath.ToSlash(path))
	}
	return relative
}
