package child

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// family is a command with the processes that it has started.
type family struct {
	top        int
	grouped    bool          // the command leads a process group
	terminated []*os.Process // the descendants that have had SIGTERM, other than through that group
}

// target is the argument of kill for the command, with its group if it has one.
func (f *family) target() int {
	if f.grouped {
		return -f.top
	}
	return f.top
}

// signal reaches each member once. An error would only say that one has just ended.
func (f *family) signal(signal syscall.Signal) {
	others := f.others() // while their parents live
	_ = syscall.Kill(f.target(), signal)
	for _, process := range others {
		if _ = process.Signal(signal); signal == syscall.SIGTERM {
			f.terminated = append(f.terminated, process)
		}
	}
}

// killTerminated ends those that have outlived SIGTERM and the command, and so are no longer its descendants.
func (f *family) killTerminated() {
	for _, process := range f.terminated {
		_ = process.Kill()
	}
}

// others returns the descendants that a signal to the target misses. Without ps there are none.
func (f *family) others() (others []*os.Process) {
	table, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=").Output()
	children, groups := map[int][]int{}, map[int]int{}
	for line := range strings.Lines(string(table)) {
		var pid, parent, group int
		if _, err := fmt.Sscan(line, &pid, &parent, &group); err == nil {
			children[parent], groups[pid] = append(children[parent], pid), group
		}
	}
	for queue := children[f.top]; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		if !f.grouped || groups[queue[0]] != f.top {
			if process, err := os.FindProcess(queue[0]); err == nil {
				others = append(others, process)
			}
		}
	}
	return others
}
