package golden

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"
)

// update writes the file, unless it already says the same: then it keeps its comments and its layout.
func (m matcher) update(actual any) error {
	in, err := read(actual)
	if err != nil {
		return err
	}
	got, err := in.snapshot(file{}, m.status)
	if err != nil {
		return err
	}
	stored, unreadable := load(m.path)
	if err := m.checkIgnored(in, slices.Concat(stored.objects, got)); err != nil {
		return err
	}
	want, digested := in.secrets.digestStored(stored.objects, got), in.secrets.digest(got)
	if unreadable == nil && !stored.loose && slices.EqualFunc(stored.objects, want, showsNoMore) && len(m.compare(want, digested)) == 0 {
		return nil
	}
	text, err := encode(digested)
	if err != nil {
		return err
	}
	path, err := filepath.Abs(m.path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(path, text, 0o644); err != nil {
		return err
	}
	announce("seatrial: wrote the golden file " + path)
	return nil
}

// announce prints a line on standard error. Without -v, go test hides that for a package that passes,
// as does ginkgo -p, so then the line goes to the terminal too, if there is one.
func announce(line string) {
	fmt.Fprintln(os.Stderr, line)
	if info, err := os.Stderr.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 || !testing.Testing() || verbose() {
		return
	}
	if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
		defer terminal.Close()
		fmt.Fprintln(terminal, line)
	}
}

func verbose() bool {
	v := flag.Lookup("test.v")
	return v != nil && v.Value.String() != "false"
}

var (
	// These callers do not need the matcher to match: they negate it, or offer it several values, or have others to try.
	undecided = regexp.MustCompile(`\.(ShouldNot|NotTo|ToNot)\b|/gomega/matchers\.\(\*(Not|Or|ConsistOf|ContainElements?)Matcher\)`)
	// These begin a positive assertion, so what called them does not count.
	asserting = regexp.MustCompile(`(/gomega/internal|/seatrial/framework)\..*\.(To|Should)$`)
)

// mustMatch reports whether the assertion that is under way needs this matcher to match. Only then is the value
// what the file should hold. Gomega does not tell a matcher that it is negated, so this looks at the callers.
func mustMatch() bool {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for {
		frame, more := frames.Next()
		if undecided.MatchString(frame.Function) {
			return false
		}
		if !more || asserting.MatchString(frame.Function) {
			return true
		}
	}
}
