package cases

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/cases/deadline"
	"github.com/seatrial/seatrial/internal/settings"
)

// Replay returns the shell line that runs a quoted command with SEATRIAL_REPLAY and the settings that matter.
func Replay(replay, command string) string {
	s, _ := settings.Parse(os.Environ()) // the Env has reported that error
	var more []variable
	for _, name := range slices.Sorted(maps.Keys(s.Axes)) { // without them, a matrix may not have the test's case
		more = append(more, variable{"SEATRIAL_AXIS_" + name, strings.Join(s.Axes[name], ",")})
	}
	return shellLine(s, append(more, variable{"SEATRIAL_REPLAY", replay}), command)
}

// Alone returns the quoted command that runs one test or Ginkgo spec, from any directory of the module. Call it while that runs.
func Alone(test interface{ Name() string }) string {
	filter := []string{"-run", RunPattern(test.Name())}
	if suite := suitePattern(); suite != "" && !deadline.Plain(test) {
		// Ginkgo puts the suite's description before the text, so another spec's text may end the same. The place tells them apart.
		filter = []string{"-run", suite, "-ginkgo.focus= " + literal(test.Name()) + "$", "-ginkgo.fail-on-empty"}
		if file, line := deadline.PlaceOfSpec(test); file != "" {
			filter = append(filter, fmt.Sprintf("-ginkgo.focus-file=%s:%d", literal(file), line))
		}
	}
	if short := flag.Lookup("test.short"); short != nil && short.Value.String() == "true" {
		filter = append([]string{"-short"}, filter...)
	}
	return goTest(filter)
}

var unprintable = regexp.MustCompile(`[^\pL\pM\pN\pP\pS ]`)

// literal returns a regular expression of printable characters that matches the text.
func literal(text string) string {
	return unprintable.ReplaceAllStringFunc(regexp.QuoteMeta(text), func(c string) string { return fmt.Sprintf(`\x{%x}`, []rune(c)[0]) })
}

// CallerPattern returns the value of -run for the test on whose stack it is called, as when Ginkgo builds its tree.
func CallerPattern() string {
	callers := make([]uintptr, 1024)
	return testPattern(functionsOf(callers[:runtime.Callers(0, callers)]))
}

// suitePattern returns the value of -run for the test that is in Ginkgo's RunSpecs, or "" if none is. A spec runs on another stack.
func suitePattern() string {
	var stacks []runtime.StackRecord
	n, complete := runtime.GoroutineProfile(nil)
	for !complete {
		stacks = make([]runtime.StackRecord, 2*n)
		n, complete = runtime.GoroutineProfile(stacks)
	}
	for _, stack := range stacks[:n] {
		if functions := functionsOf(stack.Stack()); slices.Contains(functions, "github.com/onsi/ginkgo/v2.RunSpecs") {
			return testPattern(functions)
		}
	}
	return ""
}

func functionsOf(callers []uintptr) (names []string) {
	frames := runtime.CallersFrames(callers)
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		names = append(names, frame.Function)
	}
	return names
}

var testFunction = regexp.MustCompile(`\.(Test[^./]*)[^/]*$`)

// testPattern matches the outermost test among the functions of a stack, or else every test.
func testPattern(functions []string) string {
	for _, function := range slices.Backward(functions) {
		if match := testFunction.FindStringSubmatch(function); match != nil {
			return RunPattern(match[1])
		}
	}
	return "."
}
