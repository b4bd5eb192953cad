package servers_test

import (
	"fmt"

	"github.com/onsi/gomega/gcustom"
	"github.com/onsi/gomega/types"
)

// A fileMatcher is one of the functions of package filematch.
type fileMatcher func(name string, want any) types.GomegaMatcher

// noValue stands for the value of a key that is alone on its line.
const noValue = "(no value)"

// values returns what seatrial says a parameter is: nothing, one value, or those of several lines.
func (m fileMatcher) values(file, name string) ([]string, error) {
	var items []any
	capture := gcustom.MakeMatcher(func(value any) (bool, error) {
		var several bool
		if items, several = value.([]any); !several {
			items = []any{value}
		}
		return true, nil
	})
	if _, err := m(name, capture).Match(file); err != nil {
		return nil, disagree(checkValues, "seatrial cannot read %s: %v", name, err)
	}
	var values []string
	for _, item := range items {
		if item == true {
			item = noValue
		}
		values = append(values, fmt.Sprint(item))
	}
	return values, nil
}

// counted returns those of a parameter's values that the server uses: all of a list, or else the last.
func counted(k kind, values []string) []string {
	if k.addsUp() || len(values) == 0 {
		return values
	}
	return values[len(values)-1:]
}

func differ(name string, seatrial, server any) error {
	return disagree(checkValues, "%s is %q to seatrial and %q to the server", name, seatrial, server)
}
