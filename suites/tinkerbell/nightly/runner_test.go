package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/matrix"
)

// suiteScript records one case that passes, as a suite would, and then runs $THEN.
// On kind it fails at once, as it would on a machine without a container engine.
const suiteScript = `[ "$BACKEND" != kind ] || exit 1
cat >"$SEATRIAL_RESULTS/a.seatrial.jsonl" <<END
{"plan":{"backend":"$BACKEND","cases":[{"name":"a"}]}}
{"case":"a","status":"pass"}
END
eval "$THEN"`

func job(backend, then string) matrix.Job {
	return matrix.Job{Name: backend, Backend: backend, Env: map[string]string{"BACKEND": backend, "THEN": then}}
}

func TestRun(t *testing.T) {
	for name, c := range map[string]struct {
		jobs        []matrix.Job
		interrupted bool
		want        string
	}{
		"passes":                        {jobs: []matrix.Job{job("a", ""), job("b", "")}, want: "Passed: 2 passed"},
		"a failure after the last case": {jobs: []matrix.Job{job("a", "echo leak; exit 3"), job("b", "")}, want: "exit status 3. Its last lines:\n    leak\nFailed: 2 passed"},
		"kind that cannot run":          {jobs: []matrix.Job{job("kind", ""), job("b", "")}, want: "FAIL kind: 0 passed, 0 failed, 0 skipped\n    The job left no result.\n    The process failed: exit status 1"},
		"an interrupt":                  {jobs: []matrix.Job{job("a", "")}, interrupted: true, want: "The job left no result."},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var out strings.Builder
			r := runner{suite: []string{"sh", "-c", suiteScript}, results: t.TempDir(), artifacts: t.TempDir(), out: &out}
			g.Expect(os.WriteFile(filepath.Join(r.results, "stale.seatrial.jsonl"), nil, 0o644)).To(Succeed())
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if c.interrupted {
				cancel()
			}
			if err := r.run(ctx, c.jobs); name == "passes" {
				g.Expect(err).NotTo(HaveOccurred())
			} else {
				g.Expect(err).To(MatchError(errFailed))
			}
			g.Expect(out.String()).To(ContainSubstring(c.want))
			g.Expect(filepath.Join(r.results, "report.html")).To(BeARegularFile())
		})
	}
}
