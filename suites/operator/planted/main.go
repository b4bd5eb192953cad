// Command planted runs the checks of package verify against the sample operator: sound, and then
// with each planted bug. A bug counts as caught only if the report points at its cause.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/process"
	"github.com/seatrial/seatrial/framework/verify"
	"github.com/seatrial/seatrial/suites/operator"
	"github.com/seatrial/seatrial/suites/operator/controller"
)

// causes holds what the report on each bug must say. Where a bug is a race, any check may be the first to meet it.
var causes = map[string]string{
	"map-order":                    `^Idempotent: .*ConfigMap "sample".*data\[options\]`,
	"status-timestamp":             `^Idempotent: .*status.conditions\[Ready\].lastTransitionTime`,
	"hot-loop":                     `hot loop.*StatefulSet "sample".*annotations\[cache.example.com/synced\]`,
	"nil-map":                      `panicked: assignment to entry in nil map.*controller/bugs.go:\d+`,
	"missing-watch":                `^SelfHealing: Service "sample" did not come back.*does the controller watch Service`,
	"image-set-once":               `^SelfHealing: StatefulSet "sample" .*edited.*containers\[memcached\].image`,
	"removed-option-stays":         `^PathIndependent: .*ConfigMap "sample" data\[option.memory\]: wanted nothing`,
	"budget-never-deleted":         `^PathIndependent: .*PodDisruptionBudget "sample": wanted nothing`,
	"finalizer-cleans-nothing":     `^LeavesNothing: .*PriorityClass "\S+-sample": it has no owner, and no finalizer deleted it`,
	"finalizer-trips-on-not-found": `held by the finalizer cache.example.com/priority-class.*priorityclasses.* not found|keeps failing.*priorityclasses.* not found`,
	"verb-not-in-role":             `role does not let it deletecollection priorityclasses; add this rule`,
	"generated-name-by-list":       `PodDisruptionBudget "sample-\w*": wanted nothing, got one more|creates of PodDisruptionBudget "sample-"|PodDisruptionBudget "sample-" did not come back`,
	"swallowed-error":              `^CrashSafe: when the API server refuses write .*delete PriorityClass.*PriorityClass "trial-sample": wanted nothing`,
	"state-in-memory":              `^CrashSafe: when the reconciler is restarted .*create PriorityClass.*PriorityClass "trial-sample": wanted nothing`,
	"roll-on-change-only":          `^CrashSafe: when the reconciler is restarted .*update ConfigMap "sample".*annotations\[cache.example.com/options\]`,
}

// sample is the operator under one of the two runners.
type sample struct {
	env   *framework.Env
	plant func(bug string) framework.Option
}

func inProcess(project string) sample {
	return sample{
		env:   framework.NewEnv(envtest.Backend(), operator.Install(filepath.Join(project, "config"))),
		plant: func(bug string) framework.Option { return framework.OnlyControllers(operator.Controllers(bug)) },
	}
}

func asProcess(project string) sample {
	return sample{
		env:   framework.NewEnv(envtest.Backend(), operator.Program(project)),
		plant: func(bug string) framework.Option { return process.WithEnv("PLANTED_BUG", bug) },
	}
}

// examine is all that the operator's author has to write. It is the same for every bug, and stops at the first finding.
func (s sample) examine(ctx context.Context, bug string) (err error) {
	trial, err := s.env.Open(ctx, s.plant(bug))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, trial.Close(ctx)) }()

	m, err := framework.TryApply(ctx, trial, operator.Sample(),
		operator.WithSize(3), operator.WithOptions(map[string]string{"threads": "4", "memory": "64"}))
	if err != nil {
		return err
	}
	password := verify.Ignoring("Secret", "data[password]")
	inTurn := func(checks ...framework.Check) error {
		for _, check := range checks {
			if err := m.TryVerify(ctx, check); err != nil {
				return err
			}
		}
		return nil
	}
	if err := inTurn(verify.Idempotent(), verify.SelfHealing(password)); err != nil {
		return err
	}
	if err := m.TryUpdate(ctx, operator.WithSize(1), operator.WithOptions(map[string]string{"threads": "8"})); err != nil {
		return err
	}
	return inTurn(verify.PathIndependent(password), verify.LeavesNothing(), verify.StaleSafe(password), verify.CrashSafe(password))
}

func main() {
	project := flag.String("project", "suites/operator", "the operator's `directory`")
	ships := flag.Bool("process", false, "run the operator as a process, from its install manifest")
	soundRuns := flag.Int("sound", 1, "how many `times` the sound operator must pass")
	only := flag.String("bugs", strings.Join(controller.Bugs(), ","), "the `bugs` to plant, separated by commas")
	full := flag.Bool("v", false, "print each report in full")
	flag.Parse()

	ctx := context.Background()
	runner := inProcess
	if *ships {
		runner = asProcess
	}
	s := runner(*project)
	ok := s.sound(ctx, *soundRuns)
	bugs := strings.FieldsFunc(*only, func(r rune) bool { return r == ',' })
	caught := 0
	for _, bug := range bugs {
		if s.catches(ctx, bug, *full) {
			caught++
		}
	}
	if err := s.env.Stop(ctx); err != nil {
		fmt.Println(err)
		ok = false
	}
	fmt.Printf("caught %d of %d\n", caught, len(bugs))
	if !ok || caught < len(bugs) {
		os.Exit(1)
	}
}

func (s sample) sound(ctx context.Context, runs int) bool {
	for run := 1; run <= runs; run++ {
		if err := s.examine(ctx, ""); err != nil {
			fmt.Printf("FALSE ALARM in run %d of the sound operator\n%s\n", run, indent(err.Error()))
			return false
		}
		fmt.Printf("the sound operator passes run %d of %d\n", run, runs)
	}
	return true
}

func (s sample) catches(ctx context.Context, bug string, full bool) bool {
	err := s.examine(ctx, bug)
	switch {
	case err == nil:
		fmt.Printf("MISSED %s\n", bug)
		return false
	case causes[bug] == "" || !regexp.MustCompile("(?s)"+causes[bug]).MatchString(err.Error()):
		fmt.Printf("MISLEADING %s: the report does not match %s\n%s\n", bug, causes[bug], indent(err.Error()))
		return false
	}
	report := err.Error()
	if !full {
		report, _, _ = strings.Cut(report, "\n\n")
	}
	fmt.Printf("%s:\n%s\n", bug, indent(report))
	return true
}

func indent(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") }
