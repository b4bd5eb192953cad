package templating

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/internal/tmpl"
	"github.com/seatrial/seatrial/internal/suggest"
)

// helmFunctions are those of Helm that Sprig lacks. A file that calls one is most likely part of a chart.
var helmFunctions = []string{"include", "required", "tpl", "lookup", "toYaml", "toToml"}

// withHint adds the likely cause to the fault of a template.
func (e *Engine) withHint(err error) error {
	fault, ok := errors.AsType[*tmpl.Error](err)
	switch {
	case !ok, tmpl.Withheld(fault.Undefined):
	case slices.Contains(helmFunctions, fault.Undefined):
		fault.Message += ": it is Helm's, so give seatrial the output of helm template"
	case fault.Undefined != "":
		fault.Message += suggest.Hint(fault.Undefined, e.templates.Functions())
	case fault.Missing != "":
		values, _ := tmpl.DecodeJSON(e.values) // anew, as the template may have tied its own copy into a loop
		fault.Message += keyHint(fault, values)
	case strings.Contains(fault.Message, "templating.absent"):
		fault.Message = e.errAbsent().Error()
	case e.miss != "" && (strings.Contains(fault.Message, "nil") || strings.Contains(fault.Message, "there is no ")):
		fault.Message += "; " + e.miss
	}
	return err
}

// keyHint names a key like the missing one. It looks in the map that the expression leads to from the root.
// A variable, or a dot within range or with, may stand for any map, so it then takes a close match from all.
func keyHint(fault *tmpl.Error, values any) string {
	if path, fromRoot := fault.Path(); fromRoot {
		object, _ := values.(map[string]any)
		for key := range strings.SplitSeq(path, ".") {
			next, has := object[key]
			if hint := suggest.Hint(key, slices.Collect(maps.Keys(object))); !has && key == fault.Missing && hint != "" {
				return hint
			}
			object, _ = next.(map[string]any)
		}
	}
	keys := map[string]bool{}
	collectKeys(values, keys)
	maps.DeleteFunc(keys, func(key string, _ bool) bool { return key == fault.Missing || !suggest.Means(fault.Missing, key) })
	return suggest.Hint(fault.Missing, slices.Collect(maps.Keys(keys)))
}

func collectKeys(value any, keys map[string]bool) {
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			keys[key] = true
			collectKeys(item, keys)
		}
	case []any:
		for _, item := range v {
			collectKeys(item, keys)
		}
	}
}
