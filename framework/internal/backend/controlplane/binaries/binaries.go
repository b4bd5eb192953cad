// Package binaries finds the programs of a control plane, and fetches them on first use. An entry in the cache
// is whole or absent, even when several processes fetch at once or one of them is killed.
//
// [Find] takes the directory that a variable names, or else the cache. It fills the cache from conda-forge if
// micromamba is installed, and otherwise from the official releases, whose checksums it checks. A fetch holds
// a file lock and writes to a scratch directory, which is renamed into place at the end.
package binaries

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/seatrial/seatrial/internal/settings"
)

// The programs of a control plane.
const (
	Etcd              = "etcd"
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Scheduler         = "kube-scheduler"
)

var programs = []string{Etcd, APIServer, ControllerManager, Scheduler}

// DefaultVersion is fetched when no version is asked for.
const DefaultVersion = "1.34"

// patches pins the minor versions that are tested, so that "1.34" means the same on every machine.
var patches = map[string]string{"1.32": "1.32.3", "1.33": "1.33.4", "1.34": "1.34.3"}

// Set is a directory of binaries.
type Set struct {
	Dir     string   // absolute
	Source  string   // what chose Dir: a variable's name, or "the cache"
	Version string   // the version that was asked for; "" accepts any
	Missing []string // those of ControllerManager and Scheduler that Dir lacks
}

// Path returns the file of a program.
func (s Set) Path(program string) string { return filepath.Join(s.Dir, program) }

// Bare returns why these binaries cannot run workloads, or "" when they can.
func (s Set) Bare() string {
	if len(s.Missing) == 0 {
		return ""
	}
	remedy := "add what is missing there, or unset " + s.Source + " to have seatrial fetch a full set"
	if s.Source == fromCache {
		remedy = "set SEATRIAL_ASSETS to a directory with all four programs, or use the kind backend"
	}
	return fmt.Sprintf("the control plane runs bare, with no pods and no garbage collection, as %s (%s) has no %s; %s",
		s.Dir, s.Source, strings.Join(s.Missing, " or "), remedy)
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

// Find returns the binaries of SEATRIAL_ASSETS, else of KUBEBUILDER_ASSETS, else of the cache, which it fills if need be.
func Find(ctx context.Context, s settings.Settings, progress io.Writer) (Set, error) {
	switch {
	case s.Assets != "":
		return inspect(s.Assets, "SEATRIAL_ASSETS", s.K8sVersion)
	case s.KubebuilderAssets != "":
		return inspect(s.KubebuilderAssets, "KUBEBUILDER_ASSETS", s.K8sVersion)
	}
	var from source = officialReleases
	if path, err := exec.LookPath("micromamba"); err == nil {
		from = micromamba(path)
	}
	return cached(ctx, s, from, progress)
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

func inspect(dir, source, version string) (Set, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Set{}, err
	}
	set := Set{Dir: dir, Source: source, Version: version}
	for _, program := range programs {
		_, err := exec.LookPath(set.Path(program))
		switch {
		case err == nil:
		case errors.Is(err, fs.ErrNotExist) && (program == ControllerManager || program == Scheduler):
			set.Missing = append(set.Missing, program)
		default:
			return Set{}, fmt.Errorf("%s has no usable %s: %w; point it at a directory that holds %s, or unset it to have seatrial fetch them",
				source, program, errors.Unwrap(err), strings.Join(programs, ", "))
		}
	}
	return set, nil
}
