package proc

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// keeper is the name of the program that holds the lifelines of a group that was handed over.
const keeper = "keeper"

const closeTimeout = time.Minute

// Program describes a child process. Its standard input is empty, and the files that it makes are private to the user.
type Program struct {
	// Name tells the programs of a group apart, and starts the names of the program's files. It cannot be "keeper".
	Name string
	// Path is the executable. It is not looked up in PATH.
	Path string
	Args []string
	// Env is the whole environment: nothing is inherited from this process.
	Env []string
	// WorkDir is the working directory. The default is the group's directory.
	WorkDir string
	// Via, if set, starts the program's supervisor, and so decides in which namespaces both run.
	Via Launcher
}

// Launcher starts commands somewhere else than beside this process.
type Launcher interface {
	// Launch starts a command in a session of its own. The command's streams are files, or nil. The id is 0 if it is not known.
	Launch(*exec.Cmd) (pid int, err error)
}

// beside starts commands as children of this process.
type beside struct{}

func (beside) Launch(cmd *exec.Cmd) (int, error) {
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go cmd.Wait() //nolint:errcheck // a supervisor always ends by killing its own process group
	return cmd.Process.Pid, nil
}

// Group is a directory and its programs, as their owner holds them. Its methods may be called from many goroutines.
type Group struct {
	Dir

	inUse   *os.File        // the pipe that the cleaner reads
	cleaned <-chan struct{} // closed when the cleaner has ended

	mu          sync.Mutex
	lifelines   []*os.File
	supervisors map[string]int // their ids, by the name of the program
	handedOver  bool
	closed      bool
}

// NewTemp is [New] for a directory in TMPDIR, whose name is a prefix and random letters.
func NewTemp(prefix string) (*Group, error) {
	return New(filepath.Join(os.TempDir(), prefix+strings.ToLower(rand.Text()[:8])))
}

// New makes a private directory, which must not exist, and returns a group with no programs.
// The name should be random, so that nobody else makes a directory of that name.
func New(dir string) (*Group, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	// The cleaner starts first, so that there is no moment at which a kill leaves the directory behind.
	cleaner := shell("clean", dir)
	cleaner.ExtraFiles = []*os.File{r}
	if err := withScript(cleaner, cleaner.Start); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		// Whatever has that name is not ours to remove.
		_ = cleaner.Process.Kill()
		_ = cleaner.Wait()
		return nil, errors.Join(err, w.Close())
	}
	cleaned := make(chan struct{})
	go func() {
		defer close(cleaned)
		_ = cleaner.Wait() // Close checks that the directory is gone
	}()
	g := &Group{Dir: Dir(dir), inUse: w, cleaned: cleaned, supervisors: map[string]int{}}
	if err := os.WriteFile(g.File(UsedFile), nil, 0o600); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

// Start runs a program. One that cannot be executed ends at once, with the shell's exit status and reason: see [Dir.Ended].
func (g *Group) Start(p Program) error {
	path, err := filepath.Abs(p.Path)
	if err != nil {
		return fmt.Errorf("start %s: %w", p.Name, err)
	}
	command, env, err := throughShell("/usr/bin/env", append([]string{path}, p.Args...), p.Env)
	if err != nil {
		return fmt.Errorf("start %s: %w", p.Name, err)
	}
	cmd := shell(append([]string{"supervise", g.File(p.Name)}, command...)...)
	cmd.Dir, cmd.Env = cmp.Or(p.WorkDir, string(g.Dir)), env
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.supervise(p.Name, cmd, cmp.Or[Launcher](p.Via, beside{}))
}

// HandOver lets the group outlive this process. It ends once it has not been used for the idle time,
// or up to ten seconds later: see [Dir.Touch]. No program can be started afterwards.
func (g *Group) HandOver(idle time.Duration) error {
	// Some shells compare times by the whole second.
	step := min(max(idle/10, 2*time.Second), 10*time.Second).Truncate(time.Second)
	steps := (idle + step - 1) / step
	cmd := shell("supervise", g.File(keeper), "keep", strconv.Itoa(int(steps)), strconv.Itoa(int(step.Seconds())))
	cmd.Dir = string(g.Dir)
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.supervise(keeper, cmd, beside{}); err != nil {
		return err
	}
	g.handedOver = true
	return nil
}

// supervise makes a program's files and starts its supervisor. It needs the mutex.
func (g *Group) supervise(name string, cmd *exec.Cmd, via Launcher) error {
	if g.closed || g.handedOver {
		return fmt.Errorf("start %s: this process no longer owns %s", name, g.Dir)
	}
	reader, writer, err := makeLifeline(g.File(name + lifeEnding))
	if err != nil {
		return fmt.Errorf("start %s: %w", name, err)
	}
	// Only the supervisor may stay a reader, because others take a reader to mean that the program runs.
	defer reader.Close()
	g.lifelines = append(g.lifelines, writer)
	cmd.Stdout, cmd.ExtraFiles = g.inUse, []*os.File{reader}
	if name == keeper {
		cmd.ExtraFiles = append(cmd.ExtraFiles, g.lifelines...) // its own among them
	}
	err = os.WriteFile(g.File(name+logEnding), nil, 0o600)
	if err == nil {
		err = withScript(cmd, func() (err error) {
			g.supervisors[name], err = via.Launch(cmd)
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("start %s: %w", name, err)
	}
	return nil
}

// makeLifeline makes a named pipe and opens both of its ends.
func makeLifeline(path string) (reader, writer *os.File, err error) {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, nil, fmt.Errorf("make %s: %w", path, err)
	}
	// Opening one end blocks until the other is open, so both are held for a moment.
	both, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, nil, err
	}
	defer both.Close()
	if reader, err = os.Open(path); err != nil {
		return nil, nil, err
	}
	if writer, err = os.OpenFile(path, os.O_WRONLY, 0); err != nil {
		return nil, nil, errors.Join(err, reader.Close())
	}
	return reader, writer, nil
}

// Close kills the programs, and returns when they have ended and the directory is gone.
// After [Group.HandOver] it only lets go of them. It may be called again.
func (g *Group) Close() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
	for _, lifeline := range g.lifelines {
		_ = lifeline.Close()
	}
	_ = g.inUse.Close()
	if g.handedOver {
		return nil
	}
	select {
	case <-g.cleaned:
	case <-time.After(closeTimeout):
		return fmt.Errorf("a program in %s still runs %s after it was killed", g.Dir, closeTimeout)
	}
	return os.RemoveAll(string(g.Dir))
}
