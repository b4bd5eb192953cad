// Package controlplane runs a Kubernetes control plane as child processes that cannot be left behind.
//
// All of a plane's state is in one private directory, so that other processes can attach to it.
package controlplane

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
)

const (
	dirPrefix = "seatrial-"
	downFile  = "down"
	infoFile  = "plane.json"
	// etcd 3.4 takes a socket's name only in the form host:port, relative to its working directory.
	etcdSocket = "etcd:0"

	startTimeout = 5 * time.Minute
	stopTimeout  = time.Minute
	pulse        = 100 * time.Millisecond
)

// ErrStopped is the cause of [Plane.Alive] after Stop.
var ErrStopped = errors.New("the control plane was stopped")

// info is what a process needs to use a plane that another one started.
type info struct {
	Host     string
	CA       []byte
	Token    string
	Version  string
	Binaries string
	Programs []string
	Warm     bool
	Idle     time.Duration
}

// Plane is a running control plane.
type Plane struct {
	dir    string
	info   info
	config *rest.Config
	client *kubernetes.Clientset

	lines *lifelines // nil for a plane that another process started
	kept  bool       // it outlives this process

	alive   context.Context
	die     context.CancelCauseFunc
	watched chan struct{}
}

// Config has full rights and no rate limit. It is the same pointer every time.
func (p *Plane) Config() *rest.Config { return p.config }

// Client uses Config, and protocol buffers.
func (p *Plane) Client() *kubernetes.Clientset { return p.client }

// Version is the API server's, such as v1.34.3.
func (p *Plane) Version() string { return p.info.Version }

// Bare reports whether the plane has only etcd and the API server.
func (p *Plane) Bare() bool { return !slices.Contains(p.info.Programs, binaries.Scheduler) }

// EtcdSocket is the path of the Unix socket that is the only way into etcd.
func (p *Plane) EtcdSocket() string { return filepath.Join(p.dir, etcdSocket) }

// Alive is cancelled when a program of the plane ends. Its cause has the exit status and the end of the log.
func (p *Plane) Alive() context.Context { return p.alive }

// Bound returns a context that also ends, with the same cause, when the plane does.
func (p *Plane) Bound(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(p.alive, func() { cancel(context.Cause(p.alive)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// Explain returns the plane's death in place of an error that it caused.
func (p *Plane) Explain(err error) error {
	if err == nil {
		return nil
	}
	if death := inquest(p.dir, p.info.Programs); death != nil {
		p.die(death)
	}
	if p.alive.Err() != nil {
		return context.Cause(p.alive)
	}
	return err
}

// Stop ends the plane and removes its directory. Of a plane that is kept or attached to, it only lets go.
func (p *Plane) Stop() error {
	p.die(ErrStopped)
	<-p.watched
	if p.lines == nil {
		return nil
	}
	p.lines.release()
	if p.kept {
		return nil
	}
	select {
	case <-p.lines.warden.Done:
	case <-time.After(stopTimeout):
		return fmt.Errorf("the control plane in %s still runs %s after it was killed", p.dir, stopTimeout)
	}
	return os.RemoveAll(p.dir)
}

// SaveLogs copies the programs' logs into a directory.
func (p *Plane) SaveLogs(dir string) error {
	var errs []error
	for _, name := range p.info.Programs {
		log, err := tail(filepath.Join(p.dir, name+".log"), 4<<20)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name+".log"), log, 0o600)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (p *Plane) connect() (err error) {
	p.config = &rest.Config{
		Host:            p.info.Host,
		BearerToken:     p.info.Token,
		TLSClientConfig: rest.TLSClientConfig{CAData: p.info.CA},
		QPS:             -1,
	}
	own := rest.CopyConfig(p.config)
	own.ContentType = "application/vnd.kubernetes.protobuf"
	own.WarningHandler = rest.NoWarnings{}
	own.DisableCompression = true
	p.client, err = kubernetes.NewForConfig(own)
	return err
}

// watch notices the plane's death, and shows a keeper that the plane is in use.
func (p *Plane) watch() {
	p.alive, p.die = context.WithCancelCause(context.Background())
	p.watched = make(chan struct{})
	programs := p.info.Programs
	go func() {
		defer close(p.watched)
		p.die(poll(p.alive, pulse, func() (bool, error) {
			_ = os.Chtimes(filepath.Join(p.dir, usedFile), time.Time{}, time.Now())
			return false, inquest(p.dir, programs)
		}))
	}()
}

// inquest returns how the first of the programs that has ended did so, or nil if none has.
func inquest(dir string, programs []string) error {
	for _, name := range programs {
		// The wrapper makes the log once it reads the lifeline, so with no log it has yet to start.
		started := exists(dir, name+".log")
		if tell(dir, name, "") && !exists(dir, name+".exit") || !started && exists(dir, name+".life") {
			continue
		}
		if exists(dir, downFile) || !exists(dir, name+".life") || !exists(dir, name+".log") {
			return fmt.Errorf("the control plane was stopped from outside, by `seatrial down` or by removing %s", dir)
		}
		log, _ := tail(filepath.Join(dir, name+".log"), 4<<10)
		lines := strings.Split(strings.TrimSpace(string(log)), "\n")
		return errors.Join(fmt.Errorf("the control plane died: %s %s; its log ends:\n  %s",
			name, ending(filepath.Join(dir, name+".exit")), strings.Join(lines[max(0, len(lines)-10):], "\n  ")), lackOfSpace(dir, bytesToGoOn))
	}
	return nil
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return !errors.Is(err, fs.ErrNotExist)
}

func ending(exitFile string) string {
	text, _ := os.ReadFile(exitFile)
	status, err := strconv.Atoi(strings.TrimSpace(string(text)))
	switch {
	case err != nil:
		return "was killed along with its wrapper"
	case status > 128 && status < 160:
		return fmt.Sprintf("ended with exit status %d (signal: %s)", status, syscall.Signal(status-128))
	}
	return fmt.Sprintf("ended with exit status %d", status)
}

// tail returns the whole lines among a file's last bytes.
func tail(file string, size int64) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	_, short := f.Seek(-size, io.SeekEnd)
	text, err := io.ReadAll(f)
	if _, rest, _ := bytes.Cut(text, []byte("\n")); short == nil && len(rest) > 0 {
		text = rest
	}
	return text, err
}

// poll calls done until it says so or fails, or the context ends. It is for what offers no event to wait on.
func poll(ctx context.Context, every time.Duration, done func() (bool, error)) error {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ticker.C:
		}
	}
}

func (p *Plane) saveInfo() error {
	text, err := json.Marshal(p.info)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(p.dir, infoFile), text, 0o600)
}
