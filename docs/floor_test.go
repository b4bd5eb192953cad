package docs_test

import (
	"encoding/json"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	utilversion "k8s.io/apimachinery/pkg/util/version"
)

// floor is the oldest controller-runtime that the manual promises to work with.
var floor = requirement{"sigs.k8s.io/controller-runtime", "v0.24.0"}

// aboveTheFloor is what go.mod may require although the floor asks for less.
var aboveTheFloor = []requirement{{"go.yaml.in/yaml/v3", "v3.0.5"}}

type requirement struct{ Path, Version string }

// goMod is the part of a go.mod that binds whoever imports the module.
type goMod struct {
	Go      string
	Require []requirement
}

// goJSON runs a go command that prints JSON.
func goJSON[T any](t *testing.T, args ...string) (result T) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, &result)
	}
	if err != nil {
		t.Fatalf("%s: %v", cmd, err)
	}
	return result
}

// forcedUpgrades lists what importing our module would raise in a project that has theirs.
func forcedUpgrades(ours, theirs goMod) (forced []string) {
	if version.Compare("go"+ours.Go, "go"+theirs.Go) > 0 {
		forced = append(forced, fmt.Sprintf("go %s to %s", theirs.Go, ours.Go))
	}
	has := map[string]string{}
	for _, r := range theirs.Require {
		has[r.Path] = r.Version
	}
	for _, r := range ours.Require {
		old, shared := has[r.Path]
		// A module of Kubernetes pulls the others up with it, also if the project has no use for it.
		if !shared && strings.HasPrefix(r.Path, "k8s.io/") && strings.HasPrefix(r.Version, "v0.") {
			old, shared = has["k8s.io/client-go"]
		}
		if shared && utilversion.MustParseSemantic(old).LessThan(utilversion.MustParseSemantic(r.Version)) {
			forced = append(forced, fmt.Sprintf("%s %s to %s", r.Path, old, r.Version))
		}
	}
	return forced
}

func TestGoModForcesNoUpgradeOnAProjectAtTheFloor(t *testing.T) {
	oldest := goJSON[struct{ GoMod string }](t, "mod", "download", "-json", floor.Path+"@"+floor.Version)
	project := goJSON[goMod](t, "mod", "edit", "-json", oldest.GoMod)
	project.Require = append(append(project.Require, floor), aboveTheFloor...)
	NewWithT(t).Expect(forcedUpgrades(goJSON[goMod](t, "mod", "edit", "-json", "../go.mod"), project)).To(BeEmpty(),
		"go get of seatrial would raise these in a user's production build; see The floor in contributing.md")
}

func TestForcedUpgradesAreFound(t *testing.T) {
	theirs := goMod{"1.26.0", []requirement{{"k8s.io/client-go", "v0.36.0"}, {"a", "v1.9.0"}, {"b", "v1.10.0"}, {"c", "v0.0.0-20260101000000-aaaaaaaaaaaa"}}}
	ours := goMod{"1.26.1", []requirement{
		{"k8s.io/client-go", "v0.36.0"}, {"k8s.io/kubelet", "v0.36.1"},
		{"a", "v1.10.0"}, {"b", "v1.9.0"}, {"c", "v0.0.0-20260202000000-aaaaaaaaaaaa"}, {"only-ours", "v9.0.0"},
	}}
	NewWithT(t).Expect(forcedUpgrades(ours, theirs)).To(HaveExactElements(
		"go 1.26.0 to 1.26.1", "k8s.io/kubelet v0.36.0 to v0.36.1", "a v1.9.0 to v1.10.0", HavePrefix("c "),
	))
}
