package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Report is the merged outcome of a run. Its JSON form is documented in docs/reference/results.md.
type Report struct {
	// Status is Pass when a case passed and neither a case nor a job failed, and otherwise Fail.
	Status Status `json:"status"`
	Counts
	// Flaky counts the flaky cases, each of which is also in one of the Counts.
	Flaky  int     `json:"flaky,omitempty"`
	Jobs   []Job   `json:"jobs"`
	Suites []Suite `json:"suites"`
	// Compared is set when the cases have been compared with those of a previous run.
	Compared bool `json:"compared,omitempty"`
	// Notes say what the records do not show, and what else is worth knowing but is no failure.
	Notes []string `json:"notes,omitempty"`
}

// Counts tallies cases.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

// Total is the number of cases.
func (c Counts) Total() int { return c.Passed + c.Failed + c.Skipped }

// Add counts one more case.
func (c *Counts) Add(s Status) {
	switch s {
	case Pass:
		c.Passed++
	case Skip:
		c.Skipped++
	default:
		c.Failed++
	}
}

// Job is all that ran at one Place.
type Job struct {
	Name string `json:"name"`
	Place
	Status Status `json:"status"`
	Counts
	// Seconds adds up the cases' times.
	Seconds float64 `json:"seconds"`
	// Problems are the failures that belong to no case.
	Problems []string `json:"problems,omitempty"`
	// Output is the file with all that the tests printed.
	Output string `json:"output,omitempty"`
	// Artifacts are the directories that failed trials outside the cases have saved.
	Artifacts []string `json:"artifacts,omitempty"`
}

// Suite is one test's use of one matrix, across all jobs.
type Suite struct {
	Package string   `json:"package"`
	Test    string   `json:"test"`
	Matrix  string   `json:"matrix"`
	Axes    []string `json:"axes"`
	Counts
	Suspects []Tally `json:"suspects,omitempty"`
	Cases    []Case  `json:"cases"`
}

// Case is the outcome of one case in one job.
type Case struct {
	Name    string            `json:"name"`
	Job     string            `json:"job"`
	Place   Place             `json:"-"`
	Values  map[string]string `json:"values"`
	Extra   string            `json:"extra,omitempty"`
	Status  Status            `json:"status"`
	NotRun  bool              `json:"not_run,omitempty"` // it failed because its job never got to it
	Flaky   bool              `json:"flaky,omitempty"`   // it failed on one attempt and not on another
	Seconds float64           `json:"seconds"`
	Message string            `json:"message,omitempty"`
	Rerun   string            `json:"rerun"`
	// First marks a case that began before any of its matrix had ended. Its time may include the start of a control plane.
	First bool `json:"first,omitempty"`
	// Artifacts are the directories that its failed trials have saved.
	Artifacts []string `json:"artifacts,omitempty"`
	Past
}

