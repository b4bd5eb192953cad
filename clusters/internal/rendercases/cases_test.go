package rendercases

import (
	"flag"
	"testing"
)

var dir = flag.String("cases", "../../../testdata/cases", "the directory of cases that TestCases runs")

func TestCases(t *testing.T) {
	cases, err := Load(*dir)
	if err != nil {
		t.Error(err)
	}
	server, passed := server(t), 0
	for _, c := range cases {
		t.Run(c.File+"/"+c.Name, func(t *testing.T) {
			if err := c.Run(t.Context(), server); err != nil {
				t.Fatal(err)
			}
			passed++
		})
	}
	t.Logf("%d of %d cases passed", passed, len(cases))
}
