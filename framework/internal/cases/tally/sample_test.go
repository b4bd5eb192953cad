package tally_test

import (
	"context"
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/engine/setup"
	"github.com/seatrial/seatrial/framework/suite"
)

// This file is the sample suite that TestARunThatTestedNothingFails runs, as a child process of the same binary.
// It has trials that are skipped and trials that run, under both runners.

const sampleVariable = "TALLY_TEST_SAMPLE"

func onlyAsSample(t *testing.T) {
	if os.Getenv(sampleVariable) == "" {
		t.Skip("runs only as a child of another test")
	}
}

// bare is a backend that starts nothing: a trial that applies nothing makes no request.
type bare struct{ backend.Started }

func (bare) Name() string                                                      { return "bare" }
func (b bare) Start(context.Context, backend.Options) (backend.Started, error) { return b, nil }
func (bare) Lacks(backend.Feature) string                                      { return "this backend is bare" }
func (bare) Stop(context.Context) error                                        { return nil }

func withBare(e *setup.Env) error {
	e.Backends = append(e.Backends, bare{})
	return nil
}

var env, other = framework.NewEnv(withBare), framework.NewEnv(withBare)

func TestMain(m *testing.M) {
	if os.Getenv("SAMPLE_MAIN") != "" {
		os.Exit(env.Main(m))
	}
	m.Run()
}

func TestLacking(t *testing.T) {
	onlyAsSample(t)
	env.Trial(t, framework.Needs(framework.Pods))
}

func TestWrapped(t *testing.T) {
	onlyAsSample(t)
	t.Run("sub", func(t *testing.T) {
		t.Parallel()
		env.Trial(struct{ testing.TB }{t}, framework.Needs(framework.Pods))
	})
}

func TestGivingUp(t *testing.T) {
	onlyAsSample(t)
	env.Trial(t)
	t.Skip("not today")
}

func TestRunning(t *testing.T) {
	onlyAsSample(t)
	t.Parallel()
	other.Trial(t)
}

func TestSpecs(t *testing.T) {
	onlyAsSample(t)
	RunSpecs(t, "sample")
}

var _ = BeforeSuite(func(ctx context.Context) { suite.Start(ctx, env) })

var _ = Describe("lacking", func() {
	for _, name := range []string{"a", "b", "c"} {
		It(name, func() { env.Trial(GinkgoTB(), framework.Needs(framework.Pods)) })
	}
})

// A serial spec is the last of the first process, so any other process has had only skips.
var _ = It("running", Serial, func() { env.Trial(GinkgoTB()) })
