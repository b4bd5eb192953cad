// Package metrics reads from an operator's Prometheus metrics what its controllers are doing.
package metrics

import (
	"io"
	"maps"
	"slices"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Controller is the counts of one controller of controller-runtime, since its process started.
type Controller struct {
	// Reconciles are those that have ended. Errors and Requeues are among them, and Panics and Terminal among the Errors.
	Reconciles, Errors, Requeues, Panics, Terminal int
	// Active reconciles are under way, the oldest of them for Longest. Queued requests wait for a worker.
	Active, Queued int
	Longest        time.Duration
}

// Reading is the metrics at one time. The zero value stands for a program that has none.
type Reading struct {
	// Controllers are by name. With any, the reading tells for certain whether a reconcile is under way.
	Controllers map[string]Controller
	// Unfinished names the other work queues, those of plain client-go, that have an item waiting or in the hands of a worker.
	// They do not tell that the program is idle, since a library may keep them for work of its own.
	Unfinished []string
}

// Certain reports whether the reading covers the program's reconciles.
func (r Reading) Certain() bool { return len(r.Controllers) > 0 }

// Busy names the controllers and the queues that have work.
func (r Reading) Busy() []string {
	return append(r.Where(func(_ string, c Controller) bool { return c.Active > 0 || c.Queued > 0 }), r.Unfinished...)
}

// Where returns the sorted names of the controllers that meet a condition.
func (r Reading) Where(is func(name string, c Controller) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.Controllers)), func(name string) bool { return !is(name, r.Controllers[name]) })
}

// Since returns what each controller has added to its counters since an earlier reading.
func (r Reading) Since(earlier Reading) Reading {
	grown := Reading{Controllers: map[string]Controller{}}
	for name, c := range r.Controllers {
		was := earlier.Controllers[name]
		grown.Controllers[name] = Controller{
			Reconciles: c.Reconciles - was.Reconciles, Errors: c.Errors - was.Errors, Requeues: c.Requeues - was.Requeues,
			Panics: c.Panics - was.Panics, Terminal: c.Terminal - was.Terminal,
		}
	}
	return grown
}

// Total adds up the counters of all controllers.
func (r Reading) Total() (sum Controller) {
	for _, c := range r.Controllers {
		sum.Reconciles, sum.Errors, sum.Requeues, sum.Panics = sum.Reconciles+c.Reconciles, sum.Errors+c.Errors, sum.Requeues+c.Requeues, sum.Panics+c.Panics
		sum.Terminal += c.Terminal
	}
	return sum
}

// Parse reads Prometheus' text format.
func Parse(text io.Reader) (Reading, error) {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(text)
	if err != nil {
		return Reading{}, err
	}
	sum := func(family string, labels ...string) float64 { return sumOf(families[family], labels) }
	r := Reading{Controllers: map[string]Controller{}}
	for _, m := range families["controller_runtime_active_workers"].GetMetric() {
		name := label(m, "controller")
		count := func(family string, labels ...string) int {
			return int(sum("controller_runtime_"+family, append(labels, "controller", name)...))
		}
		r.Controllers[name] = Controller{
			Reconciles: count("reconcile_total"),
			Errors:     count("reconcile_total", "result", "error"),
			Requeues:   count("reconcile_total", "result", "requeue") + count("reconcile_total", "result", "requeue_after"),
			Panics:     count("reconcile_panics_total"),
			Terminal:   count("terminal_reconcile_errors_total"),
			Active:     count("active_workers"),
			Queued:     int(sum("workqueue_depth", "name", name)),
			Longest:    time.Duration(sum("workqueue_longest_running_processor_seconds", "name", name) * float64(time.Second)),
		}
	}
	for _, m := range families["workqueue_adds_total"].GetMetric() {
		name := label(m, "name")
		if _, counted := r.Controllers[name]; !counted && families["workqueue_work_duration_seconds"] != nil &&
			sum("workqueue_adds_total", "name", name) > sum("workqueue_work_duration_seconds", "name", name) {
			r.Unfinished = append(r.Unfinished, name)
		}
	}
	return r, nil
}

// sumOf adds up the series that have the labels, which are names and values in turn. Of a histogram it takes the count.
func sumOf(family *dto.MetricFamily, labels []string) (sum float64) {
	for _, m := range family.GetMetric() {
		if !slices.ContainsFunc(slices.Collect(slices.Chunk(labels, 2)), func(pair []string) bool { return label(m, pair[0]) != pair[1] }) {
			sum += m.GetCounter().GetValue() + m.GetGauge().GetValue() + m.GetUntyped().GetValue() + float64(m.GetHistogram().GetSampleCount())
		}
	}
	return sum
}

func label(m *dto.Metric, name string) string {
	for _, pair := range m.GetLabel() {
		if pair.GetName() == name {
			return pair.GetValue()
		}
	}
	return ""
}
