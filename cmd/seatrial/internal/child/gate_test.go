package child

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// The places in which the test binary runs a command, when its first argument is one of them.
const (
	terminal = "at-a-terminal"
	away     = "away-from-a-terminal"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && (os.Args[1] == terminal || os.Args[1] == away) {
		status, err := run(context.Background(), attached(exec.Command(os.Args[2], os.Args[3:]...)), os.Args[1] == terminal, nil)
		if err != nil {
			fmt.Println(err)
		}
		os.Exit(status)
	}
	m.Run()
}

// Whether a command outruns its parent is up to the scheduler, so the test gives it many chances.
func TestACommandThatKillsItsParentAtOnceEndsWithIt(t *testing.T) {
	for _, place := range []string{terminal, away} {
		t.Run(place, func(t *testing.T) {
			g := NewWithT(t)
			for range 30 {
				output, input, err := os.Pipe()
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(output.SetReadDeadline(time.Now().Add(30 * time.Second))).To(Succeed())
				parent := exec.Command(os.Args[0], place, "sh", "-c", `kill -s KILL $PPID; exec sleep 60`)
				parent.Stdout = input
				g.Expect(parent.Run()).To(MatchError("signal: killed"))
				input.Close()
				g.Expect(io.ReadAll(output)).To(BeEmpty(), "the output ends with the last process that holds it")
				output.Close()
			}
		})
	}
}

func TestACommandNeverRunsUnlessItsGateOpens(t *testing.T) {
	g := NewWithT(t)
	trace := filepath.Join(t.TempDir(), "trace")
	command := exec.Command("touch", trace)
	held, err := startAtGate(command)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(held.socket.Close()).To(Succeed()) // as the end of this process would
	g.Expect(command.Wait()).To(MatchError("exit status 1"))
	g.Expect(trace).NotTo(BeAnExistingFile())
}

func TestACommandInheritsTheSameWithAGateAsWithout(t *testing.T) {
	const descriptors = `for fd in 3 4 5 6 7 8 9; do if (echo "to $fd" >&$fd) 2>/dev/null; then :; else echo "$fd is closed"; fi; done`
	for name, c := range map[string]struct {
		redirections string
		words        []string
		shows        string
	}{
		"variables":          {"", []string{"env"}, "log.level=debug\nINPUT_DRY-RUN=two\nlines\n"},
		"its name":           {"", []string{"sh", "-c", `echo "$0"`}, "sh\n"},
		"empty words":        {"", []string{"printf", "[%s]", "", "a b"}, "[][a b]"},
		"no descriptors":     {"", []string{"sh", "-c", descriptors}, "3 is closed\n"},
		"the first ones":     {"3>&1 4>&1", []string{"sh", "-c", descriptors}, "to 3\nto 4\n5 is closed\n"},
		"some with a gap":    {"3>&1 5>&1 9>&1", []string{"sh", "-c", descriptors}, "to 3\n4 is closed\nto 5\n"},
		"only a later one":   {"7>&1", []string{"sh", "-c", descriptors}, "to 7\n"},
		"the limit on files": {"", []string{"sh", "-c", "ulimit -n"}, "200\n"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			outputOf := func(words ...string) string {
				script := `exec 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-; ulimit -S -n 200
exec env -i PATH="$PATH" log.level=debug 'INPUT_DRY-RUN=two` + "\n" + `lines' "$@" ` + c.redirections
				output, err := exec.Command("sh", append([]string{"-c", script, "sh"}, words...)...).Output()
				g.Expect(err).NotTo(HaveOccurred())
				return string(output)
			}
			direct := outputOf(c.words...)
			g.Expect(direct).To(ContainSubstring(c.shows))
			g.Expect(outputOf(append([]string{os.Args[0], away}, c.words...)...)).To(Equal(direct))
		})
	}
}

func TestACommandThatCannotBeRunIsAnError(t *testing.T) {
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "notes")
	g.Expect(os.WriteFile(path, []byte("not a program\n"), 0o600)).To(Succeed())
	g.Expect(exec.Command(os.Args[0], away, path+".absent").Output()).To(BeEquivalentTo(path + ".absent: no such file or directory\n"))
	g.Expect(exec.Command(os.Args[0], away, path).Output()).To(BeEquivalentTo(path + ": permission denied\n"))
	_, err := run(t.Context(), exec.Command("no-such-program"), false, nil)
	g.Expect(err).To(MatchError(exec.ErrNotFound))
}
