package nightly

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/results"
)

// event is one line of go test -json. "go doc test2json" and "go help buildjson" describe it.
type event struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
	Elapsed                       float64
}

// source is a test, or with an empty test the rest of a package. With an empty package, it is the go command.
type source struct{ pkg, test string }

// printed is what is kept of a source that has not passed.
type printed struct {
	excerpt
	failed bool
	ginkgo bool // it runs a Ginkgo suite
	// unlogged waits for more lines, since a secret such as a private key shows only in several.
	// Nothing reaches the log or the excerpt before its secrets are hidden.
	unlogged strings.Builder
	quiet    bool // it has printed nothing since the last tick
}

// logChunk is how much output of one source is held back from the log.
const logChunk = 32 << 10

// transcript follows one run of go test.
type transcript struct {
	log      io.Writer
	logErr   error
	progress func(pkg, action string, seconds float64)

	sources map[source]*printed
	// unbuilt has the source of the compiler's output for each package that could not be built.
	unbuilt map[string]source
}

func newTranscript(log io.Writer, progress func(pkg, action string, seconds float64)) *transcript {
	return &transcript{log: log, progress: progress, sources: map[source]*printed{}, unbuilt: map[string]source{}}
}

// take handles one line of go test's standard output or error.
func (t *transcript) take(line string) {
	var e event
	if json.Unmarshal([]byte(line), &e) != nil || e.Action == "" {
		e = event{Action: "output", Output: line}
	}
	from := source{e.Package, e.Test}
	if e.ImportPath != "" {
		from = buildOf(e.ImportPath)
	}
	p := t.of(from)
	switch e.Action {
	case "output", "build-output":
		p.quiet = false
		p.ginkgo = p.ginkgo || strings.HasPrefix(e.Output, "Running Suite: ")
		p.unlogged.WriteString(e.Output)
		if p.unlogged.Len() > logChunk && (strings.TrimSpace(e.Output) == "" || p.unlogged.Len() > 32*logChunk) {
			t.flush(p)
		}
	case "build-fail":
		t.flush(p)
	case "pass", "skip", "fail":
		if e.Test == "" {
			t.flushWhere(func(s source) bool { return s.pkg == e.Package && s.test != "" })
			t.progress(e.Package, e.Action, e.Elapsed)
		}
		t.flush(p)
		if p.failed = p.failed || e.Action == "fail"; !p.failed {
			delete(t.sources, from)
		}
		if e.FailedBuild != "" {
			t.unbuilt[e.Package] = buildOf(e.FailedBuild)
		}
	}
}

func buildOf(importPath string) source { return source{test: importPath} }

func (t *transcript) of(s source) *printed {
	if t.sources[s] == nil {
		t.sources[s] = &printed{}
	}
	return t.sources[s]
}

func (t *transcript) flush(p *printed) {
	text := results.Scrub(p.unlogged.String())
	p.add(text)
	_, err := io.WriteString(t.log, text)
	t.logErr = cmp.Or(t.logErr, err)
	p.unlogged.Reset()
}

func (t *transcript) flushWhere(chosen func(source) bool) {
	for _, s := range t.where(chosen) {
		t.flush(t.sources[s])
	}
}

// tick logs the lines of the sources that have fallen quiet, so that the log shows where a test hangs.
func (t *transcript) tick() {
	for _, p := range t.sources {
		if p.quiet && strings.HasSuffix(p.unlogged.String(), "\n") {
			t.flush(p)
		}
		p.quiet = true
	}
}

// end writes the rest of the log, and completes the excerpts.
func (t *transcript) end() error {
	t.flushWhere(func(source) bool { return true })
	return t.logErr
}

func (t *transcript) where(chosen func(source) bool) []source {
	all := slices.DeleteFunc(slices.Collect(maps.Keys(t.sources)), func(s source) bool { return !chosen(s) })
	slices.SortFunc(all, func(a, b source) int { return cmp.Or(cmp.Compare(a.pkg, b.pkg), cmp.Compare(a.test, b.test)) })
	return all
}
