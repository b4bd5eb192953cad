package proxy

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
)

// State is what the proxy can tell of how busy the operator is.
type State struct {
	// Looking means that the operator has asked for a list, a watch or a custom resource.
	Looking bool
	// Waiting counts the requests that have no answer yet, and Requests all so far.
	Waiting, Requests int
	// Activity grows with each event, each write that changes something, and each request that is no mere poll.
	Activity int
	// StepWrites is how many writes the record had when the operator was last sent a new generation of a custom resource.
	StepWrites int
	// Opened is when the operator last began to watch something new, or first looked.
	Opened time.Time
}

// mostRepeats is how often one request comes, with nothing new in between, before it counts as a poll.
const mostRepeats = 3

// State returns the present one.
func (p *Proxy) State() State {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state
}

// Followed returns the kinds that the operator has read.
func (p *Proxy) Followed() sets.Set[schema.GroupKind] {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.followed.Clone()
}

// Stir says that the operator has been given, or has done, something new.
func (p *Proxy) Stir() { p.update(p.stir) }

func (p *Proxy) stir() {
	p.state.Activity++
	clear(p.repeats)
}

func (p *Proxy) update(change func()) {
	p.mu.Lock()
	change()
	p.mu.Unlock()
	p.cfg.Sender.Notify(false)
}

// begin counts a call as waiting until done is called.
func (p *Proxy) begin(c call) (done func()) {
	key, active := c.req.Method+" "+c.req.URL.Path+" "+c.req.URL.Query().Get("labelSelector"), 0
	p.update(func() {
		if p.repeats[key]++; p.repeats[key] <= mostRepeats || c.Verb == "watch" {
			active = 1
		}
		p.state.Waiting++
		p.state.Requests++
		p.state.Activity += active
		if c.Reads() && !c.kind.Empty() {
			p.followed.Insert(c.kind.GroupKind())
			if !p.state.Looking && (c.Verb != "get" || kinds.IsCustom(c.kind)) {
				p.state.Looking, p.state.Opened = true, time.Now()
			}
		}
	})
	return sync.OnceFunc(func() {
		p.update(func() {
			p.state.Waiting--
			p.state.Activity += active
		})
	})
}
