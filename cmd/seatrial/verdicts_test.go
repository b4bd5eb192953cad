package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestVerdicts runs testdata/verdicts/*.txtar: whole configs, each with the verdict that
// EKS Anywhere, or what it hands the config to, gives on it. The commands are those of [TestScripts].
func TestVerdicts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  filepath.Join("testdata", "verdicts"),
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}
