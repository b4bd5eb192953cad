package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/cases/tally"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// CrashSafe plays the subject's life, deletion included, three times for every write of a clean run: with that write
// refused, with its reply lost, and with the reconciler restarted right after it. The state after each step, and how
// often each object was created and deleted, must equal the clean run's. A failure says how to replay that one run.
func CrashSafe(opts ...Option) framework.Check {
	return check("CrashSafe", opts, crashes.run)
}

// StaleSafe is like [CrashSafe], but at each write it holds the reconciler's cache of that kind
// behind the write, and reconciles once more before the cache catches up.
func StaleSafe(opts ...Option) framework.Check {
	return check("StaleSafe", opts, lags.run)
}

// sweep tries each of its effects on each write.
type sweep []traffic.Effect

var (
	crashes = sweep{traffic.ServerError, traffic.LostReply, traffic.Restart}
	lags    = sweep{traffic.StaleCache}
)

func (effects sweep) run(ctx context.Context, s checks.Subject, o options) error {
	replay := s.Test().Replay()
	if effect, _, _ := strings.Cut(replay, ":"); replay != "" && !slices.Contains(effects, effectNamed(effect)) {
		if !slices.Contains(slices.Concat(crashes, lags), effectNamed(effect)) {
			return fmt.Errorf("SEATRIAL_REPLAY=%s: take the value from a failure of CrashSafe or StaleSafe", replay)
		}
		s.Test().Logf("a sweep is left out, as SEATRIAL_REPLAY asks for the other")
		return nil
	}
	for _, effect := range effects {
		if err := s.Operator().Supports(effect); err != nil {
			return err
		}
	}
	if replay != "" {
		tally.Record(tally.Counts{Replayed: 1})
	}
	if _, err := converge(ctx, s); err != nil {
		return err
	}
	if err := o.findFixed(ctx, s); err != nil {
		return err
	}
	clean, err := cleanRun(ctx, s, o)
	if err != nil {
		return err
	}
	strikes := effects.strikes(clean.writes)
	if replay != "" {
		if strikes = slices.DeleteFunc(strikes, func(k strike) bool { return k.id() != replay }); len(strikes) == 0 {
			return fmt.Errorf("SEATRIAL_REPLAY=%s names no write of this subject's clean run; run only the test that printed it", replay)
		}
	}

	// After a failure no further run starts, and the earliest write that failed is reported.
	errs := make([]error, len(strikes))
	var struck atomic.Int32
	var failed atomic.Bool
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, k := range strikes {
		group.Go(func() error {
			if failed.Load() {
				return nil
			}
			hit, err := k.try(ctx, s, clean, o)
			if hit {
				struck.Add(1)
			}
			if err != nil {
				failed.Store(true)
				errs[i] = err // a run that was cut short from outside shows nothing about the operator
			}
			if err != nil && ctx.Err() == nil {
				errs[i] = flaw{err, &checks.Disturbance{Effect: k.effect, Write: k.write, Number: k.number, Of: len(clean.writes), ID: k.id()}}
			}
			return nil
		})
	}
	if err := cmp.Or(group.Wait(), cmp.Or(errs...)); err != nil {
		return err
	}
	if struck.Load() == 0 {
		return errors.New("no write of the clean run came again, so nothing was disturbed")
	}
	if missed := len(strikes) - int(struck.Load()); missed > 0 {
		s.Test().Logf("%d of %d runs were not disturbed: their write depends on timing, and did not come again", missed, len(strikes))
	}
	return nil
}

func effectNamed(name string) traffic.Effect {
	return traffic.Effect(strings.ReplaceAll(name, "-", " "))
}

// strike is one effect on one write. The write is known by what it does and how many like it came
// before, not by its number: how many status updates a rollout takes differs from run to run.
type strike struct {
	effect traffic.Effect
	write  traffic.Write
	number int
	nth    int
}

func writeKey(w traffic.Write) string {
	return strings.TrimSuffix(strings.Join([]string{w.Verb, w.Kind.Kind, stableName(w), w.Subresource}, ":"), ":")
}

func (k strike) id() string {
	return fmt.Sprintf("%s:%s:%d", strings.ReplaceAll(string(k.effect), " ", "-"), writeKey(k.write), k.nth)
}

func (effects sweep) strikes(writes []traffic.Write) []strike {
	var strikes []strike
	seen := map[string]int{}
	for i, w := range writes {
		seen[writeKey(w)]++
		for _, effect := range effects {
			strikes = append(strikes, strike{effect: effect, write: w, number: i + 1, nth: seen[writeKey(w)]})
		}
	}
	return strikes
}

