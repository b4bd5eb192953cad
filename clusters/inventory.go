package clusters

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/inventory"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
	"github.com/seatrial/seatrial/internal/manifest"
)

// pool is the inventory that the files of one load give.
type pool struct {
	rows  []inventory.Row // nil if no file gives an inventory
	found finding.List

	withheld []*document
	logins   sets.Set[string]
}

// takeInventory gathers the machines of files. It takes the Secrets of their BMCs out of the files'
// documents, along with the Secrets that earlier loads have named in logins.
func takeInventory(files []*file, logins sets.Set[string]) pool {
	p := pool{logins: logins.Clone()}
	objects := make([]*inventory.Objects, len(files))
	for i, f := range files {
		objects[i] = &f.objects
		p.logins.Insert(f.objects.SecretNames()...)
	}
	var secrets inventory.Objects
	for _, f := range files {
		r := &yamldoc.Reader{File: f.name}
		f.documents = slices.DeleteFunc(f.documents, func(d *document) bool {
			if p.isLogin(d.loaded) {
				secrets.Add(r, d.source)
				p.withheld = append(p.withheld, d)
			}
			return p.isLogin(d.loaded)
		})
		f.found = append(f.found, r.Findings()...)
	}
	inventory.Join(append(objects, &secrets))

	var parts [][]inventory.Row
	for _, f := range files {
		switch {
		case !f.listsHardware:
		case f.table != nil:
			parts = append(parts, inventory.FromCSV(f.table))
		default:
			parts = append(parts, f.objects.Rows)
		}
	}
	switch {
	case len(parts) == 1:
		p.rows = parts[0]
	case len(parts) > 1:
		p.rows, p.found = inventory.Merge(slices.Concat(parts...))
	}
	if len(parts) > 0 && p.rows == nil {
		p.rows = []inventory.Row{}
	}
	return p
}

func (p pool) isLogin(o object) bool {
	kind := o.GetObjectKind().GroupVersionKind()
	return kind.Kind == "Secret" && kind.Group == "" && p.logins.Has(o.GetName())
}

// demandInventory keeps nothing but the inventory of a file that was named as one.
func (f *file) demandInventory() {
	switch {
	case f.table != nil:
	case f.objects.Count > 0 || f.emptyList || len(f.documents) == 0:
		f.listsHardware = f.listsHardware || f.emptyList
		f.keepOnlyInventory()
	default:
		missing := finding.Errorf("csv-columns", "", "the file is given as the inventory, and has neither the header of a CSV nor a Hardware object; check that it is the right one")
		missing.Blocking = true
		f.found, f.documents = append(f.found, missing.At(f.name, 1)), nil
	}
}

// keepOnlyInventory leaves out the documents, except the Secrets that the file's own Machines refer to.
func (f *file) keepOnlyInventory() {
	own := pool{logins: sets.New(f.objects.SecretNames()...)}
	f.leaveOutDocuments(toHaveItRead, func(d *document) string {
		if own.isLogin(d.loaded) {
			return ""
		}
		return "only the inventory is taken from this file"
	})
}

// addInventory appends the rows of a pool, in place of the machines that had their hostnames.
func (c *Config) addInventory(p pool) {
	if p.rows == nil {
		return
	}
	c.dropMadeUpHardware()
	arrived := make(map[string]*inventory.Row, len(p.rows))
	for i := range p.rows {
		arrived[p.rows[i].Machine.Hostname] = &p.rows[i]
	}
	var rows []inventory.Row
	for i, earlier := range c.origin.rows {
		if row := arrived[earlier.Machine.Hostname]; row != nil {
			row.KeepOwner(&c.origin.rows[i])
		} else {
			rows = append(rows, earlier)
		}
	}
	// Each list is allocated once, as a large inventory would otherwise be held five times over.
	machines := append(make([]hardware.Machine, 0, len(c.Hardware)+len(p.rows)), c.Hardware...)
	machines = slices.DeleteFunc(machines, func(m hardware.Machine) bool { return arrived[m.Hostname] != nil })
	for i := range p.rows {
		machines = append(machines, hardware.Machine{})
		p.rows[i].Machine.DeepCopyInto(&machines[len(machines)-1])
	}
	if c.Hardware, c.origin.rows = machines, p.rows; rows != nil {
		c.origin.rows = append(rows, p.rows...)
	}
}

// export is a file that has objects of the inventory. Its text is kept, as their trees would take ten times the memory.
type export struct{ file, text string }

// keepExports remembers the objects of the inventory for Marshal, and sees that no Secret of a BMC is among the Others.
func (c *Config) keepExports(files []*file, p pool) {
	for _, f := range files {
		if f.objects.Count > 0 {
			kept := &export{f.name, f.text}
			c.origin.exports = append(slices.DeleteFunc(slices.Clone(c.origin.exports), func(e *export) bool { return *e == *kept }), kept)
		}
	}
	if len(p.logins) == 0 {
		return
	}
	c.origin.logins, c.origin.withheld = p.logins, slices.Clone(c.origin.withheld)
	c.origin.documents = slices.DeleteFunc(slices.Clone(c.origin.documents), func(d *document) bool {
		if p.isLogin(d.loaded) {
			c.origin.withheld = append(c.origin.withheld, d)
		}
		return p.isLogin(d.loaded)
	})
	c.origin.withheld = append(c.origin.withheld, p.withheld...)
	if objects := others.get(c); slices.ContainsFunc(objects, p.isLogin) {
		others.set(c, slices.DeleteFunc(objects, p.isLogin))
	}
}

// exported returns the objects of the inventory as their files have them. Of those with one name, the last counts.
func (o origin) exported() []*yaml.Node {
	var objects []*yaml.Node
	at := map[[3]string]int{}
	add := func(node *yaml.Node) {
		key := [3]string{manifest.Field(node, "kind").Value, manifest.Field(node, "metadata", "namespace").Value, manifest.Field(node, "metadata", "name").Value}
		if i, repeated := at[key]; repeated && key[2] != "" {
			objects[i] = node
		} else {
			at[key], objects = len(objects), append(objects, node)
		}
	}
	ignore := func(manifest.Problem) {} // loading has reported them
	for _, e := range o.exports {
		for node := range readerOf(e.text, ignore).Documents(e.text) {
			for _, item := range objectsOf(node, ignore) {
				if inventory.Holds(item) {
					add(item)
				}
			}
		}
	}
	for _, d := range o.withheld {
		add(d.source)
	}
	return objects
}
