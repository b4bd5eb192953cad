package kubelet

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAHooksChangesAreLaidOverThoseOfOthers(t *testing.T) {
	type labels = map[string]string
	for name, c := range map[string]struct{ current, before, after, want labels }{
		"nothing":                     {nil, nil, nil, labels{}},
		"added":                       {labels{"other": "1"}, nil, labels{"k": ""}, labels{"other": "1", "k": ""}},
		"changed":                     {labels{"k": "1"}, labels{"k": "1"}, labels{"k": "2"}, labels{"k": "2"}},
		"removed":                     {labels{"k": "1", "other": "1"}, labels{"k": "1"}, nil, labels{"other": "1"}},
		"changed meanwhile by others": {labels{"k": "2"}, labels{"k": "1"}, labels{"k": "1"}, labels{"k": "2"}},
		"removed meanwhile by others": {nil, labels{"k": "1"}, labels{"k": "1"}, labels{}},
	} {
		NewWithT(t).Expect(applyChanges(c.current, c.before, c.after)).To(Equal(c.want), name)
	}
}
