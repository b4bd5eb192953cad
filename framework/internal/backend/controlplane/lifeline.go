package controlplane

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/seatrial/seatrial/framework/internal/proc"
)

//go:embed wrapper.sh
var wrapper []byte

// maxSocketPath is the longest path of a Unix socket that every supported system takes.
const maxSocketPath = 103

// lifelines ties a directory, and the programs that run in it, to this process.
//
// Each program dies when the last writer of its FIFO goes, and the warden removes the directory
// when the last writer of its pipe goes. The kernel closes both however this process ends.
type lifelines struct {
	dir    string
	fifos  []*os.File
	warden *proc.Warden // each program's wrapper holds its pipe too
}

func newLifelines() (*lifelines, error) {
	name := dirPrefix + strings.ToLower(rand.Text()[:8])
	dir, err := filepath.Abs(filepath.Join(os.TempDir(), name))
	if err != nil {
		return nil, err
	}
	if len(filepath.Join(dir, etcdSocket)) > maxSocketPath {
		dir = filepath.Join("/tmp", name)
	}
	w, err := proc.Mkdir(dir)
	return &lifelines{dir: dir, warden: w}, err
}

// add prepares a program's wrapper and lifeline.
func (l *lifelines) add(name, binary string) error {
	bin := filepath.Join(l.dir, "bin")
	if err := errors.Join(os.MkdirAll(bin, 0o700), os.Symlink(binary, filepath.Join(bin, name))); err != nil {
		return err
	}
	// A child forked while the script is open for writing would make running it fail with ETXTBSY.
	syscall.ForkLock.RLock()
	err := os.WriteFile(l.wrapper(name), wrapper, 0o700)
	syscall.ForkLock.RUnlock()
	if err != nil {
		return err
	}
	fifo := filepath.Join(l.dir, name+".life")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		return fmt.Errorf("make %s: %w", fifo, err)
	}
	// Only the wrapper may stay a reader: that there is one is how others see that it lives.
	reader, err := os.OpenFile(fifo, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer reader.Close()
	writer, err := os.OpenFile(fifo, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	l.fifos = append(l.fifos, writer)
	return nil
}

func (l *lifelines) wrapper(name string) string { return filepath.Join(l.dir, name+".run") }

// run starts a program that has been added. Its end shows in the directory.
func (l *lifelines) run(name string, inherit []*os.File, args ...string) error {
	cmd := exec.Command(l.wrapper(name), args...)
	cmd.Stdout, cmd.ExtraFiles = l.warden.Pipe, inherit
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start %s: %w", name, err)
	}
	go cmd.Wait() //nolint:errcheck // the wrapper always ends by killing its own process group
	return nil
}

// cut lets go of the programs, which die unless a keeper holds them.
func (l *lifelines) cut() {
	for _, fifo := range l.fifos {
		_ = fifo.Close()
	}
}

// release lets go of the programs and the directory.
func (l *lifelines) release() {
	l.cut()
	_ = l.warden.Pipe.Close()
}

// tell writes to a program's lifeline, and reports whether its wrapper was there to read. Telling it "" only looks.
func tell(dir, name, order string) bool {
	f, err := os.OpenFile(filepath.Join(dir, name+".life"), os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		// Any other error, such as running out of file descriptors, says nothing about the program.
		return !errors.Is(err, syscall.ENXIO) && !errors.Is(err, fs.ErrNotExist)
	}
	defer f.Close()
	if order != "" {
		_, err = f.WriteString(order + "\n")
	}
	return err == nil
}

// restart kills a program, and returns once its wrapper is about to run it again.
func (p *Plane) restart(ctx context.Context, name string) error {
	old := name + ".old" // the wrapper removes it
	if err := os.WriteFile(filepath.Join(p.dir, old), nil, 0o600); err != nil {
		return err
	}
	tell(p.dir, name, "restart")
	return poll(ctx, brisk, func() (bool, error) { return !exists(p.dir, old), nil })
}
