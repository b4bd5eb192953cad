package clusters

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/finding"
)

// member is a Cluster of a fleet, with all that goes into its Config.
type member struct {
	file    string
	cluster *anywhere.Cluster
	// documents is true for those that are referred to, and false for those that merely lie near.
	documents map[*document]bool
	// looksElsewhere says that the Cluster's own file lacks a document that is referred to.
	looksElsewhere bool

	found   finding.List
	exports []*file
}

// fleet shares out the documents of files among their Clusters.
type fleet struct {
	members []*member
	manager *member // the first management cluster, or else the first of all

	byFile, byName     map[string][]*member
	inDirectory, below map[string][]*member    // by absolute path
	directories        map[string]string       // the absolute path of each file's directory
	named              map[string][]*member    // by file: the Clusters that its Workloads name
	managers           map[string]*member      // by file: as manager, among the file's own Clusters
	inNamespace        map[[2]string][]*member // by file and namespace

	candidates map[lookup][]*document
	order      map[*document]int
	taken      map[*document]bool
}

// newFleet finds the Clusters. One that its file repeats is one member, whose Config reports the repeat.
func newFleet(files []*file) *fleet {
	f := &fleet{
		byFile: map[string][]*member{}, byName: map[string][]*member{}, inDirectory: map[string][]*member{}, below: map[string][]*member{},
		directories: map[string]string{}, named: map[string][]*member{}, managers: map[string]*member{}, inNamespace: map[[2]string][]*member{},
		candidates: map[lookup][]*document{}, order: map[*document]int{}, taken: map[*document]bool{},
	}
	known := map[[3]string]*member{}
	for _, file := range files {
		directory, _ := filepath.Abs(filepath.Dir(file.name)) // without a working directory, all files count as neighbours
		f.directories[file.name] = directory
		for _, d := range onShelf(file.documents, clusterShelf) {
			key := [3]string{d.file, d.loaded.GetNamespace(), d.loaded.GetName()}
			if known[key] == nil {
				known[key] = &member{file: d.file, documents: map[*document]bool{}}
				f.add(known[key], d.loaded.GetNamespace(), d.loaded.GetName())
			}
			known[key].cluster, known[key].documents[d], f.taken[d] = d.loaded.(*anywhere.Cluster), true, true
		}
		f.managers[file.name] = firstManager(f.byFile[file.name])
	}
	f.manager = firstManager(f.members)
	return f
}

func (f *fleet) add(m *member, namespace, name string) {
	directory, where := f.directories[m.file], [2]string{m.file, namespace}
	f.inNamespace[where] = append(f.inNamespace[where], m)
	f.members, f.byFile[m.file], f.byName[name] = append(f.members, m), append(f.byFile[m.file], m), append(f.byName[name], m)
	f.inDirectory[directory] = append(f.inDirectory[directory], m)
	for _, around := range ancestors(directory) {
		f.below[around] = append(f.below[around], m)
	}
}

// ancestors returns a path and the directories around it, the nearest first.
func ancestors(directory string) []string {
	all := []string{directory}
	for ; filepath.Dir(directory) != directory; directory = filepath.Dir(directory) {
		all = append(all, filepath.Dir(directory))
	}
	return all
}

func firstManager(members []*member) *member {
	if len(members) == 0 {
		return nil
	}
	return members[max(0, slices.IndexFunc(members, func(m *member) bool { return m.cluster.SelfManaged() }))]
}

// shareOut gives each document to the members that refer to it, or else to its home.
func (f *fleet) shareOut(files []*file) {
	documents := documentsOf(files)
	for i, d := range documents {
		f.order[d] = i
		for _, key := range f.lookups(d.kind().GroupKind(), d.loaded.GetName(), d.file, d.loaded.GetNamespace()) {
			f.candidates[key] = append(f.candidates[key], d)
		}
		if w, ok := d.loaded.(*v1alpha1.Workload); ok && w.Spec.ClusterName != "" {
			if named := f.byName[w.Spec.ClusterName]; len(named) > 0 && len(f.named[d.file]) < 2 && !slices.Contains(f.named[d.file], named[0]) {
				f.named[d.file] = append(f.named[d.file], named[0])
			}
		}
	}
	for _, m := range f.members {
		f.followCluster(m)
	}
	for _, d := range documents {
		if w, ok := d.loaded.(*v1alpha1.Workload); ok {
			home := f.homeOf(d.file, d)
			home.documents[d], f.taken[d] = true, true
			f.followWorkload(home, d.file, w)
		}
	}
	for _, d := range documents {
		if !f.taken[d] {
			f.homeOf(d.file, d).documents[d] = false
		}
	}
}

// homeOf returns the member for what nothing refers to: a document, or with d nil, a whole file.
func (f *fleet) homeOf(file string, d *document) *member {
	own := f.byFile[file]
	if len(own) == 1 {
		return own[0]
	}
	if d != nil {
		if w, ok := d.loaded.(*v1alpha1.Workload); ok && w.Spec.ClusterName != "" && len(f.byName[w.Spec.ClusterName]) > 0 {
			return f.byName[w.Spec.ClusterName][0]
		}
	}
	if named := f.named[file]; len(named) == 1 && (d == nil || d.kind().Kind != v1alpha1.WorkloadKind) {
		return named[0]
	}
	if len(own) > 1 {
		if d != nil && d.loaded.GetNamespace() != "" {
			if same := f.inNamespace[[2]string{file, d.loaded.GetNamespace()}]; len(same) == 1 {
				return same[0]
			}
		}
		return f.managers[file]
	}
	return cmp.Or(f.onlyNear(file), f.manager)
}

// onlyNear returns the only member of a file's directory, or of the nearest directory around it that has any, or nil.
func (f *fleet) onlyNear(file string) *member {
	for _, directory := range ancestors(f.directories[file]) {
		near := f.inDirectory[directory]
		if len(near) == 0 {
			near = f.below[directory]
		}
		if len(near) == 1 {
			return near[0]
		}
		if len(near) > 1 {
			break
		}
	}
	return nil
}

// shelvable returns the member's documents in the order of the files. One that merely lies near must
// not replace one of the same name that is referred to. It is a repeat if it has the same namespace,
// so it goes first, and otherwise it becomes one of the Others.
func (m *member) shelvable(order map[*document]int) []*document {
	type slot struct {
		kind schema.GroupKind
		name string
	}
	all := slices.SortedFunc(maps.Keys(m.documents), func(a, b *document) int { return cmp.Compare(order[a], order[b]) })
	referred := map[slot]*document{}
	for _, d := range all {
		if m.documents[d] {
			referred[slot{d.kind().GroupKind(), d.loaded.GetName()}] = d
		}
	}
	var repeats, rest []*document
	for _, d := range all {
		own := new(*d) // shelving may change it, and other members may have it too
		switch rival := referred[slot{d.kind().GroupKind(), d.loaded.GetName()}]; {
		case m.documents[d] || rival == nil:
			rest = append(rest, own)
		case rival.loaded.GetNamespace() == d.loaded.GetNamespace():
			repeats = append(repeats, own)
		default:
			rest = append(rest, d.asOther())
		}
	}
	return append(repeats, rest...)
}
