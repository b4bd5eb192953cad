// Command bench measures seatrial against the usual alternatives. docs/benchmarks.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/seatrial/seatrial/internal/suggest"
)

// benchmark yields the ratio of its name, and figures on the way.
type benchmark struct {
	name  string
	limit float64 // 0 for one that has figures only
	run   func(*bench, context.Context) (ratio float64, err error)
}

var benchmarks = []benchmark{
	{"trial/floor", 1.25, (*bench).trialFloor},
	{"suite/kubebuilder", 0.33, (*bench).suite},
	{"sweep/first-release", 0.33, (*bench).sweep},
	{"process/inprocess", 3, (*bench).asProcess},
	{"cold/envtest", 1.0, (*bench).cold},
	{"warm/envtest", 0.1, (*bench).warm},
	{"soak-last/first", 1.2, (*bench).soak},
	{"check-10x", 12, (*bench).check},
	{"scale-10x", 12, (*bench).scaling},
	{"peers", 0, (*bench).peers},
}

// bench holds the flags.
type bench struct {
	rounds   int
	scale    float64
	seatrial string
	operator string
	checkout string
}

// sized scales an amount of work.
func (b *bench) sized(n int) int { return max(1, int(float64(n)*b.scale)) }

func main() {
	klog.SetLogger(logr.Discard()) // importing e2e-framework sends controller-runtime's log there
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	var b bench
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	only := flags.String("only", "", "run only these `names`, separated by commas: "+strings.Join(names(), ", "))
	flags.IntVar(&b.rounds, "rounds", 5, "how often each side is measured; the median counts")
	flags.Float64Var(&b.scale, "scale", 1, "multiplies the numbers of specs, trials and machines; limits hold for 1 only")
	flags.StringVar(&b.seatrial, "seatrial", "seatrial", "the seatrial `command`")
	flags.StringVar(&b.operator, "operator", "bench/store/manager", "the `directory` of the operator's main package and install.yaml")
	flags.StringVar(&b.checkout, "checkout", ".", "the `directory` of seatrial's git clone")
	child := flags.String("child", "", "run one side in this process (for the benchmark's own use)")
	if err := flags.Parse(os.Args[1:]); err != nil {
		return err
	}
	if *child == commandChild {
		return b.serveCommand(ctx, flags.Args())
	}
	if b.rounds < 1 || !(b.scale > 0) || flags.NArg() > 0 {
		return errors.New("want -rounds and -scale above 0, and no arguments")
	}
	if *child != "" {
		return b.serve(ctx, *child)
	}
	chosen, err := choose(*only)
	if err != nil {
		return err
	}
	if os.Getenv("SEATRIAL_ASSETS") == "" {
		return errors.New("set SEATRIAL_ASSETS, so that all sides run the same binaries; make bench does")
	}
	// Only the warm benchmark attaches, and a sweep plays all its runs, whatever the caller's environment says.
	if err := errors.Join(os.Unsetenv("SEATRIAL_WARM"), os.Unsetenv("SEATRIAL_BACKEND"), os.Unsetenv("SEATRIAL_SHARD"), os.Unsetenv("SEATRIAL_REPLAY")); err != nil {
		return err
	}
	var over []string
	for _, benchmark := range chosen {
		ratio, err := benchmark.run(&b, ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", benchmark.name, err)
		}
		if benchmark.limit == 0 {
			continue
		}
		fmt.Printf("ratio %s %.3f\n", benchmark.name, ratio)
		if b.scale == 1 && ratio > benchmark.limit {
			over = append(over, fmt.Sprintf("%s (limit %g)", benchmark.name, benchmark.limit))
		}
	}
	if len(over) > 0 {
		fmt.Fprintln(os.Stderr, "bench: over the limit:", strings.Join(over, ", "))
	}
	return nil
}

func names() []string {
	var names []string
	for _, benchmark := range benchmarks {
		names = append(names, benchmark.name)
	}
	return names
}

func choose(only string) ([]benchmark, error) {
	if only == "" {
		return benchmarks, nil
	}
	var chosen []benchmark
	for name := range strings.SplitSeq(only, ",") {
		name = strings.TrimSpace(name)
		i := slices.Index(names(), name)
		if i < 0 {
			return nil, fmt.Errorf("no benchmark %q among %s%s", name, strings.Join(names(), ", "), suggest.Hint(name, names()))
		}
		chosen = append(chosen, benchmarks[i])
	}
	return chosen, nil
}
