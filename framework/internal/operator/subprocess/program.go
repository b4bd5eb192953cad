package subprocess

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/internal/settings"
)

// find returns an executable, and the directory in which it is to run.
func find(name string) (path, workDir string, err error) {
	if _, err := os.Stat(name); err == nil && !strings.ContainsRune(name, filepath.Separator) {
		name = "./" + name
	}
	if path, err = exec.LookPath(name); err != nil {
		return "", "", fmt.Errorf("find the operator's program: %w", err)
	}
	path, pathErr := filepath.Abs(path)
	workDir, err = os.Getwd()
	return path, workDir, errors.Join(pathErr, err)
}

// build compiles a main package, which is to run in the root of its module. The executable stays in the cache, where go build finds it up to date next time.
func build(ctx context.Context, dir string, s settings.Settings) (path, workDir string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", "", err
	}
	if info, err := os.Stat(dir); err != nil {
		return "", "", fmt.Errorf("find the operator's package: %w", err)
	} else if !info.IsDir() {
		dir = filepath.Dir(dir) // of main.go
	}
	goTool := func(args ...string) (string, error) {
		var complaints bytes.Buffer
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Dir, cmd.Stderr = dir, &complaints
		out, err := cmd.Output()
		if err != nil {
			return "", fmt.Errorf("go %s in %s: %w\n%s", args[0], dir, errors.Join(context.Cause(ctx), err), bytes.TrimSpace(complaints.Bytes()))
		}
		return strings.TrimSpace(string(out)), nil
	}
	listed, err := goTool("list", "-find", "-f", "{{.Name}} {{.Root}}", ".")
	if err != nil {
		return "", "", err
	}
	name, workDir, _ := strings.Cut(listed, " ")
	if name != "main" {
		return "", "", fmt.Errorf("%s holds package %s; name the directory of the operator's package main", dir, name)
	}

	cache, err := binaries.CacheDir(s)
	if err != nil {
		return "", "", err
	}
	out := filepath.Join(cache, "operators", fmt.Sprintf("%.8x", sha256.Sum256([]byte(dir+" "+os.Getenv("GOFLAGS")))))
	if err := os.MkdirAll(out, 0o700); err != nil {
		return "", "", err
	}
	lock := flock.New(out + ".lock") // the tests of several packages may build it at once
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return "", "", fmt.Errorf("wait for another build of %s: %w", dir, err)
	}
	path = filepath.Join(out, "operator")
	_, err = goTool("build", "-buildvcs=false", "-o", path, ".")
	return path, workDir, err
}
