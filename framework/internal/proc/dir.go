package proc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// UsedFile is the file whose modification time says when a group was last in use. A program may write to it.
const UsedFile = "used"

// The endings of the names of a program's files.
const (
	lifeEnding = ".life"
	logEnding  = ".log"
	exitEnding = ".exit"
	oldEnding  = ".old"
)

// pollInterval paces the waits. Another process's child gives no event to wait for.
const pollInterval = 10 * time.Millisecond

// Dir is the absolute path of a group's directory. Any process of the same user can steer the programs through it.
type Dir string

// File returns the path of a file in the directory.
func (d Dir) File(name string) string { return filepath.Join(string(d), name) }

// Has reports whether the directory has a file. In doubt, it has.
func (d Dir) Has(name string) bool {
	_, err := os.Stat(d.File(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// Touch records that the group is in use now, which keeps one that was handed over from ending.
func (d Dir) Touch() { _ = os.Chtimes(d.File(UsedFile), time.Time{}, time.Now()) }

// LastUsed returns when the group was last in use, or the zero time if it is gone.
func (d Dir) LastUsed() time.Time {
	used, err := os.Stat(d.File(UsedFile))
	if err != nil {
		return time.Time{}
	}
	return used.ModTime()
}

// Wait waits for a program to end, and returns what [Dir.Ended] then does. If ctx ends first, it returns the cause.
func (d Dir) Wait(ctx context.Context, name string) error {
	if err := until(ctx, func() bool { return !d.tell(name, "") }); err != nil {
		return err
	}
	return d.Ended(name)
}

// Restart kills a running program's own process, and returns when that is dead and the supervisor
// is about to run the program again. The log goes on. If the program has ended, the error says how.
func (d Dir) Restart(ctx context.Context, name string) error {
	if err := os.WriteFile(d.File(name+oldEnding), nil, 0o600); err != nil {
		return err
	}
	d.tell(name, "restart")
	if err := until(ctx, func() bool { return !d.Has(name+oldEnding) || !d.tell(name, "") }); err != nil {
		return err
	}
	if d.Has(name + oldEnding) {
		return d.Ended(name)
	}
	return nil
}

// Kill returns when these programs have ended. The others, and the directory, stay.
func (d Dir) Kill(ctx context.Context, names ...string) error {
	return until(ctx, func() bool {
		running := false
		for _, name := range names {
			running = d.tell(name, "stop") || running
		}
		return !running
	})
}

// Remove ends a group that was handed over, given the names of its programs, and removes the directory.
func (d Dir) Remove(ctx context.Context, names ...string) error {
	if err := d.Kill(ctx, append([]string{keeper}, names...)...); err != nil {
		return err
	}
	return os.RemoveAll(string(d))
}

// Log returns the whole lines among the last bytes of a program's output.
func (d Dir) Log(name string, size int64) ([]byte, error) {
	f, err := os.Open(d.File(name + logEnding))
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

// tell writes an order to a program's lifeline, and reports whether the supervisor was there to read it.
// With an empty order it only looks.
func (d Dir) tell(name, order string) bool {
	f, err := os.OpenFile(d.File(name+lifeEnding), os.O_WRONLY|syscall.O_NONBLOCK, 0)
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

func until(ctx context.Context, done func() bool) error {
	pace := wait.Backoff{Duration: pollInterval / 16, Factor: 1.5, Steps: math.MaxInt, Cap: pollInterval} // a kill takes a millisecond or two
	err := pace.DelayFunc().Until(ctx, true, true, func(context.Context) (bool, error) { return done(), nil })
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}
