package tree

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// route is the way from the root to a parameter, which need not exist. The text of each segment is a key.
type route []segment

func (r route) keys() []string {
	keys := make([]string, len(r))
	for i, s := range r {
		keys[i] = s.text
	}
	return keys
}

func (r route) String() string { return strings.ReplaceAll(joined(r), param.Join, ".") }

// compounds finds the compound keys of one map.
type compounds struct {
	byName   map[string]string
	byPrefix map[string][]string // the keys under a name that holds only their first parts
}

func (c *compounds) add(key string) {
	if !strings.Contains(key, param.Join) {
		return
	}
	if c.byName == nil {
		c.byName, c.byPrefix = map[string]string{}, map[string][]string{}
	}
	name := strings.ReplaceAll(key, param.Join, ".")
	if c.byName[name] == key {
		return
	}
	c.byName[name] = key
	for i := range len(key) {
		if key[i] == param.Join[0] {
			c.byPrefix[name[:i]] = append(c.byPrefix[name[:i]], key)
		}
	}
}

func (d *document) compoundsOf(n *param.Node) *compounds {
	c := d.compounds[n]
	if c == nil {
		c = &compounds{}
		for f := range n.Fields() {
			c.add(f.Key)
		}
		d.compounds[n] = c
	}
	return c
}

// group returns the compound keys of n that start with prefix, such as the HCL blocks of one type.
func (d *document) group(n *param.Node, prefix string) []string {
	return slices.DeleteFunc(slices.Clone(d.compoundsOf(n).byPrefix[prefix]), func(key string) bool { return n.Get(key) == nil })
}

// resolve turns a name into keys, one step at a time.
func (d *document) resolve(name string, step func(*param.Node, string) (segment, error)) (route, error) {
	if strings.Count(name, ".") >= maxDepth {
		return nil, param.Errorf(0, name, "%v", tooDeep(0))
	}
	var r route
	for n, rest := d.root, name; ; {
		s, err := step(n, rest)
		if err != nil {
			return nil, param.Errorf(0, name, "%v", err)
		}
		if r = append(r, s); s.end == len(rest) {
			return r, nil
		}
		n, rest = n.Get(s.text), rest[s.end+1:]
	}
}

// step returns the key of n that name starts with: one that exists, else the next segment.
func (d *document) step(n *param.Node, name string) (segment, error) {
	best, err := segmentAt(name, 0)
	if n == nil {
		return best, err
	}
	if key, ok := d.key(n, best.text); ok && err == nil {
		best.text = key
	}
	if s, ok := d.spelt(n, name, best.end); ok {
		best, err = s, nil
	}
	if byName := d.compoundsOf(n).byName; byName != nil {
		// The parts of a compound key may be quoted one by one. The next step reports a malformed rest.
		all, _ := segments(name)
		for i := len(all); i > 1 && all[i-1].end > best.end; i-- {
			if key, ok := byName[joined(all[:i])]; ok && n.Get(key) != nil {
				return segment{text: key, end: all[i-1].end}, nil
			}
		}
	}
	return best, err
}

// spelt returns the longest key of n that is spelt as the start of name, and is no shorter than least.
// A shorter key wins if the whole name is found only under that.
func (d *document) spelt(n *param.Node, name string, least int) (longest segment, found bool) {
	for end := len(name); end >= least; end = strings.LastIndexByte(name[:end], '.') {
		key, ok := d.key(n, name[:end])
		if !ok {
			continue
		}
		if end == len(name) || (found || end > least) && d.holds(n.Get(key), name[end+1:]) {
			return segment{text: key, end: end}, true
		}
		if !found {
			longest, found = segment{text: key, end: end}, true
		}
	}
	if found && strings.Contains(longest.text, ".") && isScalar(n.Get(longest.text)) {
		// a.b.c goes beside the key a.b, which keeps its value.
		if all, err := segments(name); err == nil && checkSegments(all, 0) == nil {
			return segment{text: joined(all), quoted: true, end: len(name)}, true
		}
	}
	return longest, found
}

// holds reports whether name leads from n to a value.
func (d *document) holds(n *param.Node, name string) bool {
	for end := len(name); end >= 0; end = strings.LastIndexByte(name[:end], '.') {
		if key, ok := d.key(n, name[:end]); ok && (end == len(name) || d.holds(n.Get(key), name[end+1:])) {
			return true
		}
	}
	return false
}

func isScalar(n *param.Node) bool { return n.Kind > param.Repeated && n.Kind != param.Null }

func (d *document) key(n *param.Node, name string) (key string, ok bool) {
	if n.Get(name) != nil {
		return name, true
	}
	if n.Element && n.Get("@"+name) != nil {
		return "@" + name, true
	}
	key, ok = d.compoundsOf(n).byName[name]
	return key, ok && n.Get(key) != nil
}

func (d *document) at(path []string) *param.Node {
	n := d.root
	for _, key := range path {
		n = n.Get(key)
	}
	return n
}

// existing returns how many keys of r the file has, and the value that they lead to.
func (d *document) existing(r route) (int, *param.Node) {
	n := d.root
	for i, s := range r {
		if n.Get(s.text) == nil {
			return i, n
		}
		n = n.Get(s.text)
	}
	return len(r), n
}

func (d *document) Find(name string) *param.Node {
	r, err := d.resolve(name, d.step)
	if err != nil {
		return nil
	}
	known, n := d.existing(r)
	if known == len(r) {
		return n
	}
	prefix := r[known:].String()
	keys := d.group(n, prefix)
	if len(keys) == 0 {
		return nil
	}
	view := &param.Node{Line: n.Get(keys[0]).Line}
	for _, key := range keys {
		view.Set(key[len(prefix)+1:], n.Get(key))
	}
	return view
}

// Reach says why no parameter of this file could ever go by name. It returns nil if one could.
func (d *document) Reach(name string) error {
	_, err := d.locate(name)
	return err
}

// locate resolves a name, and refuses one that leads nowhere in any format.
func (d *document) locate(name string) (route, error) {
	r, err := d.resolve(name, d.step)
	if err != nil {
		return nil, err
	}
	return r, d.checkRoute(name, r)
}

var subscript = regexp.MustCompile(`\[(-?\d*|\*)\]$`)

func (d *document) checkRoute(name string, r route) error {
	known, n := d.existing(r)
	if known < len(r) && (len(n.Items) > 0 || n.Kind == param.List && r[known].isIndex()) {
		return param.Errorf(n.Line, name, "%s is a list, which can only be replaced whole", r[:known])
	}
	if err := checkSegments(r, known); err != nil {
		return param.Errorf(0, name, "%v", err)
	}
	return nil
}

// checkSegments refuses the segments from r[first] on that are empty or have a subscript, unless they are quoted.
func checkSegments(r route, first int) error {
	for i := first; i < len(r); i++ {
		switch s := r[i]; {
		case s.quoted, strings.Contains(s.text, param.Join):
		case s.text == "":
			return errors.New("a part of the name is empty")
		case strings.HasSuffix(s.text, "]") && subscript.MatchString(s.text):
			list := append(slices.Clone(r[:i]), segment{text: s.text[:strings.IndexByte(s.text, '[')]})
			return fmt.Errorf("a name cannot lead into a list; name %s as a whole, or quote %q if that is a key",
				strings.TrimSuffix(list.String(), "."), s.text)
		}
	}
	return nil
}
