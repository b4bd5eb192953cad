package schema

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/scalars"
	"github.com/seatrial/seatrial/internal/suggest"
)

var (
	keywords = strings.Fields(`type format enum properties required additionalProperties patternProperties items
		minimum maximum exclusiveMinimum exclusiveMaximum multipleOf pattern minLength maxLength minItems maxItems
		uniqueItems minProperties maxProperties allOf anyOf oneOf not nullable default description title`)
	// annotations are keywords that the validator does not know, and that ask nothing of a value.
	annotations = strings.Fields("$comment $id $defs examples deprecated writeOnly xml")
)

const longestName = 1000

// check refuses what the validator would fail on, or would pass over without a word.
func check(from *spec.Schema) error {
	if from.Ref.String() != "" {
		return errors.New("$ref is not supported")
	}
	for _, t := range from.Type {
		if !slices.Contains([]string{"object", "array", "string", "integer", "number", "boolean", "null"}, t) {
			return fmt.Errorf("unknown type %q", t)
		}
	}
	for _, pattern := range append(slices.Sorted(maps.Keys(from.PatternProperties)), from.Pattern) {
		if _, err := regexp.Compile(pattern); err != nil {
			return err
		}
	}
	for _, keyword := range slices.Sorted(maps.Keys(from.ExtraProps)) {
		if slices.Contains(annotations, keyword) {
			continue
		}
		hint := suggest.Hint(keyword, keywords)
		if _, isSchema := from.ExtraProps[keyword].(map[string]any); isSchema && hint == "" {
			hint = "; a parameter goes under properties"
		}
		return fmt.Errorf("%.200q is no keyword of OpenAPI 3.0, so it would check nothing%s", keyword, hint)
	}
	if meant := suggest.Typo(from.Format, []string{string(scalars.Storage), string(scalars.Duration), string(scalars.Quantity)}); meant != "" {
		return fmt.Errorf("unknown format %q; did you mean %s?", from.Format, meant)
	}
	for _, name := range append(slices.Collect(maps.Keys(from.Properties)), from.Required...) {
		if len(name) > longestName {
			return fmt.Errorf("a name has more than %d bytes", longestName)
		}
	}
	return checkFit(from)
}

// checkFit refuses a keyword that is about another type than the declared one.
func checkFit(from *spec.Schema) error {
	for _, k := range []struct {
		keyword string
		set     bool
		types   []string
	}{
		{"minimum", from.Minimum != nil, []string{"integer", "number"}},
		{"maximum", from.Maximum != nil, []string{"integer", "number"}},
		{"multipleOf", from.MultipleOf != nil, []string{"integer", "number"}},
		{"format: storage", from.Format == string(scalars.Storage), []string{"integer", "number"}},
		{"pattern", from.Pattern != "", []string{"string"}},
		{"minLength", from.MinLength != nil, []string{"string"}},
		{"maxLength", from.MaxLength != nil, []string{"string"}},
		{"items", from.Items != nil, []string{"array"}},
		{"minItems", from.MinItems != nil, []string{"array"}},
		{"maxItems", from.MaxItems != nil, []string{"array"}},
		{"properties", len(from.Properties) > 0, []string{"object"}},
	} {
		if k.set && len(from.Type) > 0 && !slices.ContainsFunc(k.types, from.Type.Contains) {
			return fmt.Errorf("%s checks nothing of type %s; it needs type %s", k.keyword, from.Type[0], k.types[0])
		}
	}
	return nil
}
