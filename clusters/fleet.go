package clusters

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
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
	files, err := l.read(sources, new(Config))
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
	homes := fleet.homesOf(pool.rows)
	for i, m := range fleet.members {
		c := &Config{Hardware: slices.Clip(shared.Hardware), origin: origin{rows: shared.origin.rows, homes: homes, home: i}}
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

// NearestHardware returns Hardware in the order in which the cluster takes it. Of a fleet, the rows of
// files that lie with its Cluster come first, and those of files that lie with another Cluster come last.
// The rows are not copies.
func (c *Config) NearestHardware() []hardware.Machine {
	if len(c.origin.homes) == 0 || len(c.Hardware) == 0 {
		return c.Hardware
	}
	var own, common, theirs []int
	for i := range c.Hardware {
		switch home, has := c.origin.homes[c.Hardware[i].Hostname]; {
		case !has:
			common = append(common, i)
		case home == c.origin.home:
			own = append(own, i)
		default:
			theirs = append(theirs, i)
		}
	}
	rows := make([]hardware.Machine, 0, len(c.Hardware))
	for _, i := range slices.Concat(own, common, theirs) {
		rows = append(rows, c.Hardware[i])
	}
	return rows
}

// homesOf returns, by hostname, the index of the member that a row's file lies with.
func (f *fleet) homesOf(rows []inventory.Row) map[string]int {
	homes, ofFile := map[string]int{}, map[string]int{}
	for i := range rows {
		file := rows[i].File()
		if _, known := ofFile[file]; !known {
			ofFile[file] = slices.Index(f.members, f.liesWith(file))
		}
		if home := ofFile[file]; home >= 0 {
			homes[rows[i].Machine.Hostname] = home
		}
	}
	return homes
}

// liesWith returns the only member whose file has the name of this one but for the extension, else the only one near it, else nil.
func (f *fleet) liesWith(file string) *member {
	stem := func(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
	namesakes := slices.DeleteFunc(slices.Clone(f.inDirectory[f.directories[file]]), func(m *member) bool { return stem(m.file) != stem(file) })
	if len(namesakes) == 1 {
		return namesakes[0]
	}
	return f.onlyNear(file)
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
