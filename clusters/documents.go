package clusters

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/abridged"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
	"github.com/seatrial/seatrial/internal/manifest"
)

// document is an object as it was loaded. It does not change, so copies of a Config share it.
type document struct {
	shelf  *shelf
	file   string
	source *yaml.Node
	loaded object
	found  finding.List
}

func (d *document) place() string { return fmt.Sprintf("%s:%d", d.file, d.source.Line) }

func (d *document) kind() schema.GroupVersionKind {
	if d.shelf == others {
		return d.loaded.GetObjectKind().GroupVersionKind()
	}
	return d.shelf.kind
}

// asOther returns the document as one of Others, for a Config that has no place for it on its shelf.
func (d *document) asOther() *document {
	other := decode(&yamldoc.Reader{File: d.file}, d.source, others)
	other.found = d.found
	return other
}

func decode(r *yamldoc.Reader, source *yaml.Node, s *shelf) *document {
	d := &document{shelf: s, file: r.File, source: source, loaded: s.empty()}
	var target any = d.loaded
	if other, ok := d.loaded.(*unstructured.Unstructured); ok {
		target = &other.Object // which needs no kind
	}
	r.Decode(source, s.path(manifest.Field(source, "metadata", "name").Value), target, s.own())
	// kubectl's copy of the whole object may hold a secret. Only the source keeps it, for Marshal.
	if annotations := d.loaded.GetAnnotations(); annotations[corev1.LastAppliedConfigAnnotation] != "" {
		if delete(annotations, corev1.LastAppliedConfigAnnotation); len(annotations) == 0 {
			annotations = nil
		}
		d.loaded.SetAnnotations(annotations)
	}
	return d
}

// addDocuments puts the documents of one call of Load on their shelves.
func (c *Config) addDocuments(documents []*document, strict bool) finding.List {
	found := slices.Concat(c.setAside(documents), changedCRDs(manifestsOf(documents)))
	setNamesakesAside(documents)
	if slices.ContainsFunc(documents, func(d *document) bool { return d.shelf == clusterShelf }) {
		c.dropMadeUpCluster()
	}
	for _, s := range shelves {
		if arrivals := onShelf(documents, s); len(arrivals) > 0 {
			found = append(found, c.shelve(s, arrivals, strict)...)
		}
	}
	return found
}

func (c *Config) shelve(s *shelf, arrivals []*document, strict bool) finding.List {
	var found abridged.Findings
	objects, at, latest := s.get(c), map[string]int{}, map[string]*document{}
	for i, o := range objects {
		if key, unique := s.slot(o); unique {
			at[key] = i
		}
	}
	for _, d := range arrivals {
		key, unique := s.slot(d.loaded)
		if first := latest[key]; first != nil && d.kind() != crdKind {
			found.Add(duplicate(first, d, strict))
		}
		i, replaces := at[key]
		if !replaces {
			i, objects = len(objects), append(objects, nil)
		}
		objects[i] = d.loaded.DeepCopyObject().(object)
		if unique {
			at[key], latest[key] = i, d
		}
	}
	s.set(c, objects)
	c.origin.documents = slices.DeleteFunc(slices.Concat(c.origin.documents, arrivals), func(d *document) bool {
		key, _ := s.slot(d.loaded)
		return d.shelf == s && latest[key] != nil && latest[key] != d
	})
	return found.List()
}

func onShelf(documents []*document, s *shelf) []*document {
	return slices.DeleteFunc(slices.Clone(documents), func(d *document) bool { return d.shelf != s })
}

func duplicate(first, again *document, strict bool) finding.Finding {
	f := finding.Warnf("doc-duplicate", "", "%s %q is also defined at %s, and only this one counts; remove or rename one of them",
		again.loaded.GetObjectKind().GroupVersionKind().Kind, again.loaded.GetName(), first.place())
	if again.shelf == clusterShelf && first.file == again.file {
		f.Path = clusterShelf.field // EKS Anywhere refuses such a file, and package check knows it by this path
	}
	if strict || again.shelf.own() && !equality.Semantic.DeepEqual(first.loaded, again.loaded) {
		f.Severity = finding.Error
	}
	return f.At(again.file, again.source.Line)
}

// setNamesakesAside moves to the other documents each ConfigMap that has the name of one in another
// namespace, since their shelf knows them by name alone.
func setNamesakesAside(documents []*document) {
	homes := map[string]string{}
	for _, d := range onShelf(documents, configMaps) {
		namespace := cmp.Or(d.loaded.GetNamespace(), corev1.NamespaceDefault)
		if home, taken := homes[d.loaded.GetName()]; !taken {
			homes[d.loaded.GetName()] = namespace
		} else if home != namespace {
			*d = *d.asOther()
		}
	}
}

// setAside moves to the other documents those that a Config has no place for: a second Cluster,
// which is an error, and the datacenters beside the one in use.
func (c *Config) setAside(documents []*document) finding.List {
	var found abridged.Findings
	move := func(d *document) { *d = *d.asOther() }
	cluster := c.Cluster
	loaded := onShelf(documents, clusterShelf)
	for _, d := range loaded {
		if first := loaded[0]; d.loaded.GetName() != first.loaded.GetName() {
			f := finding.Errorf("doc-one-cluster", "", "this is a second Cluster, after %q at %s; load each cluster by itself, or all of them with LoadFleet", first.loaded.GetName(), first.place())
			f.Blocking = true
			found.Add(f.At(d.file, d.source.Line))
			move(d)
		} else {
			cluster = d.loaded.(*anywhere.Cluster)
		}
	}
	candidates := onShelf(documents, datacenters)
	if len(candidates) < 2 {
		return found.List()
	}
	used := candidates[0].loaded.GetName()
	if cluster != nil && slices.ContainsFunc(candidates, func(d *document) bool { return d.loaded.GetName() == cluster.Spec.DatacenterRef.Name }) {
		used = cluster.Spec.DatacenterRef.Name
	}
	for _, d := range candidates {
		if d.loaded.GetName() != used {
			move(d)
		}
	}
	return found.List()
}
