package kind

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestDockerSavesOnlyItsOwnPlatform(t *testing.T) {
	// The archive holds the arguments that it was saved with.
	const saves = `[ "$1" = version ] && { echo linux/arm64; exit; }
args=$*; while [ "$1" != --output ]; do shift; done; echo "${args%% --output*}" >"$2"`
	const refusesPlatform = `[ "$2" = --platform ] && { echo unknown flag >&2; exit 125; }` + "\n"
	for name, c := range map[string]struct{ command, script, want string }{
		"Docker 28": {"docker", saves, "save --platform linux/arm64\n"},
		"Docker 27": {"docker", refusesPlatform + saves, "save\n"},
		"Podman":    {"podman", saves, "save\n"},
	} {
		t.Run(name, func(t *testing.T) {
			archive := filepath.Join(stubEngines(t, map[string]string{c.command: c.script}), "image.tar")
			g := NewWithT(t)
			g.Expect((&engine{command: c.command}).save(t.Context(), "busybox:1.37", archive)).To(Succeed())
			g.Expect(os.ReadFile(archive)).To(BeEquivalentTo(c.want))
		})
	}
}
