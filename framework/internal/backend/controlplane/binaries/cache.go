package binaries

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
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

// source supplies binaries.
type source interface {
	fmt.Stringer
	fetch(context.Context, job) error
}

// job asks for the programs in scratch/bin. The rest of scratch is free to use.
type job struct {
	version, scratch string
	group            *proc.Group // its directory is scratch; a source runs its child processes in it
	progress         io.Writer
}

func cached(ctx context.Context, s settings.Settings, from source, progress io.Writer) (Set, error) {
	root, err := CacheDir(s)
	if err != nil {
		return Set{}, err
	}
	asked := cmp.Or(s.K8sVersion, DefaultVersion)
	version := cmp.Or(patches[asked], asked)
	dir := filepath.Join(root, "k8s", version+"-"+runtime.GOOS+"-"+runtime.GOARCH)
	if set, ok := complete(dir, asked); ok {
		return set, nil
	}
	if err := fill(ctx, dir, version, from, progress); err != nil {
		return Set{}, fmt.Errorf("fetch Kubernetes %s from %s: %w\n"+
			"SEATRIAL_ASSETS and KUBEBUILDER_ASSETS are unset, and the cache has no %s. To supply the binaries yourself, run\n"+
			"  micromamba create -y -p ./k8s -c conda-forge kubernetes-server=%s etcd\n"+
			"  export SEATRIAL_ASSETS=\"$PWD/k8s/bin\"", version, from, err, dir, version)
	}
	return inspect(dir, fromCache, asked)
}

// complete reports whether a cache entry is usable. Entries appear whole, but cache cleaners may thin them out.
func complete(dir, version string) (Set, bool) {
	set, err := inspect(dir, fromCache, version)
	return set, err == nil && (len(set.Missing) == 0 || runtime.GOOS != "linux")
}

// fill fetches into a scratch directory under a lock, and then renames, so dir is whole or absent.
func fill(ctx context.Context, dir, version string, from source, progress io.Writer) error {
	parent, prefix := filepath.Dir(dir), filepath.Base(dir)+".partial-"
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	defer lock.Close()
	locked, err := lock.TryLock()
	if err == nil && !locked {
		fmt.Fprintf(progress, "seatrial: waiting for another process to fetch Kubernetes %s\n", version)
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return err
	}
	if _, ok := complete(dir, ""); ok {
		return nil
	}

	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name())) // left by a power cut; it only takes up room
		}
	}
	scratch := filepath.Join(parent, prefix+rand.Text())
	group, err := proc.New(scratch)
	if err != nil {
		return err
	}
	defer group.Close()
	bin := filepath.Join(scratch, "bin")
	if err := os.Mkdir(bin, 0o755); err != nil {
		return err
	}

	fmt.Fprintf(progress, "seatrial: fetching Kubernetes %s from %s into %s (first use only)\n", version, from, dir)
	began := time.Now()
	if err := from.fetch(ctx, job{version, scratch, group, progress}); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if _, ok := complete(bin, ""); !ok {
		absent := slices.DeleteFunc(slices.Clone(programs), func(program string) bool {
			_, err := os.Stat(filepath.Join(bin, program))
			return err == nil
		})
		return errors.New("it supplied no " + strings.Join(absent, " or "))
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.Rename(bin, dir); err != nil {
		return err
	}
	fmt.Fprintf(progress, "seatrial: fetched Kubernetes %s in %s\n", version, time.Since(began).Round(100*time.Millisecond))
	return nil
}
