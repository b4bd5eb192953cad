package envtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated"
	"github.com/seatrial/seatrial/internal/settings"
)

// Plane is a control plane that outlives the process that started it.
type Plane struct {
	Name    string
	Version string // the API server's, such as v1.34.3
	// Warm says that runs with SEATRIAL_WARM=true attach to it. If not, it was kept for the sake of a failed trial.
	Warm       bool
	Kubeconfig string    // a file that only its owner can read
	Clients    int       // how many processes are attached
	StopsAt    time.Time // about when it stops, unless it is used before then
	Err        error     // how it died; nil while it runs
}

// UpOptions are the choices of [Up].
type UpOptions struct {
	// Version, such as "1.34" or "1.34.3", overrides SEATRIAL_K8S_VERSION.
	Version string
	// Idle is how long a new control plane may go unused before it stops. The default is an hour.
	Idle time.Duration
	// Progress takes a few lines for a waiting person. It may be nil.
	Progress io.Writer
}

// Up returns the warm control plane for a version, and starts it unless it runs.
// It replaces one that has died, and removes the trials that killed runs have left.
func Up(ctx context.Context, opts UpOptions) (Plane, error) {
	s, err := settings.Load()
	if err != nil {
		return Plane{}, err
	}
	if opts.Version != "" {
		if s.K8sVersion, err = settings.ParseVersion(opts.Version); err != nil {
			return Plane{}, fmt.Errorf("version %q: %w", opts.Version, err)
		}
	}
	if opts.Idle < 0 {
		return Plane{}, fmt.Errorf("idle time %s: want a positive duration", opts.Idle)
	}
	name, err := simulated.Backend{WarmIdle: opts.Idle}.Up(ctx, backend.Options{Settings: s, Progress: cmp.Or(opts.Progress, io.Discard)})
	if err != nil {
		return Plane{}, err
	}
	found, err := find([]string{name})
	if err != nil {
		return Plane{}, err
	}
	return describe(found[0]), nil
}

// Planes lists the warm and the kept control planes, by name.
func Planes() ([]Plane, error) {
	entries, err := find(nil)
	var planes []Plane
	for _, entry := range entries {
		planes = append(planes, describe(entry))
	}
	return planes, err
}

// Down stops control planes, removes their files and returns those that it stopped. Each argument is a control plane's
// name, or a version such as "1.34". With none it stops all. If an argument matches no control plane, it stops nothing.
func Down(ctx context.Context, which ...string) ([]Plane, error) {
	entries, err := find(which)
	var stopped []Plane
	for _, entry := range entries {
		failure := entry.Down(ctx)
		if failure == nil {
			stopped = append(stopped, describe(entry))
		}
		err = errors.Join(err, failure)
	}
	return stopped, err
}

func find(which []string) ([]controlplane.Entry, error) {
	s, err := settings.Load()
	if err != nil {
		return nil, err
	}
	registry, err := simulated.Registry(s)
	if err != nil {
		return nil, err
	}
	entries, err := registry.List()
	if err != nil || len(which) == 0 {
		return entries, err
	}
	for _, word := range which {
		if slices.ContainsFunc(entries, func(e controlplane.Entry) bool { return e.Matches(word) }) {
			continue
		}
		var have []string
		for _, e := range entries {
			have = append(have, fmt.Sprintf("%s (%s)", e.Name, e.Version))
		}
		return nil, fmt.Errorf("no control plane is called %q or has that version; running: %s", word, cmp.Or(strings.Join(have, ", "), "none"))
	}
	return slices.DeleteFunc(entries, func(e controlplane.Entry) bool { return !slices.ContainsFunc(which, e.Matches) }), nil
}

func describe(e controlplane.Entry) Plane {
	return Plane{
		Name: e.Name, Version: e.Version, Warm: e.Warm, Kubeconfig: e.Kubeconfig,
		Clients: e.Clients, StopsAt: e.LastUsed.Add(e.Idle), Err: e.Death,
	}
}
