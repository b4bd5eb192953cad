package fillers

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	strictjson "sigs.k8s.io/json"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/fillers/fill"
)

// ConstraintFiller changes one config constraint. [WithConfigConstraint] chooses which.
type ConstraintFiller = fill.Filler[v1alpha1.ConfigConstraint]

var (
	configMaps = objectList[corev1.ConfigMap, *corev1.ConfigMap]{
		corev1.SchemeGroupVersion.WithKind("ConfigMap"),
		func(c *clusters.Config) *[]*corev1.ConfigMap { return &c.ConfigMaps },
	}
	constraints = objectList[v1alpha1.ConfigConstraint, *v1alpha1.ConfigConstraint]{
		v1alpha1.GroupVersion.WithKind(v1alpha1.ConfigConstraintKind),
		func(c *clusters.Config) *[]*v1alpha1.ConfigConstraint { return &c.Constraints },
	}
)

// WithConfigTemplate sets one file of the template ConfigMap of that name, which it adds if need be.
// The text is a Go template with the Sprig functions.
func WithConfigTemplate(name, file, text string) Filler {
	return configMaps.with(name, fill.Set(func(m *corev1.ConfigMap) { setKey(&m.Data, file, text) }))
}

// RemoveConfigTemplate removes a template ConfigMap with all its files.
func RemoveConfigTemplate(name string) Filler { return configMaps.remove(name) }

// WithConfigConstraint changes the constraint of that name, which it adds if need be.
func WithConfigConstraint(name string, fs ...ConstraintFiller) Filler {
	return constraints.with(name, fs...)
}

// RemoveConfigConstraint removes a constraint.
func RemoveConfigConstraint(name string) Filler { return constraints.remove(name) }

// WithFormat sets the syntax of the files: see [v1alpha1.ConfigConstraintSpec].
func WithFormat(format string) ConstraintFiller {
	return fill.Set(func(c *v1alpha1.ConfigConstraint) { c.Spec.Format = format })
}

// WithSection sets the INI section whose keys go by their bare names.
func WithSection(section string) ConstraintFiller {
	return fill.Set(func(c *v1alpha1.ConfigConstraint) { c.Spec.Section = section })
}

// WithManagedFiles replaces the list of files that are parsed. With none, all are.
func WithManagedFiles(files ...string) ConstraintFiller {
	return fill.Set(func(c *v1alpha1.ConfigConstraint) { c.Spec.Keys = slices.Clone(files) })
}

// WithSchema replaces the OpenAPI v3 schema, given as YAML or JSON. Empty text removes it.
// As in YAML 1.2, on and off are text.
func WithSchema(text string) ConstraintFiller {
	return fill.Func(func(c *v1alpha1.ConfigConstraint) error {
		var schema map[string]any
		if err := yaml.Unmarshal([]byte(text), &schema); err != nil {
			return fmt.Errorf("schema: %w", err)
		}
		data, err := json.Marshal(schema)
		if err != nil {
			return fmt.Errorf("schema: %w", err)
		}
		c.Spec.Schema = nil
		unknown, err := strictjson.UnmarshalStrict(data, &c.Spec.Schema)
		if err := errors.Join(append(unknown, err)...); err != nil {
			return fmt.Errorf("schema: %w", err)
		}
		return unknownInSubschemas(data)
	})
}

// unknownInSubschemas has the loader look under items and additionalProperties, where strict JSON decoding does not.
func unknownInSubschemas(schema []byte) error {
	document := fmt.Sprintf(`{"apiVersion": %q, "kind": %q, "spec": {"schema": %s}}`, v1alpha1.GroupVersion, v1alpha1.ConfigConstraintKind, schema)
	err := clusters.Loader{}.Load(new(clusters.Config), clusters.Source{Name: "schema.json", Reader: strings.NewReader(document)})
	if f, ok := errors.AsType[finding.Finding](err); ok {
		return errors.New(strings.TrimPrefix(f.Message, "spec."))
	}
	return err
}

// WithStaticParameters replaces the list of parameters whose change takes a restart.
func WithStaticParameters(names ...string) ConstraintFiller {
	return fill.Set(func(c *v1alpha1.ConfigConstraint) { c.Spec.Static = slices.Clone(names) })
}

// WithDynamicParameters replaces the list of parameters whose change takes only a reload.
func WithDynamicParameters(names ...string) ConstraintFiller {
	return fill.Set(func(c *v1alpha1.ConfigConstraint) { c.Spec.Dynamic = slices.Clone(names) })
}

// WithImmutableParameters replaces the list of parameters that cannot change on a live workload.
func WithImmutableParameters(names ...string) ConstraintFiller {
	return fill.Set(func(c *v1alpha1.ConfigConstraint) { c.Spec.Immutable = slices.Clone(names) })
}
