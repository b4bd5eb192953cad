package kind

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// ledger is the proof of which clusters are ours: a directory for each, named like the cluster and
// written before it is created. A process holds the directory's lock for as long as it uses the
// cluster, so a cluster in use whose lock is free belongs to a run that died. The nodes are containers, which
// are not children of this process, so package proc cannot end them; the next run does.
type ledger struct {
	dir    string
	engine string
}

type state string

const (
	inUse  state = "in use"
	parked state = "parked" // idle, for a later run to adopt
	kept   state = "kept"   // holds a kept trial; only its user removes it
)

type record struct {
	Engine string    `json:"engine"`
	Image  string    `json:"image"`
	Nodes  int       `json:"nodes"`
	State  state     `json:"state"`
	Since  time.Time `json:"since"`
}

// entry is a record whose lock this process holds.
type entry struct {
	record
	name, dir string
	lock      *flock.Flock
}

func (l ledger) entry(name string) *entry {
	dir := filepath.Join(l.dir, name)
	return &entry{name: name, dir: dir, lock: flock.New(filepath.Join(dir, "lock"))}
}

// add records a cluster that is about to be created, under a name that no other has.
func (l ledger) add(image string, nodes int) (*entry, error) {
	e := l.entry("seatrial-" + strings.ToLower(rand.Text()[:10]))
	e.record = record{Engine: l.engine, Image: image, Nodes: nodes}
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return nil, err
	}
	err := e.lock.Lock()
	if err == nil {
		err = e.mark(inUse)
	}
	if err != nil {
		return nil, errors.Join(err, e.erase())
	}
	return e, nil
}

// unattended locks and returns this engine's entries that no living process holds, the latest first.
func (l ledger) unattended() ([]*entry, error) {
	dirs, err := os.ReadDir(l.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []*entry
	for _, dir := range dirs {
		e := l.entry(dir.Name())
		// A directory without a readable record proves nothing, and is left alone.
		if e.read() != nil || e.Engine != l.engine {
			continue
		}
		if locked, _ := e.lock.TryLock(); !locked {
			continue
		}
		if e.read() != nil { // its last holder may have changed or erased it meanwhile
			e.unlock()
			continue
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b *entry) int { return b.Since.Compare(a.Since) })
	return entries, nil
}

func (e *entry) context() string    { return "kind-" + e.name }
func (e *entry) kubeconfig() string { return filepath.Join(e.dir, "kubeconfig") }
func (e *entry) recordPath() string { return filepath.Join(e.dir, "record.json") }

func (e *entry) read() error {
	data, err := os.ReadFile(e.recordPath())
	if err != nil {
		return err
	}
	return json.Unmarshal(data, &e.record)
}

func (e *entry) mark(s state) error {
	e.State, e.Since = s, time.Now()
	data, err := json.Marshal(e.record)
	if err != nil {
		return err
	}
	draft := e.recordPath() + ".new"
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, e.recordPath())
}

// unlock ignores errors, as the lock ends with the process at the latest.
func (e *entry) unlock() { _ = e.lock.Unlock() }

func (e *entry) erase() error {
	defer e.unlock()
	return os.RemoveAll(e.dir)
}
