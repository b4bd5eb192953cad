// Package golden compares rendered or live objects with a YAML file that is kept beside the test.
//
//	c.StatefulSet("db").Should(match.BeReady(), golden.Match("testdata/db.yaml"))
//	Expect(objects).To(golden.Match("testdata/all.yaml"))
//
// With SEATRIAL_UPDATE_GOLDEN=true, a test writes each file that is missing or differs. That is an
// error if the variable CI is set.
//
// A file leaves out what differs from run to run: UIDs, resource versions, times from the run,
// allocated addresses and the trial's name. It has the objects' status only with [WithStatus].
// In place of a secret value it has a digest.
package golden

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync/atomic"

	"github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/fieldpath"
	"github.com/seatrial/seatrial/internal/settings"
)

type objects = []*unstructured.Unstructured

// Option changes what is compared.
type Option func(*matcher)

// WithStatus keeps the objects' status.
func WithStatus() Option { return func(m *matcher) { m.status = true } }

// Ignoring leaves out of the comparison the fields at and below paths, written as a failure shows them.
// A path that matches nothing in the objects, their types or the file is an error.
func Ignoring(paths ...string) Option {
	ignored := make([]*exemption, len(paths))
	for i, path := range paths {
		ignored[i] = &exemption{path: path}
	}
	return func(m *matcher) { m.ignored = append(m.ignored, ignored...) }
}

type exemption struct {
	path string
	// matched is set once a matcher has found the path. The others that share the option need not.
	matched atomic.Bool
}

// Match matches an object, or a slice of objects in any order, that equals the file.
// A missing file is an error, so it fails a negated assertion too.
func Match(path string, opts ...Option) types.GomegaMatcher {
	m := matcher{path: path}
	for _, opt := range opts {
		opt(&m)
	}
	return m
}

type matcher struct {
	path    string
	status  bool
	ignored []*exemption
}

const howToUpdate = "SEATRIAL_UPDATE_GOLDEN=true"

func (m matcher) Match(actual any) (bool, error) {
	s, err := settings.Load()
	if err != nil {
		return false, err
	}
	if s.UpdateGolden && mustMatch() {
		err := m.update(actual)
		return err == nil, err
	}
	found, err := m.Mismatches(actual)
	return err == nil && len(found) == 0, err
}

func (m matcher) FailureMessage(actual any) string {
	found, _ := m.Mismatches(actual) // Gomega has shown an error of Match in place of this
	text := fmt.Sprintf("Expected the objects to equal %s (to rewrite it, set %s)", m.path, howToUpdate)
	for _, one := range found {
		text += "\n  " + one.String()
	}
	return text
}

func (m matcher) NegatedFailureMessage(any) string {
	return "Expected the objects to differ from " + m.path
}

// RedactsSecrets tells a wait that the matcher may be asked for its message about the objects as they are.
func (matcher) RedactsSecrets() {}

func (m matcher) Mismatches(actual any) ([]diff.Mismatch, error) {
	in, err := read(actual)
	if err != nil {
		return nil, err
	}
	stored, err := load(m.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the golden file %s is missing; to write it, set %s for a test that must match it", m.path, howToUpdate)
	}
	if err != nil {
		return nil, err
	}
	got, err := in.snapshot(stored, m.status)
	if err != nil {
		return nil, err
	}
	if err := m.checkIgnored(in, slices.Concat(stored.objects, got)); err != nil {
		return nil, err
	}
	return m.compare(in.secrets.digestStored(stored.objects, got), in.secrets.digest(got)), nil
}

func (m matcher) compare(want, got objects) []diff.Mismatch {
	return diff.Sets(want, got, func(_ *unstructured.Unstructured, path string) bool {
		return slices.ContainsFunc(m.ignored, func(e *exemption) bool { return diff.Under(path, e.path) })
	})
}

func (m matcher) checkIgnored(in input, compared objects) error {
	if len(m.ignored) == 0 {
		return nil
	}
	var paths fieldpath.Index
	for _, obj := range compared {
		paths.Add(obj.Object, nil)
	}
	for i, obj := range in.objects {
		paths.Add(obj.Object, in.types[i])
	}
	var errs []error
	for _, e := range m.ignored {
		if err := paths.Check(e.path); err == nil {
			e.matched.Store(true)
		} else if !e.matched.Load() {
			errs = append(errs, fmt.Errorf("golden.Ignoring for %s: %w", m.path, err))
		}
	}
	return errors.Join(errs...)
}
