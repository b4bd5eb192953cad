package check_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/seatrial/seatrial/clusters"
)

var directoryCases = []ruleCase{
	trips("doc-left-out", "kustomize is not run").inDirectoryWith("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"),
	holds("doc-left-out").inDirectoryWith("apiVersion: v1\nkind: Service\nmetadata: {name: web}\n"),
}

func (c ruleCase) inDirectoryWith(yaml string) ruleCase {
	c.third = yaml
	return c.inYAML("\n---\n", "\n---\n\n") // with an edit, only the config as read from files is judged
}

// load reads the files of a case.
func (c ruleCase) load(t *testing.T, yaml, csv string) *clusters.Config {
	t.Helper()
	if c.third == "" {
		return load(yaml, csv)
	}
	directory := t.TempDir()
	for name, text := range map[string]string{"cluster.yaml": yaml, "hardware.csv": csv, "third.yaml": c.third} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config, err := clusters.Load(directory)
	if err != nil {
		t.Fatal(err)
	}
	return config
}
