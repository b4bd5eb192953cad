// Package controlplane runs a Kubernetes control plane on this machine: etcd, the API server and, unless it is
// bare, the controller manager and the scheduler. Its processes and files go when the process that started it ends,
// however that ends, unless it was asked to keep them. If a program dies, every user is told how.
//
// The programs run in a [proc.Group], and all the state of a control plane is in that group's directory.
// So another process can use a control plane that was kept, and finds it through a [Registry]. A warm
// control plane is a kept one that test runs attach to, which saves each of them the time of a start.
package controlplane

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/proc"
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

// ErrStopped is the cause of [Instance.Alive] after Stop.
var ErrStopped = errors.New("the control plane was stopped")

// info is what a process needs to use a control plane that another one started.
type info struct {
	Host     string
	CA       []byte
	Token    string
	Version  string
	Binaries string
	Programs []string
	Setup    string
	Warm     bool
	Idle     time.Duration
}

// Instance is a running control plane.
type Instance struct {
	dir    proc.Dir
	info   info
	config *rest.Config
	client *kubernetes.Clientset

	group *proc.Group // nil for a control plane that another process started
	kept  bool        // it outlives this process

	mu      sync.Mutex
	started []string // the programs that should be running by now

	alive   context.Context
	die     context.CancelCauseFunc
	watched chan struct{}
}

// Config has full rights and no rate limit. It is the same pointer every time.
func (cp *Instance) Config() *rest.Config { return cp.config }

// Client uses Config, and protocol buffers.
func (cp *Instance) Client() *kubernetes.Clientset { return cp.client }

// Version is the API server's, such as v1.34.3.
func (cp *Instance) Version() string { return cp.info.Version }

// Bare reports whether the control plane has only etcd and the API server.
func (cp *Instance) Bare() bool { return !slices.Contains(cp.info.Programs, binaries.Scheduler) }

// EtcdSocket is the path of the Unix socket that is the only way into etcd.
func (cp *Instance) EtcdSocket() string { return cp.dir.File(etcdSocket) }

// Alive is cancelled when a program of the control plane ends. Its cause has the exit status and the end of the log.
func (cp *Instance) Alive() context.Context { return cp.alive }

// Bound returns a context that also ends, with the same cause, when the control plane does.
func (cp *Instance) Bound(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(cp.alive, func() { cancel(context.Cause(cp.alive)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// Explain returns the control plane's death in place of an error that it caused.
func (cp *Instance) Explain(err error) error {
	if err == nil {
		return nil
	}
	if death := cp.death(); death != nil {
		cp.die(death)
	}
	if cp.alive.Err() != nil {
		return context.Cause(cp.alive)
	}
	return err
}

// Stop ends the control plane and removes its directory. If the control plane is kept or attached to, Stop only lets go of it.
func (cp *Instance) Stop() error {
	cp.die(ErrStopped)
	<-cp.watched
	if cp.group == nil {
		return nil
	}
	return cp.group.Close()
}

// SaveLogs copies the programs' logs into a directory.
func (cp *Instance) SaveLogs(dir string) error {
	var errs []error
	for _, name := range cp.info.Programs {
		log, err := cp.dir.Log(name, 4<<20)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name+".log"), log, 0o600)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (cp *Instance) connect() (err error) {
	cp.config = &rest.Config{
		Host:            cp.info.Host,
		BearerToken:     cp.info.Token,
		TLSClientConfig: rest.TLSClientConfig{CAData: cp.info.CA},
		QPS:             -1,
	}
	own := rest.CopyConfig(cp.config)
	own.ContentType = "application/vnd.kubernetes.protobuf"
	own.WarningHandler = rest.NoWarnings{}
	own.DisableCompression = true
	cp.client, err = kubernetes.NewForConfig(own)
	return err
}

// watch notices when a program dies, and keeps a kept control plane from counting as idle.
func (cp *Instance) watch() {
	cp.alive, cp.die = context.WithCancelCause(context.Background())
	cp.watched = make(chan struct{})
	go func() {
		defer close(cp.watched)
		cp.die(poll(cp.alive, pulse, func() (bool, error) {
			cp.dir.Touch()
			return false, cp.death()
		}))
	}()
}

func (cp *Instance) death() error {
	cp.mu.Lock()
	defer cp.mu.Unlock()
	return causeOfDeath(cp.dir, cp.started)
}

// causeOfDeath returns how the first of the programs that has ended did so, or nil if none has.
func causeOfDeath(dir proc.Dir, programs []string) error {
	for _, name := range programs {
		switch err := dir.Ended(name); {
		case err == nil:
		case dir.Has(downFile) || errors.Is(err, proc.ErrGone):
			return fmt.Errorf("the control plane was stopped from outside, by `seatrial down` or by removing %s", dir)
		default:
			return errors.Join(fmt.Errorf("the control plane died: %w", err), lackOfSpace(string(dir), bytesToGoOn))
		}
	}
	return nil
}

// poll is [wait.PollUntilContextCancel], except that it returns the cause of the context's end, which says what died.
func poll(ctx context.Context, every time.Duration, done func() (bool, error)) error {
	err := wait.PollUntilContextCancel(ctx, every, true, func(context.Context) (bool, error) { return done() })
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (cp *Instance) saveInfo() error {
	text, err := json.Marshal(cp.info)
	if err != nil {
		return err
	}
	return os.WriteFile(cp.dir.File(infoFile), text, 0o600)
}
