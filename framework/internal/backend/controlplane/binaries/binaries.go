// Package binaries finds the programs of a control plane, and fetches them on first use. A program in the cache
// is whole or absent, even when several processes fetch at once or one of them is killed.
//
// [Find] takes the directory that a variable names, and the cache for whatever that lacks. It fills the cache from
// three sources in turn: conda-forge, the official releases, and a build from pinned Go modules. A fetch holds
// a file lock and writes to a scratch directory, from which each finished program is renamed into place.
package binaries

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/internal/settings"
)

// The programs of a control plane.
const (
	Etcd              = "etcd"
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Scheduler         = "kube-scheduler"
)

// The programs of a control plane that runs pods, and of one that only stores objects.
var (
	Full = []string{Etcd, APIServer, ControllerManager, Scheduler}
	Bare = []string{Etcd, APIServer}
)

// DefaultVersion is fetched when no version is asked for. It is the newest that every source serves.
const DefaultVersion = "1.34"

// Set is the binaries of one control plane.
type Set struct {
	Programs []string // Full or Bare
	Dir      string   // absolute; it holds the API server
	Source   string   // what chose Dir: a variable's name, or "the cache"
	Version  string   // the version that was asked for; "" accepts any

	borrowed map[string]string // the files of the programs that Dir lacks
}

// Path returns the file of a program.
func (s Set) Path(program string) string {
	return cmp.Or(s.borrowed[program], filepath.Join(s.Dir, program))
}

// IsVersion reports whether a server's version, such as v1.34.3+abc, is the one meant by "1.34" or "1.34.3".
func IsVersion(server, asked string) bool {
	rest, ok := strings.CutPrefix(server, "v"+asked)
	return ok && (rest == "" || strings.ContainsAny(rest[:1], ".-+"))
}

// CheckVersion returns an error unless a server has the version that was asked for.
func (s Set) CheckVersion(server string) error {
	if s.Version == "" || IsVersion(server, s.Version) {
		return nil
	}
	remedy := "unset " + s.Source + " to have seatrial fetch it"
	if s.Source == fromCache {
		remedy = "delete that directory to have seatrial fetch it again"
	}
	return fmt.Errorf("the API server in %s (%s) is %s, but Kubernetes %s was asked for; %s", s.Dir, s.Source, server, s.Version, remedy)
}

// Find returns the programs, which are [Full] or [Bare], from SEATRIAL_ASSETS, else from KUBEBUILDER_ASSETS, else from
// the cache, which it fills if need be. The cache also supplies the controller manager and the scheduler to a directory that lacks them.
func Find(ctx context.Context, s settings.Settings, programs []string, progress io.Writer) (Set, error) {
	return cache{s, sourcesOf(s), progress}.find(ctx, programs)
}

func (c cache) find(ctx context.Context, programs []string) (Set, error) {
	s := c.settings
	set := Set{Programs: programs, Version: s.K8sVersion}
	var err error
	switch {
	case s.Assets != "":
		set.Dir, set.Source = s.Assets, "SEATRIAL_ASSETS"
	case s.KubebuilderAssets != "":
		set.Dir, set.Source = s.KubebuilderAssets, "KUBEBUILDER_ASSETS"
	default:
		set.Source, set.Version = fromCache, cmp.Or(set.Version, DefaultVersion)
		set.Dir, err = c.provide(ctx, set.Version, programs)
		return set, err
	}
	if set.Dir, err = filepath.Abs(set.Dir); err != nil {
		return Set{}, err
	}
	missing, err := set.missing()
	if err != nil || len(missing) == 0 {
		return set, err
	}
	if set.borrowed, err = c.lend(ctx, set, missing); err != nil {
		return Set{}, fmt.Errorf("%s (%s) has no %s, without which no pod starts: %w\nA suite that needs no pods can use envtest.Bare()",
			set.Dir, set.Source, strings.Join(missing, " or "), err)
	}
	return set, nil
}

// missing returns the programs that the cache may add to a directory that a variable names.
func (s Set) missing() (missing []string, _ error) {
	for _, program := range s.Programs {
		_, err := exec.LookPath(s.Path(program))
		switch {
		case err == nil:
		case errors.Is(err, fs.ErrNotExist) && !slices.Contains(Bare, program):
			missing = append(missing, program)
		default:
			return nil, fmt.Errorf("%s has no usable %s: %w; point it at a directory that holds %s, or unset it to have seatrial fetch them",
				s.Source, program, errors.Unwrap(err), strings.Join(Bare, " and "))
		}
	}
	return missing, nil
}

// lend returns the files of programs that have the minor version of a set's API server.
func (c cache) lend(ctx context.Context, to Set, programs []string) (map[string]string, error) {
	said, err := exec.CommandContext(ctx, to.Path(APIServer), "--version").Output()
	if err != nil {
		return nil, fmt.Errorf("ask %s for its version: %w", APIServer, err)
	}
	server := strings.TrimSpace(strings.TrimPrefix(string(said), "Kubernetes"))
	v, err := version.ParseGeneric(server)
	if err != nil {
		return nil, fmt.Errorf("ask %s for its version: %w", APIServer, err)
	}
	if err := to.CheckVersion(server); err != nil {
		return nil, err
	}
	dir, err := c.provide(ctx, fmt.Sprintf("%d.%d", v.Major(), v.Minor()), programs)
	files := map[string]string{}
	for _, program := range programs {
		files[program] = filepath.Join(dir, program)
	}
	return files, err
}

// CacheDir returns the root of seatrial's cache, which may not exist yet.
func CacheDir(s settings.Settings) (string, error) {
	if s.Cache != "" {
		return filepath.Abs(s.Cache)
	}
	user, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a cache directory: %w; set SEATRIAL_CACHE", err)
	}
	return filepath.Join(user, "seatrial"), nil
}
