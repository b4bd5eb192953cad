package proxy

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
)

func (p *Proxy) openStreams() []*stream {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.streams))
}

// subjects returns the views of the operator's own kinds: the custom ones or, if it reads none, all. It needs the lock.
func (p *Proxy) subjects() (views []*view) {
	for s := range p.streams {
		views = append(views, s.view)
	}
	for _, v := range p.views {
		if !v.watched {
			views = append(views, v)
		}
	}
	builtIn := func(v *view) bool { return !kinds.IsCustom(v.call.kind) }
	if custom := slices.DeleteFunc(slices.Clone(views), builtIn); len(custom) > 0 {
		return custom
	}
	return views
}

// HasSubjects reports whether the operator knows of an object of its own kinds.
func (p *Proxy) HasSubjects() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.subjects(), func(v *view) bool { return len(v.objects) > 0 })
}

// Resend tells each watch that each of its objects has been modified, as the resync of an informer would.
// The operator's own kinds are enough, unless all is set.
func (p *Proxy) Resend(all bool) {
	p.mu.Lock()
	subjects := p.subjects()
	p.mu.Unlock()
	p.Stir()
	for _, s := range p.openStreams() {
		if all || slices.Contains(subjects, s.view) {
			p.resend(s)
		}
	}
	p.Stir()
}

func (p *Proxy) resend(s *stream) {
	s.writing.Lock()
	defer s.writing.Unlock()
	p.mu.Lock()
	objects := slices.SortedFunc(maps.Values(s.objects), func(a, b item) int { return strings.Compare(a.Name, b.Name) })
	p.mu.Unlock()
	for _, i := range objects {
		if s.write == nil || s.send(event{watch.Modified, s.typed(i)}) != nil {
			return
		}
		p.update(func() { s.told = i.ResourceVersion })
	}
}

// typed gives an item its kind, which those in a list of Kubernetes' own kinds lack.
func (v *view) typed(i item) item {
	if i.Kind != "" {
		return i
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(i.raw, &fields) // it has been read before
	version, kind := v.call.kind.ToAPIVersionAndKind()
	fields["apiVersion"], _ = json.Marshal(version)
	fields["kind"], _ = json.Marshal(kind)
	i.raw, _ = json.Marshal(fields)
	return i
}
