package nameserver

import (
	"slices"
	"strings"
	"sync"
)

// SearchPath returns the full names that a pod of a namespace tries for a name.
func SearchPath(name, namespace string) []string {
	return []string{name + "." + namespace + ".svc." + Domain, name + ".svc." + Domain, name + "." + Domain, name}
}

// Misses tells the names that a client wanted from those that its resolver tried on the way. Many goroutines may use it.
type Misses struct {
	mu    sync.Mutex
	found map[string]bool // by each name that was asked for, whether it has ever existed
}

// Note is told of each query.
func (m *Misses) Note(name string, found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.found == nil {
		m.found = map[string]bool{}
	}
	m.found[name] = m.found[name] || found
}

// Found reports whether a pod of a namespace has ever found a name.
func (m *Misses) Found(name, namespace string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(SearchPath(name, namespace), func(full string) bool { return m.found[full] })
}

// OnTheWay reports whether a name that did not exist was a step of a search, which went on to find a name or to try the bare one.
func (m *Misses) OnTheWay(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	bare, searched := strings.CutSuffix(name, "."+Domain)
	var later []string // the endings that come later on the path
	for step := 0; searched; step++ {
		if _, asked := m.found[bare]; asked || slices.ContainsFunc(later, func(ending string) bool { return m.found[bare+ending] }) {
			return true
		}
		later = append(later, strings.TrimPrefix(name, bare))
		if step == 0 {
			bare, searched = strings.CutSuffix(bare, ".svc")
		} else if dot := strings.LastIndex(bare, "."); step == 1 && dot > 0 {
			bare = bare[:dot] // less the namespace
		} else {
			searched = false
		}
	}
	return false
}