// Merge reads every record below the directories. Each of the expected jobs that left no result fails.
// With no jobs given, those that a [Parent] has planned are expected, and the other shards of those that are found.
func Merge(dirs []string, expected []Place) (*Report, error) {
	records, err := readRecords(dirs)
	if err != nil {
		return nil, err
	}
	// A process without a matrix makes a job only by failing.
	var processes, matrices []record
	for _, r := range records {
		if r.Watcher != "" {
			processes = append(processes, r)
		} else {
			matrices = append(matrices, r)
		}
	}
	if len(expected) == 0 {
		expected = siblingShards(matrices)
		for _, r := range processes {
			expected = append(expected, r.Jobs...)
		}
	}
	jobs := map[Place]*Job{}
	job := func(p Place) *Job {
		if jobs[p] == nil {
			jobs[p] = &Job{Name: p.JobName(), Place: p}
		}
		return jobs[p]
	}
	for _, place := range expected {
		job(place)
	}
	for _, r := range matrices {
		j := job(r.Place)
		j.Problems = append(j.Problems, r.problems...)
	}
	for _, p := range slices.Concat(processProblems(processes, matrices), shardProblems(matrices)) {
		j := job(p.place)
		j.Problems = append(j.Problems, p.text)
	}

	suites, filtered := mergeSuites(matrices)
	report := &Report{Jobs: []Job{}, Suites: suites, Notes: notes(processes, matrices, filtered)}
	claimed := artifactsOfCases(matrices)
	for _, r := range processes {
		if r.Watcher == Parent {
			job(r.Place).takeFiles(r, claimed)
		}
	}
	notRun := map[Place]int{}
	for _, suite := range report.Suites {
		for _, c := range suite.Cases {
			report.Add(c.Status)
			jobs[c.Place].Add(c.Status)
			jobs[c.Place].Seconds += c.Seconds
			if c.NotRun {
				notRun[c.Place]++
			}
			if c.Flaky {
				report.Flaky++
			}
		}
	}
	tested := map[Place]bool{}
	for place, j := range jobs {
		tested[place.division()] = tested[place.division()] || j.Skipped < j.Total()
	}
	for place, j := range jobs {
		j.conclude(notRun[place], filtered[place], tested[place.division()])
		report.Jobs = append(report.Jobs, *j)
	}
	slices.SortFunc(report.Jobs, func(a, b Job) int { return comparePlaces(a.Place, b.Place) })
	report.Status = Pass
	if report.Passed == 0 || report.FailedJobs() > 0 {
		report.Status = Fail
	}
	return report, nil
}

// FailedJobs counts the jobs that failed.
func (r *Report) FailedJobs() (n int) {
	for _, j := range r.Jobs {
		if j.Status == Fail {
			n++
		}
	}
	return n
}

// conclude takes whether any shard of the job's division has tested something, as it is chance which of them gets the cases that skip.
func (j *Job) conclude(notRun, filtered int, tested bool) {
	// Parallel processes all report the same problem.
	slices.Sort(j.Problems)
	j.Problems = slices.Compact(j.Problems)
	switch {
	case j.Total() == 0 && filtered > 0:
		j.Problems = slices.Insert(j.Problems, 0, "The job left no result: the test runner's filters or a dry run left out all of its cases.")
	case j.Total() == 0:
		j.Problems = slices.Insert(j.Problems, 0, "The job left no result.")
	case notRun > 0:
		j.Problems = slices.Insert(j.Problems, 0, fmt.Sprintf("The job ended early: it never ran %d of its %d cases.", notRun, j.Total()))
	case !tested:
		j.Problems = slices.Insert(j.Problems, 0, "The job tested nothing: every one of its cases was skipped.")
	}
	j.Status = Pass
	if j.Failed > 0 || len(j.Problems) > 0 {
		j.Status = Fail
	}
}

// problem is a failure of a job that only several records together show.
type problem struct {
	place Place
	text  string
}

// maxShards bounds what a damaged record can make Merge expect.
const maxShards = 10_000

func siblingShards(records []record) []Place {
	places := map[Place]bool{}
	for _, r := range records {
		if places[r.Place] {
			continue
		}
		_, count := r.Part()
		for i := 0; i < count && len(places) < maxShards; i++ {
			places[Place{r.Backend, r.K8sVersion, fmt.Sprintf("%d/%d", i+1, count)}] = true
		}
	}
	return slices.Collect(maps.Keys(places))
}

// Part returns the index of the shard, from 1, and the number of shards.
func (p Place) Part() (index, count int) {
	_, _ = fmt.Sscanf(p.Shard, "%d/%d", &index, &count) // no shard is 0 of 0
	return index, count
}

// division is the same for the shards that share one list of cases.
func (p Place) division() Place {
	_, count := p.Part()
	return Place{p.Backend, p.K8sVersion, fmt.Sprint(count)}
}

func comparePlaces(a, b Place) int {
	i, _ := a.Part()
	j, _ := b.Part()
	return cmp.Or(cmp.Compare(a.Backend, b.Backend), CompareNaturally(a.K8sVersion, b.K8sVersion),
		cmp.Compare(i, j), cmp.Compare(a.Shard, b.Shard))
}
