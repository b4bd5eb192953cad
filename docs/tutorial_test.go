package docs_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/internal/testcache"
)

// TestTheTutorialWorksAsWritten does what a reader does, block by block, in an empty directory.
// It runs every sh block. The comment before a block says what else to do:
//
//	<!-- file NAME -->  save the block as that file
//	<!-- edit NAME -->  apply the block, a diff, to that file
//	<!-- fails -->      run the block, and expect it to fail
//	<!-- output -->     find the block in the output of the last command
func TestTheTutorialWorksAsWritten(t *testing.T) {
	shareOneControlPlane(t)
	r := newReader(t)
	for _, b := range blocks(read(t, "tutorial.md")) {
		if err := r.follow(b); err != nil {
			t.Errorf("tutorial.md:%d: %v", b.line, err)
			if b.verb != "output" {
				return // the later steps build on this one
			}
		}
	}
	if r.output == "" {
		t.Error("the tutorial ran no command")
	}
}

// shareOneControlPlane lets the tutorial's test runs use one warm control plane instead of starting one each.
// Its record is in a cache of its own, so that stopping it stops no other. The binaries are the usual ones.
func shareOneControlPlane(t *testing.T) {
	t.Helper()
	userCache, _ := os.UserCacheDir() // needed only without SEATRIAL_CACHE
	binaries, err := filepath.Abs(filepath.Join(cmp.Or(os.Getenv("SEATRIAL_CACHE"), filepath.Join(userCache, "seatrial")), "k8s"))
	cache := t.TempDir()
	if err := errors.Join(err, os.MkdirAll(binaries, 0o755), os.Symlink(binaries, filepath.Join(cache, "k8s"))); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SEATRIAL_CACHE", cache)
	t.Setenv("SEATRIAL_WARM", "true")
	t.Cleanup(func() {
		if _, err := envtest.Down(context.WithoutCancel(t.Context())); err != nil {
			t.Error(err)
		}
	})
}

// A reader follows the tutorial in a directory of its own.
type reader struct {
	t      *testing.T
	dir    string
	env    []string
	output string // of the last command
}

func newReader(t *testing.T) *reader {
	t.Helper()
	clone, err := filepath.Abs("..")
	r := &reader{t: t, dir: t.TempDir()}
	r.env = append(slices.DeleteFunc(os.Environ(), changesWhatRuns), "CLONE="+clone, "GOWORK=off")
	// With the clone's checksums, go mod tidy has no need to ask the checksum database.
	sums := os.WriteFile(filepath.Join(r.dir, "go.sum"), []byte(read(t, "../go.sum")), 0o600)
	// The cache of go test cannot see the code that the commands compile.
	if err := errors.Join(err, sums, testcache.Disable()); err != nil {
		t.Fatal(err)
	}
	return r
}

// changesWhatRuns is true of seatrial's variables, except those that only say where the control plane
// comes from and how slow the machine is.
func changesWhatRuns(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	name, ours := strings.CutPrefix(name, "SEATRIAL_")
	return ours && !slices.Contains([]string{"ASSETS", "CACHE", "WARM", "TIMEOUT"}, name)
}

func (r *reader) follow(b block) error {
	path := filepath.Join(r.dir, b.argument)
	switch {
	case b.verb == "file":
		return os.WriteFile(path, []byte(b.text), 0o600)
	case b.verb == "edit":
		edited, err := applyDiff(read(r.t, path), b.text)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(edited), 0o600)
	case b.verb == "output":
		if !shows(r.output, b.text) {
			return fmt.Errorf("the page shows:\n%s\nbut the command printed:\n%s", b.text, r.output)
		}
		return nil
	case b.language == "sh" && (b.verb == "" || b.verb == "fails"):
		return r.run(b.text, b.verb == "fails")
	}
	return errors.New("nothing says what a reader does with this block")
}

func (r *reader) run(script string, fails bool) error {
	command := exec.CommandContext(r.t.Context(), "sh", "-ec", script)
	command.Dir, command.Env = r.dir, r.env
	output, err := command.CombinedOutput()
	r.output = string(output)
	if state := command.ProcessState; state != nil {
		r.t.Logf("%.1f CPU seconds: %s", (state.UserTime() + state.SystemTime()).Seconds(), script)
	}
	switch {
	case err != nil && !fails:
		return fmt.Errorf("%w\n%s", err, output)
	case err == nil && fails:
		return fmt.Errorf("the command should have failed, but it passed:\n%s", output)
	}
	return nil
}

// applyDiff applies one hunk without line numbers, which must fit exactly one place.
func applyDiff(file, diff string) (string, error) {
	var before, after string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	if count := strings.Count(file, before); count != 1 {
		return "", fmt.Errorf("the diff fits %d places of the file", count)
	}
	return strings.Replace(file, before, after, 1), nil
}

// varying matches what differs from run to run: times, and which etcd members the scheduler came to last.
var varying = regexp.MustCompile(`\d+\.\d+(s| seconds)\b|\bstore-\d:`)

// shows reports whether the output has the lines that the page shows, apart from white space and what varies.
// The line "..." stands for any lines that are left out.
func shows(output, shown string) bool {
	return hasLines(varying.ReplaceAllString(output, "*"), varying.ReplaceAllString(shown, "*"), "...")
}

func TestAReaderNoticesAWrongStep(t *testing.T) {
	const start = "<!-- file a -->\n```\none\ntwo\n```\n```sh\ncat a\n```\n"
	for step, want := range map[string]string{
		"```sh\nfalse\ntrue\n```":                      "exit status 1",
		"<!-- fails -->\n```sh\ntrue\n```":             "should have failed",
		"<!-- output -->\n```\ntwo\n...\none\n```":     "but the command printed",
		"<!-- edit a -->\n```diff\n-three\n+four\n```": "fits 0 places",
		"```go\npackage demo\n```":                     "nothing says",
	} {
		r := newReader(t)
		var errs []error
		for _, b := range blocks(start + step) {
			errs = append(errs, r.follow(b))
		}
		if len(errs) != 3 || errors.Join(errs[:2]...) != nil || errs[2] == nil || !strings.Contains(errs[2].Error(), want) {
			t.Errorf("%s\ngave %v, want %q from the last block alone", step, errs, want)
		}
	}
}
