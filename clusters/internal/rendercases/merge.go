package rendercases

import (
	"errors"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/seatrial/seatrial/clusters/render/merge"
)

type mergeInputs struct {
	Base     *appsv1.StatefulSet `json:"base"`
	Override *appsv1.StatefulSet `json:"override"`
}

type mergeExpected struct {
	Result *appsv1.StatefulSet `json:"result"`
	Error  string              `json:"error"`
}

var mergeClasses = map[string]error{"duplicate": merge.ErrDuplicate, "selector": merge.ErrSelector}

func runMerge(data []byte) error {
	c, err := decode[mergeInputs, mergeExpected](data)
	if err != nil {
		return err
	}
	in, want := c.Inputs, c.Expected
	if err := expectsOne(want.Result != nil, want.Error); err != nil {
		return err
	}
	got, failure := merge.StatefulSet(in.Base, in.Override)
	if err := errors.Join(checkClass(failure, want.Error, mergeClasses), unchanged(data, in)); err != nil || want.Error != "" {
		return err
	}
	again, err := merge.StatefulSet(got, in.Override)
	return errors.Join(err,
		same("result", withoutEmpty(generic(want.Result)), withoutEmpty(generic(got))),
		same("merging again", generic(got), generic(again)))
}

// withoutEmpty drops nulls and empty maps and lists from the maps in a JSON value.
func withoutEmpty(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			if v[key] = withoutEmpty(v[key]); v[key] == nil {
				delete(v, key)
			}
		}
		if len(v) == 0 {
			return nil
		}
	case []any:
		for i := range v {
			v[i] = withoutEmpty(v[i])
		}
		if len(v) == 0 {
			return nil
		}
	}
	return value
}
