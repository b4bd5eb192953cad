package cases

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/jobs"
	"github.com/seatrial/seatrial/internal/suggest"
)

var (
	// inert matches the parts of a Ginkgo label filter that ask for no one label: regular expressions, and what is negated.
	inert = regexp.MustCompile(`/[^/]*/|!\s*(\([^)]*\)|[^&|,()/]+)`)
	// labelTerm matches "axis:value", "axis: containsAny value" and "axis: containsAny {value, value}".
	labelTerm = regexp.MustCompile(`(?i)([^\s&|!,():]+)\s*:\s*(?:(?:containsAny|containsAll|consistsOf|isSubsetOf)\b\s*)?(\{[^}]*\}|[^&|!,()]+)`)
)

// CheckLabels names each label of a case that a Ginkgo label filter asks for, and that cannot be: no spec
// has it, and no matrix has the value, not even in another shard.
func (r *Registry) CheckLabels(filter string, specLabels []string, narrowed map[string][]string) error {
	known := map[string][]string{}
	for _, d := range r.others(&Def{}) {
		for _, axis := range d.Axes {
			for _, value := range slices.Concat(axis.Values, axis.narrow(narrowed)) {
				known[strings.ToLower(axis.Name)] = append(known[strings.ToLower(axis.Name)], url.QueryEscape(value))
			}
		}
		for _, extra := range d.Extras {
			known["extra"] = append(known["extra"], extra.Name)
		}
	}
	var errs []error
	for _, term := range labelTerm.FindAllStringSubmatch(inert.ReplaceAllString(filter, "|"), -1) {
		axis := strings.ToLower(term[1])
		for value := range strings.SplitSeq(strings.Trim(term[2], "{}"), ",") {
			value = strings.TrimSpace(value)
			if strings.EqualFold(value, "isEmpty") || jobs.ContainsFold(known[axis], value) || hasLabel(specLabels, axis, value) {
				continue
			}
			if values, ok := known[axis]; ok {
				errs = append(errs, fmt.Errorf("label filter: %s", suggest.Unknown(axis, value, slices.Compact(slices.Sorted(slices.Values(values))))))
			} else if meant := axesWith(known, value); len(suggest.Near(axis, meant)) > 0 {
				errs = append(errs, fmt.Errorf("label filter: unknown axis %q%s", axis, suggest.Hint(axis, meant)))
			}
		}
	}
	return errors.Join(errs...)
}

func hasLabel(labels []string, axis, value string) bool {
	return slices.ContainsFunc(labels, func(label string) bool {
		k, v, _ := strings.Cut(label, ":")
		return strings.EqualFold(strings.TrimSpace(k), axis) && strings.EqualFold(strings.TrimSpace(v), value)
	})
}

func axesWith(known map[string][]string, value string) []string {
	var axes []string
	for axis, values := range known {
		if jobs.ContainsFold(values, value) {
			axes = append(axes, axis)
		}
	}
	slices.Sort(axes)
	return axes
}
