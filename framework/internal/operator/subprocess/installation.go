package subprocess

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/backend/certs"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/install"
	"github.com/seatrial/seatrial/framework/internal/proc/sandbox"
	"github.com/seatrial/seatrial/internal/settings"
)

// Spec is what a suite says of its operator. Package process documents the fields.
type Spec struct {
	// Package is the directory of a Go main package, and Binary an executable. One of them is set.
	Package, Binary string
	// Command, if it is not empty, takes the place of what follows the first word of the container's.
	Command []string
	Paths   []string
	Choice  install.Choice
	// Args and Env, which holds NAME=value, come after the container's.
	Args, Env []string
	Quiet     time.Duration
}

// defaultQuiet is longer than the pauses that operators commonly make between two writes.
const defaultQuiet = 500 * time.Millisecond

// Installation is an operator that is ready to be run. Its methods may be called from many goroutines.
type Installation struct {
	*install.Manifest
	// OpenConverter brings up a trial with no test, whose process serves conversions. It is called when a conversion first needs one.
	OpenConverter func() error

	spec          Spec
	path, workDir string
	serving       certs.Serving // of the proxies, and of the operator's webhooks
	tls           *tls.Config
	openConverter func() error
	ports         sets.Set[int32]  // of the webhooks
	routes        sets.Set[string] // their paths, each after its port
	// front is the one that the API server calls: the Installation itself, or that of which it is an older release.
	front *Installation

	preparing mutex
	older     map[*Spec]*Installation

	mu      sync.Mutex
	runners []*runner
}

// Prepare reads the manifest, and finds or builds the program.
func Prepare(ctx context.Context, spec Spec, s settings.Settings) (in *Installation, err error) {
	switch {
	case spec.Package == "" && spec.Binary == "":
		return nil, errors.New("there is no program; name one with process.Build or process.Binary")
	case len(spec.Paths) == 0:
		return nil, errors.New("there is no install manifest; name one with process.Install")
	}
	in = newInstallation(spec)
	if err := in.readManifest(); err != nil {
		return nil, err
	}
	return in, in.findProgram(ctx, s)
}

func newInstallation(spec Spec) *Installation {
	spec.Quiet = cmp.Or(spec.Quiet, defaultQuiet)
	in := &Installation{spec: spec, ports: sets.New[int32](), routes: sets.New[string](), preparing: newMutex(), older: map[*Spec]*Installation{}}
	in.front, in.openConverter = in, sync.OnceValue(func() error { return in.OpenConverter() })
	return in
}

func (in *Installation) readManifest() (err error) {
	in.Manifest, err = install.Read(in.spec.Paths, os.Stdin, in.spec.Choice)
	return err
}

// findProgram builds it if need be, and issues its certificate.
func (in *Installation) findProgram(ctx context.Context, s settings.Settings) (err error) {
	if in.spec.Package != "" {
		in.path, in.workDir, err = build(ctx, in.spec.Package, s)
	} else {
		in.path, in.workDir, err = find(in.spec.Binary)
	}
	if err != nil {
		return err
	}
	in.serving, err = certs.Issue("kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local",
		"localhost", loopback.String(), sandbox.Gateway.String())
	if err == nil {
		in.tls, err = in.serving.TLS()
	}
	return err
}

// Home returns the namespace in which the operator of a trial lives.
func (in *Installation) Home(trial string, whole bool) string {
	if whole {
		return in.Namespace
	}
	return trial
}

func (in *Installation) add(r *runner) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.runners = append(in.runners, r)
}

func (in *Installation) remove(r *runner) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.runners = slices.DeleteFunc(in.runners, func(other *runner) bool { return other == r })
}

// runnerThat returns the first that meets a condition, or nil.
func (in *Installation) runnerThat(is func(*runner) bool) *runner {
	in.mu.Lock()
	runners := slices.Clone(in.runners)
	in.mu.Unlock()
	if i := slices.IndexFunc(runners, is); i >= 0 {
		return runners[i]
	}
	return nil
}