func (k strike) try(ctx context.Context, s checks.Subject, clean outcome, o options) (struck bool, err error) {
	seen := 0
	sabotage := traffic.Sabotage{Effect: k.effect, At: func(w traffic.Write) bool {
		if k.resembles(w) {
			seen++
		}
		return seen == k.nth
	}}
	err = s.Fork(ctx, sabotage, func(f checks.Fork) error {
		defer func() { struck = f.Struck() }()
		return clean.repeat(ctx, f, life(s), o, "the clean run")
	})
	return struck, err
}

// resembles judges a write that is yet to be sent, of whose object only the name is known.
func (k strike) resembles(w traffic.Write) bool {
	if generated := k.write.Object; generated != nil && generated.GetGenerateName() != "" && strings.HasPrefix(w.Name, generated.GetGenerateName()) {
		w.Name = stableName(k.write)
	}
	return writeKey(w) == writeKey(k.write)
}

// outcome is what a run came to.
type outcome struct {
	states []objects
	writes []traffic.Write // those that succeeded
}

// cleanRun plays the subject's life twice, to tell a difference that is there anyway from one that a fault made.
func cleanRun(ctx context.Context, s checks.Subject, o options) (clean outcome, err error) {
	err = s.Fork(ctx, traffic.Sabotage{}, func(f checks.Fork) error {
		writes, err := playLife(ctx, f, life(s), func(int) func(objects) bool { return nil }, func(_ int, state objects, err error) error {
			clean.states = append(clean.states, state)
			return err
		})
		if err != nil {
			return err
		}
		clean.writes = slices.DeleteFunc(writes, func(w traffic.Write) bool { return !w.Succeeded() })
		if !wrote(clean.writes, o) {
			return errNoWrites
		}
		return nil
	})
	if err == nil {
		err = s.Fork(ctx, traffic.Sabotage{}, func(f checks.Fork) error {
			return clean.repeat(ctx, f, life(s), o, "another clean run; if they rightly differ, say so with verify.Ignoring")
		})
	}
	if err != nil {
		return clean, fmt.Errorf("with nothing disturbed: %w", err)
	}
	return clean, nil
}

// repeat plays the steps in a side trial, and compares each state and then the counts with the outcome's.
func (want outcome) repeat(ctx context.Context, f checks.Fork, steps []int, o options, other string) error {
	same := func(i int) func(objects) bool {
		return func(state objects) bool { return len(differences(want.states[i], state, o)) == 0 }
	}
	writes, err := playLife(ctx, f, steps, same, func(i int, state objects, err error) error {
		if err != nil {
			return fmt.Errorf("in %s: %w", stepName(steps[i]), err)
		}
		if found := differences(want.states[i], state, o); len(found) > 0 {
			return finding(f.Subject(), stepName(steps[i]), "ends differently from "+other, found)
		}
		return nil
	})
	if err != nil {
		return err
	}
	o.saw(written(f.Writes()))
	wantCounts, gotCounts := counts(want.writes, o), counts(writes, o)
	all := maps.Clone(wantCounts)
	maps.Copy(all, gotCounts)
	var found []diff.Mismatch
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if wantCounts[key] != gotCounts[key] {
			found = append(found, diff.Mismatch{Path: key, Want: strconv.Itoa(wantCounts[key]), Got: strconv.Itoa(gotCounts[key])})
		}
	}
	if len(found) > 0 {
		return finding(f.Subject(), "the reconciler", "creates or deletes more or less often than in "+other, found)
	}
	return nil
}

// counts says how often each object was created and deleted. Deleting one that is already going counts once.
func counts(writes []traffic.Write, o options) map[string]int {
	found := map[string]int{}
	names := map[object.Ref]string{} // the answer to a delete does not show that the name was generated
	deleted := map[types.UID]bool{}
	for _, w := range writes {
		if w.Created() {
			names[w.Ref] = stableName(w)
		}
		name := cmp.Or(names[w.Ref], stableName(w))
		switch {
		case !w.Succeeded() || o.ignoresIn(w.Kind.Kind, name, ""):
		case w.Created():
			found[fmt.Sprintf("creates of %s %q", w.Kind.Kind, name)]++
		case w.Verb == "delete" && (w.Object == nil || !deleted[w.Object.GetUID()]):
			found[fmt.Sprintf("deletes of %s %q", w.Kind.Kind, name)]++
			if w.Object != nil {
				deleted[w.Object.GetUID()] = true
			}
		}
	}
	return found
}
