package process_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/process"
)

// withVariable returns the processes whose environment has a text.
func withVariable(text string) (found []string) {
	all, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range all {
		if env, _ := os.ReadFile(file); strings.Contains(string(env), text) {
			found = append(found, file)
		}
	}
	return found
}

func TestNothingSurvivesAKilledTest(t *testing.T) {
	if mark := os.Getenv("VICTIM"); mark != "" {
		wall(framework.Apply(env.Trial(t, process.WithEnv("MARK", mark)), paint)).ShouldExist()
		fmt.Println("running")
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	if runtime.GOOS != "linux" {
		t.Skip("it looks for the processes in /proc")
	}
	t.Parallel()
	for _, sandbox := range []string{"true", "false"} {
		if sandbox == "false" && testing.Short() {
			continue // package proc tests the supervisor on which that rests
		}
		g, temp := NewWithT(t), t.TempDir()
		victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		victim.Env = append(os.Environ(), "VICTIM="+temp, "TMPDIR="+temp, "SEATRIAL_SANDBOX="+sandbox, "SEATRIAL_WARM=")
		_, _ = victim.StdinPipe()
		out, _ := victim.StdoutPipe()
		g.Expect(victim.Start()).To(Succeed())
		g.Expect(bufio.NewReader(out).ReadString('\n')).To(Equal("running\n"))
		g.Expect(withVariable("MARK=" + temp)).NotTo(BeEmpty())

		g.Expect(victim.Process.Kill()).To(Succeed())
		g.Expect(victim.Wait()).To(MatchError(ContainSubstring("killed")))
		g.Eventually(withVariable).WithArguments(temp).Within(time.Minute).Should(BeEmpty())
		g.Eventually(filepath.Glob).WithArguments(filepath.Join(temp, "*", "*")).Within(time.Minute).Should(BeEmpty())
	}
}
