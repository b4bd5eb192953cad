// Package rendercases runs files of inputs and expected results against the renderers.
// docs/reference/case-formats.md describes the four formats; "make cases" is the way in.
package rendercases

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/controller-runtime/pkg/client"
	strictjson "sigs.k8s.io/json"
)

// Case is one entry of a file. It is decoded only when it runs, so a faulty one fails alone.
type Case struct {
	File string // relative to the directory
	Line int
	Name string
	node *yaml.Node
}

// Server returns a client of an API server that knows our kinds and runs no controller.
// Only the etcd cases call it.
type Server func(context.Context) (client.Client, error)

// Load reads every file in and below dir, except hidden ones. It returns the cases of the files that
// can be read together with an error for each other file.
func Load(dir string) ([]Case, error) {
	var cases []Case
	var errs []error
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", dir, err)
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case entry.IsDir() || hidden:
			return nil
		}
		found, err := loadFile(dir, name)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", name, err))
		}
		cases = append(cases, found...)
		return nil
	})
	if err == nil && len(cases)+len(errs) == 0 {
		err = fmt.Errorf("%s has no files of cases", dir)
	}
	return cases, errors.Join(append(errs, err)...)
}

func loadFile(dir, name string) ([]Case, error) {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return nil, err
	}
	var cases []Case
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	for {
		var file struct{ Cases []yaml.Node }
		if err := decoder.Decode(&file); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("not a file of cases: %w", err)
		}
		for _, node := range file.Cases {
			var head struct{ Name string }
			_ = node.Decode(&head) // Run reports a case that does not decode
			cases = append(cases, Case{File: name, Line: node.Line, Name: head.Name, node: &node})
		}
	}
	if len(cases) == 0 {
		return nil, errors.New(`not a file of cases: there is no entry under "cases"`)
	}
	return cases, nil
}

// Run returns what is wrong with the case or with the product.
func (c Case) Run(ctx context.Context, server Server) error {
	if err := c.run(ctx, server); err != nil {
		return fmt.Errorf("%s:%d: %s: %w", c.File, c.Line, c.Name, err)
	}
	return nil
}

func (c Case) run(ctx context.Context, server Server) error {
	data, err := toJSON(c.node)
	if err != nil {
		return err
	}
	outline, err := decode[map[string]json.RawMessage, map[string]any](data)
	if err != nil {
		return err
	}
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return outline.Inputs[key] != nil || outline.Expected[key] != nil })
	}
	switch {
	case c.Name == "":
		return errors.New("the case has no name")
	case has("cluster", "steps"):
		return runEtcd(ctx, data, server)
	case has("manifests", "profile", "replicas", "workloads"):
		return runHA(data)
	case has("override", "result"):
		return runMerge(data)
	case has("constraint", "policy", "overlay", "updates", "values", "previous", "files", "parsed", "base"):
		return runConfig(data)
	}
	return fmt.Errorf("the inputs %v fit none of the four formats", slices.Sorted(maps.Keys(outline.Inputs)))
}

type parts[I, E any] struct {
	Name     text `json:"name"`
	Inputs   I    `json:"inputs"`
	Expected E    `json:"expected"`
}

// decode refuses unknown keys at any depth.
func decode[I, E any](data []byte) (c parts[I, E], err error) {
	unknown, err := strictjson.UnmarshalStrict(data, &c)
	return c, errors.Join(append(unknown, err)...)
}

// unchanged checks inputs that the product has seen against a fresh decoding of the case.
func unchanged[I any](data []byte, inputs I) error {
	fresh, err := decode[I, json.RawMessage](data)
	if err == nil && !reflect.DeepEqual(fresh.Inputs, inputs) {
		err = errors.New("the inputs were changed")
	}
	return err
}

var errNothingExpected = errors.New("the case expects nothing")

// expectsOne checks that a case expects a result or an error, and not both.
func expectsOne(result bool, class string) error {
	switch {
	case result && class != "":
		return errors.New("the case expects both a result and an error")
	case !result && class == "":
		return errNothingExpected
	}
	return nil
}

// checkClass compares an error with the class that the case expects, "" for success.
func checkClass(err error, class string, classes map[string]error) error {
	switch want, known := classes[class]; {
	case class == "" && err != nil:
		return fmt.Errorf("unexpected error: %w", err)
	case class == "":
		return nil
	case !known:
		return fmt.Errorf("the error class %q is none of %v", class, slices.Sorted(maps.Keys(classes)))
	case err == nil:
		return fmt.Errorf("expected the error %s, got none", class)
	case !errors.Is(err, want):
		return fmt.Errorf("expected the error %s, got: %w", class, err)
	}
	return nil
}

func same(what string, want, got any, options ...cmp.Option) error {
	if diff := cmp.Diff(want, got, options...); diff != "" {
		return fmt.Errorf("%s (-expected +got):\n%s", what, diff)
	}
	return nil
}
