package binaries

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/seatrial/seatrial/framework/internal/proc"
	"github.com/seatrial/seatrial/internal/settings"
)

const fromCache = "the cache"

// cache has a directory for each version, which its sources fill.
type cache struct {
	settings settings.Settings
	sources  []source
	progress io.Writer
}

// provide returns the directory of a version, with the programs in it.
func (c cache) provide(ctx context.Context, asked string, programs []string) (string, error) {
	root, err := CacheDir(c.settings)
	if err != nil {
		return "", err
	}
	j := job{version: cmp.Or(pinned()[asked], asked), anyPatch: strings.Count(asked, ".") == 1, programs: programs, progress: c.progress}
	j.dir = filepath.Join(root, "k8s", j.version+"-"+runtime.GOOS+"-"+runtime.GOARCH)
	if len(j.wanted()) == 0 {
		return j.dir, nil
	}
	if err := c.fill(ctx, j); err != nil {
		return "", fmt.Errorf("fetch Kubernetes %s into %s: %w", j.version, j.dir, err)
	}
	return j.dir, nil
}

// fill asks each source for what those before it have not supplied. One process does so at a time.
func (c cache) fill(ctx context.Context, j job) error {
	if err := os.MkdirAll(filepath.Dir(j.dir), 0o755); err != nil {
		return err
	}
	lock := flock.New(j.dir + ".lock")
	defer lock.Close()
	locked, err := lock.TryLock()
	if err == nil && !locked {
		j.say("waiting for another process to fetch Kubernetes %s", j.version)
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil || len(j.wanted()) == 0 {
		return err
	}
	entries, _ := os.ReadDir(filepath.Dir(j.dir))
	for _, entry := range entries {
		if path := filepath.Join(filepath.Dir(j.dir), entry.Name()); strings.HasPrefix(path, j.dir+scratchMark) {
			_ = os.RemoveAll(path) // left by a power cut; it only takes up room
		}
	}

	j.say("fetching Kubernetes %s into %s (first use only)", j.version, j.dir)
	var reasons []string
	for _, from := range c.sources {
		err := j.ask(ctx, from)
		if len(j.wanted()) == 0 {
			return nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		reason := fmt.Sprintf("%s: %v", from, cmp.Or(err, errors.New("it has no "+strings.Join(j.wanted(), " or "))))
		summary, _, _ := strings.Cut(reason, "\n")
		j.say("%s", summary)
		reasons = append(reasons, "  "+strings.ReplaceAll(reason, "\n", "\n    "))
	}
	return fmt.Errorf("no source supplied %s:\n%s\nSEATRIAL_ASSET_SOURCES chooses the sources, and SEATRIAL_ASSETS names a directory with binaries of your own",
		strings.Join(j.wanted(), ", "), strings.Join(reasons, "\n"))
}

const scratchMark = ".partial-"

// job asks for programs in a directory of the cache.
type job struct {
	version  string
	anyPatch bool // another patch release of the version would do
	programs []string
	dir      string
	scratch  *proc.Group // a source keeps its files in this group's directory, and runs its child processes in it
	progress io.Writer
}

// ask gives one source its turn, and says what it supplied.
func (j job) ask(ctx context.Context, from source) (err error) {
	if j.scratch, err = proc.New(j.dir + scratchMark + rand.Text()); err != nil {
		return err
	}
	defer j.scratch.Close()
	wanted, began := j.wanted(), time.Now()
	err = from.fetch(ctx, j)
	if got := slices.DeleteFunc(wanted, j.wants); len(got) > 0 {
		j.say("got %s from %s in %s", strings.Join(got, ", "), from, time.Since(began).Round(100*time.Millisecond))
	}
	return err
}

// wanted returns the programs that the directory still lacks.
func (j job) wanted() []string {
	return slices.DeleteFunc(slices.Clone(j.programs), func(program string) bool { return !j.wants(program) })
}

func (j job) wants(program string) bool {
	_, err := exec.LookPath(filepath.Join(j.dir, program))
	return err != nil && slices.Contains(j.programs, program)
}

// deliver moves a finished file of the scratch directory into the cache.
func (j job) deliver(program, file string) error {
	// A supervised program makes private files, but a cache may be shared.
	if err := errors.Join(os.Chmod(file, 0o755), os.MkdirAll(j.dir, 0o755)); err != nil {
		return err
	}
	return os.Rename(file, filepath.Join(j.dir, program))
}

func (j job) say(format string, args ...any) {
	fmt.Fprintf(j.progress, "seatrial: "+format+"\n", args...)
}
