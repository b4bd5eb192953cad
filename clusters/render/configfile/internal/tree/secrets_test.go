package tree

import (
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

func TestAPasswordThatBreaksTheSyntaxIsNotShown(t *testing.T) {
	for text, f := range map[string]param.Format{
		"# *hunter2\npassword: *hunter2\n":        YAML{},
		"<a>\n<password>x&hunter2</password></a>": XML{},
		"<a>\n<b password='x&hunter2;'/></a>":     XML{},
		"a = 1\npassword = hunter2\n":             TOML{},
		"a = 1\npassword = x hunter2\n":           HCL{},
	} {
		if _, err := f.Parse(text); err == nil || !strings.HasPrefix(err.Error(), "line 2: ") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
