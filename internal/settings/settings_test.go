package settings_test

import (
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/settings"
)

func TestValuesAsPeopleTypeThem(t *testing.T) {
	NewWithT(t).Expect(settings.Parse([]string{
		"SEATRIAL_BACKEND=Kind\r", "SEATRIAL_K8S_VERSION= v1.33", "SEATRIAL_KEEP=YES", "SEATRIAL_WARM=0", "SEATRIAL_SHRINK=", "SEATRIAL_TIMEOUT=90s",
		"SEATRIAL_SHARD=2 / 5", "SEATRIAL_AXIS_os=ubuntu, redhat,", "KIND_EXPERIMENTAL_PROVIDER=docker", "SEATRIAL_KIND_PROVIDER=podman", "CI=woodpecker",
		"SEATRIAL_ASSET_SOURCES=Build; conda,build,",
	})).To(Equal(settings.Settings{
		Backend: "kind", K8sVersion: "1.33", Keep: true, Timeout: 90 * time.Second, Shard: settings.Shard{Index: 2, Count: 5},
		Axes: map[string][]string{"OS": {"ubuntu", "redhat"}}, KindProvider: "podman", CI: true,
		AssetSources: []settings.AssetSource{settings.Build, settings.Conda},
	}))
	NewWithT(t).Expect(settings.Parse([]string{"CI=false"})).To(BeZero())
}

func TestEveryMistakeIsNamedAtOnce(t *testing.T) {
	mistakes := map[string]string{
		"SEATRIAL_ARTEFACTS=out":     "unknown variable SEATRIAL_ARTEFACTS; did you mean SEATRIAL_ARTIFACTS?",
		"SEATRIAL_WRAM=1":            "did you mean SEATRIAL_WARM?",
		"seatrial_keep=1":            "unknown variable seatrial_keep; did you mean SEATRIAL_KEEP?",
		"SEATRIAL_AXES_OS=ubuntu":    "did you mean SEATRIAL_AXIS_OS?",
		"SEATRIAL_COLOUR=red":        "unknown variable SEATRIAL_COLOUR; there are SEATRIAL_ARTIFACTS, ",
		"SEATRIAL_SHARD=0/5":         `SEATRIAL_SHARD="0/5": want INDEX/COUNT`,
		"SEATRIAL_K8S_VERSION=next":  `SEATRIAL_K8S_VERSION="next": want a version`,
		"SEATRIAL_TIMEOUT=90":        `SEATRIAL_TIMEOUT="90": want a positive duration`,
		"SEATRIAL_WARM=maybe":        `SEATRIAL_WARM="maybe": want true or false`,
		"SEATRIAL_ASSET_SOURCES=apt": `there is no source "apt"; want conda, release or build`,
		"SEATRIAL_AXIS_BOOT=,":       `SEATRIAL_AXIS_BOOT=",": want values`,
	}
	var environ []string
	for pair := range mistakes {
		environ = append(environ, pair)
	}
	_, err := settings.Parse(environ)
	for _, want := range mistakes {
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestEveryVariableIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/reference/settings.md")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, name := range settings.Names() {
		NewWithT(t).Expect(string(page)).To(ContainSubstring("| `" + name + "` |"))
	}
}
