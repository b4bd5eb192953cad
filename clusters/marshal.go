package clusters

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
)

// Marshal returns the documents of c as one YAML file, the Cluster first. A document that was
// loaded keeps its unknown fields, its comments and the order of its keys, also after a change.
//
// The licence token is written as it is. Hardware objects, and the Machines and Secrets of their BMCs,
// come last and are written as they were loaded, secrets included. [Config.Hardware] itself is not
// written: see [hardware.Write] and [hardware.Objects].
func Marshal(c *Config) ([]byte, error) {
	var documents []*yaml.Node
	for _, s := range shelves {
		objects, err := c.track(s)
		if err != nil {
			return nil, err
		}
		for _, o := range objects {
			documents = append(documents, o.Merge())
		}
	}
	return yamldoc.Encode(append(documents, c.origin.exported()...))
}

// tracked is an object of a Config, with the document that it was loaded from, if any.
type tracked struct {
	yamldoc.Versions
	file string
}

func (c *Config) track(s *shelf) ([]tracked, error) {
	documents := onShelf(c.origin.documents, s)
	var originals []object
	for _, d := range documents {
		originals = append(originals, d.loaded)
	}
	loaded, err := s.trees(originals)
	if err != nil {
		return nil, err
	}
	current, err := s.trees(s.get(c))
	if err != nil {
		return nil, err
	}
	objects := make([]tracked, len(current))
	for i, was := range yamldoc.Pair(loaded, current) {
		objects[i].Current = current[i]
		if s.single {
			was = len(loaded) - 1
		}
		if was >= 0 {
			objects[i].Source, objects[i].Loaded, objects[i].file = documents[was].source, loaded[was], documents[was].file
		}
	}
	return objects, nil
}

// trees encodes objects, and names the kind of those that were built in Go without one.
func (s *shelf) trees(objects []object) ([]*yaml.Node, error) {
	trees := make([]*yaml.Node, len(objects))
	for i, o := range objects {
		if s != others && o.GetObjectKind().GroupVersionKind().Kind == "" {
			o = o.DeepCopyObject().(object)
			o.GetObjectKind().SetGroupVersionKind(s.kind)
		}
		var err error
		if trees[i], err = yamldoc.Tree(o); err != nil {
			return nil, fmt.Errorf("encode %s: %w", s.path(o.GetName()), err)
		}
		yamldoc.MoveToFront(trees[i], "apiVersion")
	}
	return trees, nil
}
