package clusters

import (
	"slices"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/inventory"
)

// LoadFleet reads files and directories that hold any number of Clusters, as [Loader.LoadFleet] does.
func LoadFleet(paths ...string) ([]*Config, error) {
	return Loader{}.LoadFleet(sourcesAt(paths)...)
}

// LoadFleet reads sources into one Config for each Cluster, in the order of the files. With no
// Cluster or one, it returns the one Config that [Loader.Load] gives.
//
// Each Config has its Cluster and the documents that it refers to. Where several documents have the
// name in a ref, it takes that of the Cluster's own file, then that of its namespace, and then that
// of its directory. A document that nothing refers to goes to the first of these that there is:
//   - the Cluster of its file;
//   - the Cluster that a Workload of its file names;
//   - the only Cluster of its directory, or of the nearest directory around it that has any;
//   - the first management cluster.
//
// Every Config has the whole inventory, and they all share one Hardware slice. Fillers work on
// copies, but call [Config.DeepCopy] before you change a machine yourself.
//
// A finding is in each Config that it concerns, or else in the first. So an error in the inventory
// is in all of them. The error joins the same findings as that of Load, each once. If a source cannot
// be read, there are no Configs.
func (l Loader) LoadFleet(sources ...Source) ([]*Config, error) {
	files, err := l.read(sources)
	if err != nil {
		return nil, err
	}
	fleet := newFleet(files)
	if len(fleet.members) < 2 {
		c := new(Config)
		return []*Config{c}, l.load(c, files)
	}
	pool, shared := takeInventory(files, nil), new(Config)
	shared.addInventory(pool)
	fleet.shareOut(files)
	fleet.shareFindings(files)
	fleet.members[0].found = append(fleet.members[0].found, pool.found...)
	for _, f := range files {
		if f.objects.Count > 0 {
			home := fleet.homeOf(f.name, nil)
			home.exports = append(home.exports, f)
		}
	}

	var configs []*Config
	var errs finding.List
	for _, m := range fleet.members {
		c := &Config{Hardware: slices.Clip(shared.Hardware), origin: origin{rows: shared.origin.rows}}
		documents := m.shelvable(fleet.order)
		found := slices.Concat(m.found, findingsOf(documents), c.addDocuments(documents, l.Strict))
		own := pool
		own.withheld = slices.DeleteFunc(slices.Clone(pool.withheld), func(d *document) bool { return fleet.homeOf(d.file, nil) != m })
		c.keepExports(m.exports, own)
		found = distinct(found)
		c.origin.findings, configs, errs = found, append(configs, c), append(errs, found.Errors()...)
	}
	return configs, distinct(errs).Err()
}

// distinct sorts findings, and drops those that it has already.
func distinct(found finding.List) finding.List {
	seen := map[finding.Finding]bool{}
	found = slices.DeleteFunc(found, func(f finding.Finding) bool {
		repeated := seen[f]
		seen[f] = true
		return repeated
	})
	found.Sort()
	return found
}

// shareFindings gives the members the findings that are about no single document, and those that
// say that a document was not understood, as another member may be the one that lacks it.
func (f *fleet) shareFindings(files []*file) {
	for _, file := range files {
		own, ofHardware := f.byFile[file.name], file.table != nil || file.objects.Count > 0
		for _, found := range file.found {
			concerned := own
			switch {
			case found.Severity == finding.Error && (ofHardware || found.Path == inventory.Path):
				concerned = f.members
			case found.Blocking:
				concerned = f.mayLack(file.name)
			case len(own) == 0:
				concerned = f.members[:1]
			}
			for _, m := range concerned {
				m.found = append(m.found, found)
			}
		}
		lost := slices.DeleteFunc(findingsOf(file.documents), func(found finding.Finding) bool { return !found.Blocking || found.Path != "" })
		if len(lost) > 0 {
			for _, m := range f.mayLack(file.name) {
				m.found = append(m.found, lost...)
			}
		}
	}
}

// mayLack returns the members that a document of a file could have gone to. If the file has a
// Cluster, another member wants nothing from it unless that member refers beyond its own file.
func (f *fleet) mayLack(file string) []*member {
	if len(f.byFile[file]) == 0 {
		return f.members
	}
	return slices.DeleteFunc(slices.Clone(f.members), func(m *member) bool { return m.file != file && !m.looksElsewhere })
}
