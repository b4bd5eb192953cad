package servers_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// patience is how long a server may take to read one file before it counts as hung.
const patience = time.Minute

// configName is the name of the file that a server reads.
const configName = "test.cnf"

// errRefused is a file that a server does not accept.
var errRefused = errors.New("the server refuses the file")

// packaged finds a file of the unpacked packages by a glob pattern. It skips the test if there are
// no packages, and fails it if they lack the file.
func packaged(t *testing.T, pattern string) string {
	t.Helper()
	root := os.Getenv("E2E_SERVERS")
	if root == "" {
		t.Skip(`this test needs real servers; run "make test-servers"`)
	}
	paths, err := filepath.Glob(filepath.Join(root, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("%s has no %s; delete bin/servers to fetch the packages again", root, pattern)
	}
	return paths[0]
}

// stockFile returns the text of a packaged config file.
func stockFile(t *testing.T, pattern string) string {
	t.Helper()
	text, err := os.ReadFile(packaged(t, pattern))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// A program is a packaged executable, which runs in a directory of the test.
type program struct {
	path, dir string
	env       []string
	owner     *account // nil for the user who runs the test
}

func newProgram(t *testing.T, pattern, dir string) program {
	t.Helper()
	libraries := packaged(t, "usr/lib/*-linux-gnu*")
	// The user's variables stay out, because several of them name further config files.
	return program{path: packaged(t, pattern), dir: dir, env: []string{"LD_LIBRARY_PATH=" + libraries, "LC_ALL=C", "HOME=" + dir}}
}

// scratch makes a directory whose path is short enough for a Unix socket.
func scratch(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "servers") //nolint:usetesting // the path of t.TempDir is long, and closed to other users
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := os.RemoveAll(dir); err != nil {
			t.Error(err)
		}
	})
	return dir
}

func (p program) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.path, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.dir, p.env, processAttributes(p.owner)
	return cmd
}

// run returns what the program prints. An exit status other than 0 is errRefused.
func (p program) run(ctx context.Context, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := p.command(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	err := cmd.Run()
	if exit := new(exec.ExitError); errors.As(err, &exit) && exit.Exited() {
		err = errRefused
	}
	if err != nil {
		return "", fmt.Errorf("%w: %s: %s", err, filepath.Base(p.path), bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.String(), nil
}

// version returns the first line that the program prints for --version.
func (p program) version(t *testing.T) string {
	t.Helper()
	out, err := p.run(t.Context(), "", "--version")
	if err != nil {
		t.Fatal(err)
	}
	line, _, _ := strings.Cut(out, "\n")
	return strings.TrimPrefix(line, filepath.Dir(p.path)+"/")
}

// write puts a config file into the program's directory, and returns its path.
func (p program) write(text string) (string, error) {
	path := filepath.Join(p.dir, configName)
	return path, os.WriteFile(path, []byte(text), 0o644)
}

// An account is a user and a group.
type account struct{ uid, gid uint32 }
