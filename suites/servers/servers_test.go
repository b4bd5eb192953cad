package servers_test

import (
	"errors"
	"flag"
	"fmt"
	"testing"
)

var (
	seed     = flag.Uint64("seed", 1, "the seed of the edits")
	edits    = flag.Int("edits", 1000, "how many edits each server judges")
	first    = flag.Int("first", 0, "the number of the first edit")
	failures = flag.Int("failures", 3, "how many disagreements end a server's test")
)

var servers = []struct {
	name string
	open func(*testing.T) server
}{
	{"mariadb", openMariaDB},
	{"postgresql", openPostgreSQL},
	{"redis", openRedis},
	{"sentinel", openSentinel},
	{"php", openPHP},
}

func TestSeatrialAgreesWithTheServer(t *testing.T) {
	for _, s := range servers {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			server := s.open(t)
			found, count := run(t, server, plan{seed: *seed, first: *first, edits: *edits, findings: *failures})
			for _, f := range found {
				repeat := fmt.Sprintf("make test-servers TEST='-run Agrees/%s -seed %d -first %d -edits 1'", s.name, *seed, f.index)
				t.Errorf("edit %d of seed %d: %s\nto repeat: %s", f.index, *seed, f, repeat)
			}
			t.Logf("%s\nseed %d: %s", server.version, *seed, count)
		})
	}
}

// A finding is a disagreement with the smallest edit that shows it.
type finding struct {
	cause  *disagreement
	index  int
	edit   edit
	result string
}

func (f finding) String() string {
	return fmt.Sprintf("%v\n%s\nresult: %q", f.cause, f.edit, f.result)
}

// A tally counts the edits of a run.
type tally struct {
	agreed, changed, void int
	bySort                map[string]int
}

func (c tally) String() string {
	return fmt.Sprintf("agreed on %d edits (%d patches, %d additions, %d updates, %d removals), of which %d changed a value on the server; %d more were void",
		c.agreed, c.bySort["patch"], c.bySort["add"], c.bySort["update"], c.bySort["removal"], c.changed, c.void)
}

// A plan says which edits to judge. A run ends when it has judged that many edits or has that many findings.
type plan struct {
	seed                   uint64
	first, edits, findings int
}

func run(t *testing.T, s server, p plan) ([]finding, tally) {
	t.Helper()
	j, err := newJudge(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	// Otherwise a stock file that the server refuses would only make its edits void.
	for _, stock := range s.stock {
		if _, err := s.readPart(t.Context(), stock); err != nil {
			t.Fatalf("reading a stock file: %v", err)
		}
	}
	var found []finding
	count := tally{bySort: map[string]int{}}
	for i := p.first; count.agreed+len(found) < p.edits && len(found) < p.findings; i++ {
		e := newEdit(s, p.seed, i)
		changed, err := j.judge(t.Context(), e)
		var d *disagreement
		switch {
		case errors.As(err, &d):
			e, d = j.shrink(t.Context(), e, d)
			result, _ := e.render(s.constraint) // an error is in the disagreement
			found = append(found, finding{d, i, e, result})
		case errors.Is(err, errVoid):
			if count.void++; count.void > 50+count.agreed {
				t.Fatalf("most edits are void, such as edit %d of seed %d: %v", i, p.seed, err)
			}
		case err != nil:
			t.Fatalf("edit %d of seed %d: %v", i, p.seed, err)
		default:
			count.agreed++
			count.bySort[e.sort()]++
			if changed {
				count.changed++
			}
		}
	}
	return found, count
}
