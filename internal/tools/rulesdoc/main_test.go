package main

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/clusters/check"
)

func TestPageIsCurrent(t *testing.T) {
	got, err := os.ReadFile("../../../docs/reference/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(page(check.Rules()), string(got)); diff != "" {
		t.Errorf("docs/reference/rules.md is stale; run go generate ./clusters/check\n%s", diff)
	}
}
