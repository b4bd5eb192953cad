package tree

import "github.com/seatrial/seatrial/clusters/render/configfile/internal/param"

type yamlDocument struct{ *document }

func (d yamlDocument) Merge(overlay param.Document, onlyMissing bool) (string, error) {
	o := overlay.(yamlDocument)
	dropEmptySections(o.root, d.root)
	return d.document.Merge(o.document, onlyMissing)
}

// dropEmptySections takes out of an overlay's map the keys that have nothing after them, and the maps that
// hold nothing else. YAML reads such a key as a null, but its author has commented its children out, and
// has not asked to delete the base's. Lists are data, and so is a {} where the base has nothing.
func dropEmptySections(n, base *param.Node) {
	for f := range n.Fields() {
		if f.Value.Kind == param.Map && f.Value.Len() == 0 && base.Get(f.Key) == nil {
			continue
		}
		dropEmptySections(f.Value, base.Get(f.Key))
		node := yamlOf(f.Value).node.target()
		if f.Value.Kind == param.Map && f.Value.Len() == 0 || node.isEmpty() && node.Style == 0 {
			n.Set(f.Key, nil)
		} else if f.Value.Edited {
			n.Edited = true
		}
	}
}
