package child

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// A nightly run starts a command for each job, long after this program has started.
func TestACommandRunsAfterThisProgramsFileIsGone(t *testing.T) {
	g := NewWithT(t)
	program, err := os.ReadFile("/proc/self/exe")
	g.Expect(err).NotTo(HaveOccurred())
	path := filepath.Join(t.TempDir(), "program")
	g.Expect(os.WriteFile(path, program, 0o700)).To(Succeed())
	const script = `exec 3<"$0"; rm "$0"; exec /proc/self/fd/3 "$@"`
	g.Expect(exec.Command("sh", "-c", script, path, away, "echo", "ran").Output()).To(BeEquivalentTo("ran\n"))
}
