package binaries

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/seatrial/seatrial/framework/internal/proc"
)

// modules has a go.mod and a go.sum for one patch release of each supported version. scripts/pin-kubernetes.sh writes them.
//
//go:embed modules
var modules embed.FS

// pinned maps each supported minor version to a patch release, so that "1.34" means the same on every machine.
var pinned = sync.OnceValue(func() map[string]string {
	files, _ := fs.Glob(modules, "modules/*.mod") // the pattern is well formed
	patches := map[string]string{}
	for _, file := range files {
		patch := strings.TrimSuffix(path.Base(file), ".mod")
		patches[strings.TrimSuffix(patch, path.Ext(patch))] = patch
	}
	return patches
})

const (
	etcdPackage = "go.etcd.io/etcd/server/v3"
	etcdOutput  = "server" // go build names a program after its package

	reportEvery = 30 * time.Second
)

// build compiles the programs from pinned Go modules. It is the only source of a controller manager and a scheduler for macOS.
type build struct{ os, arch string }

func (build) String() string { return "a build from Go modules" }

func (b build) fetch(ctx context.Context, j job) error {
	for _, ending := range []string{".mod", ".sum"} {
		text, err := modules.ReadFile("modules/" + j.version + ending)
		if err != nil {
			return fmt.Errorf("only %s are pinned", strings.Join(slices.Sorted(maps.Values(pinned())), ", "))
		}
		if err := os.WriteFile(j.scratch.File("go"+ending), text, 0o600); err != nil {
			return err
		}
	}
	wanted := j.wanted()
	args := buildArgs(j.version, wanted)
	// The user's settings for their own code, such as a workspace, a vendor directory or another GOOS, do not apply.
	env := append(proc.ToolEnv(), "GOFLAGS=-mod=readonly", "GOWORK=off", "GO111MODULE=on", "CGO_ENABLED=0",
		"GOOS="+b.os, "GOARCH="+b.arch, "GOTMPDIR="+string(j.scratch.Dir))

	j.say("downloading the Go modules of Kubernetes %s", j.version)
	list := proc.Program{Name: "list", Path: "go", Env: env, Args: append([]string{"list", "-deps", "-f", "{{if .Stale}}{{.ImportPath}}{{end}}"}, args...)}
	if err := j.run(ctx, list); err != nil {
		return fmt.Errorf("could not download the modules: %w", err)
	}
	total := j.packagesIn(list.Name)
	j.say("compiling %d packages, which can take a quarter of an hour; a build that is interrupted goes on where it stopped, and `seatrial up` builds with no time limit", total)
	compile := proc.Program{Name: "build", Path: "go", Env: env, Args: append([]string{"build", "-v", "-o", "bin/"}, args...)}
	if err := j.runAndReport(ctx, compile, total); err != nil {
		return fmt.Errorf("could not compile: %w", err)
	}
	var errs []error
	for _, program := range wanted {
		errs = append(errs, j.deliver(program, j.scratch.File("bin/"+strings.Replace(program, Etcd, etcdOutput, 1))))
	}
	return errors.Join(errs...)
}

// buildArgs are the flags and the packages. Kubernetes learns its version from the linker, and nothing needs debugging data.
func buildArgs(version string, programs []string) []string {
	parts := strings.Split(version, ".")
	ldflags := fmt.Sprintf("-s -w -X %[1]sVersion=v%[2]s -X %[1]sMajor=%[3]s -X %[1]sMinor=%[4]s", "k8s.io/component-base/version.git", version, parts[0], parts[1])
	args := []string{"-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false", "-ldflags=" + ldflags}
	for _, program := range programs {
		if program == Etcd {
			args = append(args, etcdPackage)
		} else {
			args = append(args, "k8s.io/kubernetes/cmd/"+program)
		}
	}
	return args
}

func (j job) runAndReport(ctx context.Context, compile proc.Program, total int) error {
	var reporting sync.WaitGroup
	defer reporting.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reporting.Go(func() {
		_ = wait.PollUntilContextCancel(ctx, reportEvery, false, func(context.Context) (bool, error) {
			j.say("compiled %d of %d packages", min(j.packagesIn(compile.Name), total), total)
			return false, nil
		})
	})
	return j.run(ctx, compile)
}

// packagesIn counts the import paths in the log of a go command, whose other lines have spaces.
func (j job) packagesIn(name string) (count int) {
	log, _ := j.scratch.Log(name, 4<<20)
	for line := range strings.Lines(string(log)) {
		if len(strings.Fields(line)) == 1 {
			count++
		}
	}
	return count
}
