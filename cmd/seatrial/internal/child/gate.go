package child

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/seatrial/seatrial/internal/socketpair"
)

// gate holds a command back in a process that already has the command's id, so that the guard can learn the id
// before the command does anything. If this process ends first, the command never runs.
//
// That process is a copy of this program, which then becomes the command. A shell in its place would change
// the command's environment, and drop the variables whose names have dots or hyphens.
type gate struct {
	command *exec.Cmd
	path    string
	socket  *os.File // takes a byte to open the gate, and gives the reason why the command cannot be run
}

// gateName is the name under which the copy runs. Its arguments are the socket's descriptor, and the command's path and words.
const gateName = "seatrial-gate"

func init() {
	if len(os.Args) < 4 || os.Args[0] != gateName {
		return
	}
	if fd, err := strconv.Atoi(os.Args[1]); err == nil {
		unix.CloseOnExec(fd)
		socket := os.NewFile(uintptr(fd), gateName)
		if _, err := socket.Read(make([]byte, 1)); err == nil {
			fmt.Fprint(socket, syscall.Exec(os.Args[2], os.Args[3:], os.Environ()))
		}
	}
	os.Exit(1)
}

// startAtGate starts the process of a command that has no extra files.
func startAtGate(command *exec.Cmd) (*gate, error) {
	self, err := thisProgram()
	if err != nil {
		return nil, err
	}
	files, err := inheritedFiles()
	defer func() {
		for _, f := range files {
			f.Close()
		}
	}()
	if err != nil {
		return nil, err
	}
	ours, theirs, err := socketpair.New()
	if err != nil {
		return nil, err
	}
	g := &gate{command: command, path: command.Path, socket: ours}
	command.Args = append([]string{gateName, strconv.Itoa(firstExtraFile + len(files)), command.Path}, command.Args...)
	files = append(files, theirs)
	command.Path, command.ExtraFiles = self, files
	if err := command.Start(); err != nil {
		ours.Close()
		return nil, cmp.Or(command.Err, fmt.Errorf("start a copy of seatrial to become %s: %w", g.path, err))
	}
	return g, nil
}

// open returns once the command runs, or its process has ended. After an error, the process has been waited for.
func (g *gate) open() error {
	defer g.socket.Close()
	_, _ = g.socket.WriteString("\n") // if a signal has ended the process, its status says so
	if reason, _ := io.ReadAll(g.socket); len(reason) > 0 {
		_ = g.command.Wait()
		return fmt.Errorf("%s: %s", g.path, reason)
	}
	return nil
}

// thisProgram returns a path that, on Linux, outlasts an upgrade or a removal of the program's file.
func thisProgram() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	return os.Executable()
}

const firstExtraFile = 3

// inheritedFiles copies the descriptors that a command inherits after the standard ones, as with 3>log, up to
// the first that it does not inherit. That one is free for the socket.
func inheritedFiles() (files []*os.File, err error) {
	for fd := uintptr(firstExtraFile); isInherited(fd); fd++ {
		duplicate, err := unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0)
		if err != nil {
			return files, err
		}
		files = append(files, os.NewFile(uintptr(duplicate), "inherited"))
	}
	return files, nil
}

func isInherited(fd uintptr) bool {
	flags, err := unix.FcntlInt(fd, unix.F_GETFD, 0)
	return err == nil && flags&unix.FD_CLOEXEC == 0
}
