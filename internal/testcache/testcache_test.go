package testcache_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/testcache"
)

func goTest(t *testing.T, pkg string, variables ...string) string {
	NewWithT(t).Expect(testcache.Disable()).To(Succeed()) // the child's files are inputs of this test
	cmd := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "./testdata/"+pkg)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SEATRIAL_") })
	cmd.Env = append(cmd.Env, variables...)
	output, _ := cmd.CombinedOutput() // which says how it went
	return string(output)
}

func TestAPassDoesNotOutliveItsVariables(t *testing.T) {
	g := NewWithT(t)
	g.Expect(goTest(t, "sizes", "SEATRIAL_AXIS_SIZE=small")).To(HavePrefix("ok"))
	g.Expect(goTest(t, "sizes")).To(ContainSubstring("large is broken"))
	g.Expect(goTest(t, "sizes", "SEATRIAL_AXIS_SIZE=small", "SEATRIAL_BAKEND=kind")).To(ContainSubstring("did you mean SEATRIAL_BACKEND?"))
}

func TestAPassDoesNotOutliveManifestsOutsideTheModule(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(dir, "a.yaml"), []byte("{apiVersion: v1, kind: Service, metadata: {name: a}}"), 0o600)).To(Succeed())
	g.Expect(goTest(t, "manifests", "MANIFESTS="+dir)).To(HavePrefix("ok"))
	g.Expect(os.WriteFile(filepath.Join(dir, "b.yaml"), []byte("{apiVersion: v1}"), 0o600)).To(Succeed())
	g.Expect(goTest(t, "manifests", "MANIFESTS="+dir)).To(ContainSubstring("has no kind"))
}

func TestOnlyWhatGoCanWatchIsCached(t *testing.T) {
	for name, c := range map[string]struct {
		before, file string
		cached       bool
	}{
		"a file of the module":         {"", "early_test.go", true},
		"a file outside the module":    {"", os.DevNull, false},
		"a file read in TestMain":      {"file", "early_test.go", false},
		"a filler applied in TestMain": {"filler", "early_test.go", false},
		"settings read in TestMain":    {"settings", "early_test.go", false},
	} {
		t.Run(name, func(t *testing.T) {
			g, variables := NewWithT(t), []string{"BEFORE=" + c.before, "FILE=" + c.file}
			g.Expect(goTest(t, "early", variables...)).To(HavePrefix("ok"))
			again := goTest(t, "early", variables...)
			g.Expect(again).To(HavePrefix("ok"))
			g.Expect(strings.Contains(again, "(cached)")).To(Equal(c.cached), again)
		})
	}
}
