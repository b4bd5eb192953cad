package jobs

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/internal/settings"
	"github.com/seatrial/seatrial/internal/suggest"
)

// CheckNarrowing names every axis and value that none of the axes, which may be of several matrices, knows.
func CheckNarrowing(axes []Axis, narrowed Narrowing) error {
	known := map[string]Axis{}
	for _, axis := range axes {
		key := settings.AxisKey(axis.Name)
		union := known[key]
		union.Name, union.Open = axis.Name, union.Open || axis.Open
		if _, narrows := narrowed[key]; narrows {
			for _, value := range axis.Values {
				if !ContainsFold(union.Values, value) {
					union.Values = append(union.Values, value)
				}
			}
		}
		known[key] = union
	}
	var errs []error
	unknown := func(key, what, name string, choices []string) {
		errs = append(errs, fmt.Errorf("%s: %s", settings.AxisVariable(key), suggest.Unknown(what, name, choices)))
	}
	for _, key := range slices.Sorted(maps.Keys(narrowed)) {
		axis, ok := known[key]
		if !ok {
			unknown(key, "axis", key, slices.Sorted(maps.Keys(known)))
			continue
		}
		for _, value := range narrowed[key] {
			if !axis.Open && !ContainsFold(axis.Values, value) {
				unknown(key, axis.Name, value, axis.Values)
			}
		}
	}
	return errors.Join(errs...)
}
