// Command planted runs verify.All, with no option, on the planted set: sound operators, which must
// get no finding, and bugs, each of which must get one that names its cause. docs/planted.md describes the set.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/seatrial/seatrial/framework/verify"
)

var (
	suites    = flag.String("suites", "suites", "the `directory` that holds the suites")
	ships     = flag.Bool("process", false, "run each operator as a process, from its install manifest")
	words     = flag.String("cases", "all", "the `cases`, separated by commas: all, sound, bugs, an operator, a bug, or OPERATOR/sound")
	part      = flag.String("part", "1/1", "run only this `part` of those cases, such as 2/4")
	soundRuns = flag.Int("sound", 1, "how many `times` in a row each sound operator must pass")
	quick     = flag.Bool("quick", false, "give a bug only to the checks that its cause names, and not to all")
	list      = flag.Bool("list", false, "print the cases, and run nothing")
	verbose   = flag.Bool("v", false, "print the findings of the bugs that were caught too")
)

func main() {
	flag.Parse()
	cases, err := choose(*words, *part)
	if flag.NArg() > 0 || *soundRuns < 1 {
		err = errors.New("planted takes only flags, and -sound must be 1 or more")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	if *list {
		for _, c := range cases {
			fmt.Println(c)
		}
		return
	}
	if err := run(cases); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(cases []testCase) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	r := newRunner(*suites, *ships)
	count, start := map[verdict]int{}, time.Now()
	var failed error
	for _, c := range cases {
		if ctx.Err() != nil {
			break
		}
		v := try(ctx, r, c)
		for run := 2; v == passed && run <= *soundRuns; run++ {
			v = try(ctx, r, c)
		}
		if count[v]++; !v.good() {
			failed = errors.Join(failed, fmt.Errorf("%s: %s", v, c))
		}
	}
	fmt.Printf("\nOf %d cases, %d sound ones passed, %d bugs were caught and %d cases were skipped, in %s.\n",
		len(cases), count[passed], count[caught], count[skipped], time.Since(start).Round(time.Second))
	return errors.Join(failed, ctx.Err(), r.stop(context.WithoutCancel(ctx)))
}

// try runs a case once, and prints how that went.
func try(ctx context.Context, r runner, c testCase) verdict {
	start := time.Now()
	check := verify.All()
	if names := strings.Fields(causes[c.bug].checks); *quick && len(names) > 0 {
		check = verify.All(verify.Only(names...))
	}
	result := verify.ResultOf(r.examine(ctx, c, check))
	v := judge(c, result, r.ships && histories[c.operator].pods != nil)
	fmt.Printf("%-11s  %-40s %6.1f s  findings: %d\n", v, c, time.Since(start).Seconds(), len(result.Findings))
	if v == misleading {
		printIndented(fmt.Sprintf("Wanted a finding like %+v", causes[c.bug]))
	}
	if v != caught || *verbose {
		for _, f := range result.Findings {
			printIndented(fmt.Sprintf("[%s; write: %s; also: %v]\n%s", f.ID, f.Write, f.Also, f.Message))
		}
	}
	if err := errors.Join(result.Skipped, result.Err); err != nil {
		printIndented(err.Error())
	}
	return v
}

func printIndented(text string) { fmt.Printf("    %s\n\n", strings.ReplaceAll(text, "\n", "\n    ")) }
