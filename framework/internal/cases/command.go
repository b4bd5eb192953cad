package cases

import (
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/internal/settings"
)

type variable struct{ name, value string }

// shellLine puts before a quoted command the settings that decide how a trial runs, and then more variables.
func shellLine(s settings.Settings, more []variable, command string) string {
	var words []string
	set := func(name, value string) {
		if value != "" {
			words = append(words, name+"="+quote(value))
		}
	}
	set("SEATRIAL_BACKEND", s.Backend)
	set("SEATRIAL_K8S_VERSION", s.K8sVersion)
	set("SEATRIAL_KIND_IMAGE", s.KindImage)
	set("SEATRIAL_KUBECONFIG", s.Kubeconfig)
	set("SEATRIAL_CONTEXT", s.Context)
	if s.NoSandbox {
		set("SEATRIAL_SANDBOX", "false")
	}
	if s.Timeout > 0 {
		set("SEATRIAL_TIMEOUT", s.Timeout.String())
	}
	if s.Shard.Count > 0 {
		words = append(words, "SEATRIAL_SHARD=") // in case the shell exports it
	}
	for _, v := range more {
		set(v.name, v.value)
	}
	return strings.Join(append(words, command), " ")
}

// goTest returns the quoted command that runs those tests of this binary that the filter leaves.
func goTest(filter []string) string {
	pkg, flags := testBinary()
	words := slices.Concat([]string{"go", "test", pkg, "-count=1"}, flags, filter)
	for i, word := range words {
		words[i] = quote(word)
	}
	return strings.Join(words, " ")
}

// quote makes one word for the shell. Ginkgo would print {{red}} as a colour, so each brace is followed by
// two quotes. A brace is always within single quotes, where those change nothing.
func quote(word string) string { return strings.ReplaceAll(shellescape.Quote(word), "{", "{''") }

// testBinary returns the package under test, and the flags of go test that built it this way.
var testBinary = sync.OnceValues(func() (pkg string, flags []string) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ".", nil
	}
	for _, setting := range info.Settings {
		if setting.Key == "-tags" || setting.Key == "-race" {
			flags = append(flags, setting.Key+"="+setting.Value)
		}
	}
	pkg = strings.TrimSuffix(info.Path, ".test")
	if pkg == "" || pkg == "command-line-arguments" {
		pkg = "."
	}
	return pkg, flags
})

// RunPattern returns the value of -run that matches one test or subtest exactly.
func RunPattern(test string) string {
	levels := strings.Split(test, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return strings.Join(levels, "/")
}
