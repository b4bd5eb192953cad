package clusters

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/abridged"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/served"
)

// This file checks plain manifests: the Kubernetes objects that stay untyped, so that they keep
// every field. They are documents of their own, or stand in a component set.

// plain is such a manifest, with its source.
type plain struct {
	*unstructured.Unstructured
	file, path string
	source     *yaml.Node
}

// manifests returns the document itself if it is a plain manifest, and those of a component set.
func (d *document) manifests() (all []plain) {
	switch loaded := d.loaded.(type) {
	case *unstructured.Unstructured:
		all = append(all, plain{loaded, d.file, d.shelf.path(loaded.GetName()), d.source})
	case *v1alpha1.ComponentSet:
		sources := manifest.Field(d.source, "spec", "manifests").Content
		for i := range min(len(sources), len(loaded.Spec.Manifests)) {
			if object := &loaded.Spec.Manifests[i]; object.Object != nil { // any other has been reported
				all = append(all, plain{object, d.file, fmt.Sprintf("%s.spec.manifests[%d]", d.shelf.path(loaded.Name), i), sources[i]})
			}
		}
	}
	return all
}

func manifestsOf(documents []*document) (all []plain) {
	for _, d := range documents {
		all = append(all, d.manifests()...)
	}
	return all
}

// catalogueOf knows the CRDs of a config and of the documents that are loaded onto it.
func catalogueOf(c *Config, documents []*document) *catalogue {
	objects := slices.DeleteFunc(slices.Clone(c.Others), func(o *unstructured.Unstructured) bool { return o == nil })
	for _, set := range c.ComponentSets {
		for i := 0; set != nil && i < len(set.Spec.Manifests); i++ {
			objects = append(objects, &set.Spec.Manifests[i])
		}
	}
	for _, m := range manifestsOf(documents) {
		objects = append(objects, m.Unstructured)
	}
	return newCatalogue(objects)
}

// conform adds to the file's documents the findings about the fields of their manifests.
func (f *file) conform(kinds *catalogue, strict bool) {
	unknown := 0
	for _, d := range f.documents {
		r := &yamldoc.Reader{File: d.file, Strict: strict, UnknownFields: unknown}
		d.conform(r, kinds)
		unknown = r.UnknownFields
	}
}

func (d *document) conform(r *yamldoc.Reader, kinds *catalogue) {
	if d.shelf == others && (breaks(d.found, "doc-kind") || breaks(d.found, "doc-api-version")) {
		return
	}
	rewritten := false
	for _, m := range d.manifests() {
		rewritten = m.conform(r, kinds) || rewritten
	}
	if rewritten {
		d.loaded = decode(&yamldoc.Reader{}, d.source, d.shelf).loaded
	}
	if d.found = append(d.found, r.Findings()...); d.shelf == configMaps {
		d.refuseMistakes(kinds)
	}
}

// refuseMistakes makes errors of the unknown fields of a typed document that cannot be newer than its type.
func (d *document) refuseMistakes(kinds *catalogue) {
	shape, _ := kinds.shapeOf(d.kind())
	r := &yamldoc.Reader{File: d.file}
	r.Conform(d.source, d.shelf.path(d.loaded.GetName()), shape)
	for _, mistake := range r.Findings().Errors() {
		if i := slices.IndexFunc(d.found, func(f finding.Finding) bool { return f.Rule == mistake.Rule && f.Path == mistake.Path }); i >= 0 {
			d.found[i] = mistake
		}
	}
}

func (m plain) conform(r *yamldoc.Reader, kinds *catalogue) (rewritten bool) {
	if field := missingIdentity(m.Unstructured); field != "" {
		r.Report(m.source.Line, finding.Errorf("doc-syntax", m.path, "this manifest has no %s, in that letter case and as text; add it, or move the document elsewhere", field))
	}
	version, err := schema.ParseGroupVersion(m.GetAPIVersion())
	if err != nil || version.Empty() && m.GetAPIVersion() != "" {
		r.Report(manifest.Field(m.source, "apiVersion").Line, finding.Errorf("doc-api-version", m.path+".apiVersion", "the apiVersion is malformed; write one such as v1 or apps/v1"))
	}
	if version.Empty() || m.GetKind() == "" {
		return false
	}
	shape, err := kinds.shapeOf(m.GroupVersionKind())
	if err != nil {
		rule, field := "doc-kind", "kind"
		if errors.As(err, new(served.VersionError)) {
			rule, field = "doc-api-version", "apiVersion"
		}
		r.Report(manifest.Field(m.source, field).Line, finding.Errorf(rule, m.path+"."+field, "%v", err))
	}
	return r.Conform(m.source, m.path, shape)
}

func missingIdentity(u *unstructured.Unstructured) string {
	switch {
	case u.GetAPIVersion() == "":
		return "apiVersion"
	case u.GetKind() == "":
		return "kind"
	case u.GetName() == "" && u.GetGenerateName() == "":
		return "metadata.name"
	}
	return ""
}

// changedCRDs reports each CRD that an earlier manifest defines in another way. One that is repeated with the same spec is no fault.
func changedCRDs(manifests []plain) finding.List {
	var found abridged.Findings
	firsts := map[string]plain{}
	for _, m := range manifests {
		if m.GroupVersionKind() != crdKind {
			continue
		}
		if first, repeated := firsts[m.GetName()]; !repeated {
			firsts[m.GetName()] = m
		} else if !equality.Semantic.DeepEqual(first.Object["spec"], m.Object["spec"]) {
			found.Add(finding.Errorf("doc-duplicate", "", "CustomResourceDefinition %q is also defined at %s:%d, with another spec; make them the same, or remove one",
				m.GetName(), first.file, first.source.Line).At(m.file, m.source.Line))
		}
	}
	return found.List()
}
