package controlplane

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/proc"
	"github.com/seatrial/seatrial/internal/settings"
)

// Registry is a directory with a link to each control plane that outlives the process that started it.
type Registry string

// Keep lists the control plane in a registry, and lets it outlive this process until it has been idle for so long.
func (cp *Instance) Keep(registry Registry, idle time.Duration) error {
	if cp.kept {
		return nil
	}
	cp.info.Idle = idle
	if err := cp.saveInfo(); err != nil {
		return err
	}
	if err := os.MkdirAll(string(registry), 0o700); err != nil {
		return err
	}
	if err := os.Symlink(string(cp.dir), filepath.Join(string(registry), cp.Name())); err != nil {
		return err
	}
	err := cp.group.HandOver(idle)
	cp.kept = err == nil
	return err
}

// Name is what `seatrial down` knows the control plane by.
func (cp *Instance) Name() string {
	return strings.TrimPrefix(filepath.Base(string(cp.dir)), dirPrefix)
}

// Kubeconfig writes a file for a person to look at a namespace with. Using it keeps the control plane from being idle.
func (cp *Instance) Kubeconfig(namespace string) (string, error) {
	config, err := clientcmd.LoadFromFile(cp.dir.File(guestKubeconfig))
	if err != nil {
		return "", err
	}
	config.Contexts[config.CurrentContext].Namespace = namespace
	file := cp.dir.File("trial-" + namespace + ".kubeconfig")
	return file, clientcmd.WriteToFile(*config, file)
}

// Entry describes a control plane of a Registry.
type Entry struct {
	Name       string
	Version    string
	Warm       bool // test runs attach to it; otherwise it was kept for its trials
	Kubeconfig string
	LastUsed   time.Time
	Idle       time.Duration // how long after LastUsed it stops
	Clients    int           // the processes that are attached
	Death      error         // nil while it runs

	dir  proc.Dir
	link string
	info info
}

// List returns the control planes by name, and forgets those that are gone.
func (r Registry) List() ([]Entry, error) {
	links, err := os.ReadDir(string(r))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []Entry
	for _, link := range links {
		if link.Type() != fs.ModeSymlink {
			continue
		}
		path := filepath.Join(string(r), link.Name())
		entry, err := readEntry(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			_ = os.Remove(path)
		case err != nil:
			return nil, fmt.Errorf("read the control plane %s: %w", path, err)
		default:
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func readEntry(link string) (Entry, error) {
	dir, err := os.Readlink(link)
	if err != nil {
		return Entry{}, err
	}
	// Once a control plane's directory is gone, anybody may make another of that name.
	stat, err := os.Lstat(dir)
	if err != nil {
		return Entry{}, err
	}
	if !stat.IsDir() || int(stat.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() || !strings.HasPrefix(stat.Name(), dirPrefix) {
		return Entry{}, fs.ErrNotExist
	}
	text, err := os.ReadFile(filepath.Join(dir, infoFile))
	if err != nil {
		return Entry{}, err
	}
	e := Entry{Name: filepath.Base(link), Kubeconfig: filepath.Join(dir, guestKubeconfig), dir: proc.Dir(dir), link: link}
	if err := json.Unmarshal(text, &e.info); err != nil {
		return Entry{}, err
	}
	e.Version, e.Warm, e.Idle = e.info.Version, e.info.Warm, e.info.Idle
	e.LastUsed, e.Death = e.dir.LastUsed(), causeOfDeath(e.dir, e.info.Programs)
	live, _ := clients(e.dir)
	e.Clients = len(live)
	return e, nil
}

// Matches reports whether a word is the control plane's name, or stands for its version.
func (e Entry) Matches(word string) bool {
	version, err := settings.ParseVersion(word)
	return word == e.Name || err == nil && binaries.IsVersion(e.Version, version)
}

// Down stops the control plane and removes all trace of it.
func (e Entry) Down(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	_ = os.WriteFile(e.dir.File(downFile), nil, 0o600) // it only changes what the attached processes report
	if err := e.dir.Remove(ctx, e.info.Programs...); err != nil {
		return fmt.Errorf("stop the control plane %s: %w", e.Name, err)
	}
	return os.RemoveAll(e.link)
}
