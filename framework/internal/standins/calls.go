package standins

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/internal/secret"
)

// The kinds of call.
const (
	TCP  = "tcp"
	HTTP = "http"
	Exec = "exec"
	DNS  = "dns"
)

// Call has the same fields as framework.Call, which documents them.
type Call struct {
	Kind         string
	Address      string
	Service, Pod string
	Port         int
	Method, Path string
	Container    string
	Command      []string
	ExitCode     int
	Unanswered   string
	Writes       int
}

// String says what was called. It hides the secrets that a command gives away by itself.
func (c Call) String() string {
	switch c.Kind {
	case DNS:
		return "look up " + c.Address
	case Exec:
		return fmt.Sprintf("exec in pod %s, container %s: %s", c.Pod, c.Container, quoted(secret.Args(c.Command, secret.Hide)))
	}
	var way []string
	if c.Service != "" {
		way = append(way, "Service "+c.Service)
	}
	if c.Pod != "" {
		way = append(way, "pod "+c.Pod)
	}
	text := "connect to " + c.Address
	if c.Kind == HTTP {
		text = c.Method + " " + c.Address + c.Path
	}
	if len(way) > 0 {
		text += " (" + strings.Join(way, ", ") + ")"
	}
	return text
}

// quoted leaves a word with a quotation mark as it is, because escaping that would disguise a secret in it.
func quoted(words []string) string {
	words = slices.Clone(words)
	for i, word := range words {
		if !strings.Contains(word, "'") && word != secret.Mark {
			words[i] = shellescape.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

// entry is a call with what a report needs.
type entry struct {
	Call
	advice  []string
	queried bool // it is a query of the name server, and may be one step of a search
}

// journal holds the calls in the order in which they began.
type journal struct {
	// arriving is read-locked for each call that has been made and is not on record yet.
	arriving sync.RWMutex

	mu      sync.Mutex
	entries []*entry
}

func (j *journal) add(e entry, writes int) *entry {
	j.mu.Lock()
	defer j.mu.Unlock()
	e.Writes = writes
	j.entries = append(j.entries, &e)
	return &e
}

func (j *journal) amend(e *entry, change func(*entry)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(e)
}

// expect holds readers up until the returned function is called.
func (j *journal) expect() (recorded func()) {
	j.arriving.RLock()
	return j.arriving.RUnlock
}

func (n *Network) record(e entry) *entry {
	n.noteRefused()
	return n.journal.add(e, n.cfg.Writes())
}

func (n *Network) entries() (all []entry) {
	n.noteRefused()
	n.journal.arriving.Lock()
	defer n.journal.arriving.Unlock()
	n.journal.mu.Lock()
	defer n.journal.mu.Unlock()
	for _, e := range n.journal.entries {
		if !e.queried || !n.misses.OnTheWay(e.Address) {
			all = append(all, *e)
		}
	}
	return all
}

// Calls returns the calls so far, oldest first.
func (n *Network) Calls() (calls []Call) {
	for _, e := range n.entries() {
		e.Command = slices.Clone(e.Command)
		calls = append(calls, e.Call)
	}
	return calls
}
