package proc

// Tree is the processes of one program: its supervisor, and all that descend from it.
type Tree struct{ root int }

// Tree returns the processes of a program that this process has started.
func (g *Group) Tree(name string) Tree {
	g.mu.Lock()
	defer g.mu.Unlock()
	return Tree{g.supervisors[name]}
}

// Wakefulness is what the threads of a [Tree] are doing.
type Wakefulness int

// The answers of [Tree.Wakefulness].
const (
	// Unknown means that the system does not tell.
	Unknown Wakefulness = iota
	// Awake means that a thread has run during the call, or is waiting for a processor or a disk.
	Awake
	// Asleep means that at one instant during the call, every thread was waiting for input or for the clock.
	// So whatever was written to one of their sockets before the call has been dealt with, however busy the machine is.
	Asleep
)
