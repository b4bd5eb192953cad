package proc

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// ErrGone says that a program's files are missing: its directory has been removed, or it was never started.
var ErrGone = errors.New("the program's files are gone")

// An [ExitError] holds at most so many lines, out of so many bytes at the end of the log.
const (
	lastLines = 10
	lastBytes = 4 << 10
)

// ExitError says how a program ended.
type ExitError struct {
	Name string
	// Status is as a shell reports it, so a signal gives 128 plus its number. It is -1 if the supervisor was killed too.
	Status int
	// LastLines are the end of the log.
	LastLines []string
}

// How describes the exit status, as in "ended with exit status 137 (signal: killed)".
func (e *ExitError) How() string {
	switch {
	case e.Status < 0:
		return "was killed along with its supervisor"
	case e.Status > 128 && e.Status < 160:
		return fmt.Sprintf("ended with exit status %d (signal: %s)", e.Status, syscall.Signal(e.Status-128))
	}
	return fmt.Sprintf("ended with exit status %d", e.Status)
}

func (e *ExitError) Error() string {
	return fmt.Sprintf("%s %s; its log ends:\n  %s", e.Name, e.How(), strings.Join(e.LastLines, "\n  "))
}

// Ended returns nil while a program runs. Afterwards it returns an [*ExitError], also for the status 0, or [ErrGone].
func (d Dir) Ended(name string) error {
	if d.tell(name, "") {
		return nil
	}
	// The files are read before they are looked for, so that one that has just been removed is not misread.
	text, _ := os.ReadFile(d.File(name + exitEnding))
	log, _ := d.Log(name, lastBytes)
	if !d.Has(name+lifeEnding) || !d.Has(name+logEnding) {
		return fmt.Errorf("%s in %s: %w", name, d, ErrGone)
	}
	status, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		status = -1
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return &ExitError{Name: name, Status: status, LastLines: lines[max(0, len(lines)-lastLines):]}
}
