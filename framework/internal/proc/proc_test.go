package proc_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/internal/proc"
)

const patience = time.Minute

// ownerVariable makes the test binary the owner of a group in that directory: see own.
const ownerVariable = "PROC_TEST_OWNER"

func TestMain(m *testing.M) {
	if dir := os.Getenv(ownerVariable); dir != "" {
		own(dir)
	}
	os.Exit(m.Run())
}

// own starts a family, says so, and obeys one order from its input. It never closes the group.
func own(dir string) {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	group, err := proc.New(dir)
	check(err)
	check(group.Start(family))
	fmt.Println("started")
	var order string
	_, _ = fmt.Scanln(&order)
	switch order {
	case "panic":
		panic("as ordered")
	case "handover":
		check(group.HandOver(time.Hour))
	}
	syscall.Exit(0)
}

func script(name, text string) proc.Program {
	return proc.Program{Name: name, Path: "/bin/sh", Args: []string{"-c", text}, Env: []string{proc.SystemPath()}}
}

// family ignores the polite signals, starts a child, and logs the ids of both processes.
var family = script("family", `trap '' TERM INT HUP; sleep 600 & echo $$ $!; wait`)

// awkwardDir returns a path that does not exist, and that a careless shell script would mangle.
func awkwardDir(t *testing.T) string { return filepath.Join(t.TempDir(), `it's a $dir, x=*`) }

func newGroup(t *testing.T, programs ...proc.Program) (*WithT, *proc.Group) {
	t.Parallel()
	g := NewWithT(t)
	group, err := proc.New(awkwardDir(t))
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(group.Close()).To(Succeed()) })
	for _, program := range programs {
		g.Expect(group.Start(program)).To(Succeed())
	}
	return g, group
}

// pids waits until a program has logged so many process ids.
func pids(g *WithT, dir proc.Dir, name string, count int) (ids []string) {
	g.Eventually(func() ([]string, error) {
		log, err := dir.Log(name, 1<<10)
		ids = strings.Fields(string(log))
		return ids, err
	}, patience).Should(HaveLen(count))
	return ids
}

// running returns those of the processes that run. A zombie, which only waits to be collected, does not.
func running(ids ...string) (alive []string) {
	for _, id := range ids {
		pid, _ := strconv.Atoi(id)
		stat, _ := os.ReadFile("/proc/" + id + "/stat")
		if syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ") {
			alive = append(alive, id)
		}
	}
	return alive
}

func wantAllGone(g *WithT, dir proc.Dir, ids []string) {
	g.THelper()
	g.Eventually(func() []string { return running(ids...) }, patience).Should(BeEmpty())
	path := string(dir)
	g.Eventually(path, patience).ShouldNot(BeAnExistingFile())
}

// startOwner runs own in another process, and returns when its family is complete.
func startOwner(t *testing.T) (owner *exec.Cmd, orders io.Writer, dir proc.Dir, ids []string) {
	g := NewWithT(t)
	dir = proc.Dir(awkwardDir(t))
	owner = exec.CommandContext(t.Context(), os.Args[0])
	owner.Env = append(os.Environ(), ownerVariable+"="+string(dir))
	owner.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	orders, err := owner.StdinPipe()
	g.Expect(err).NotTo(HaveOccurred())
	output, err := owner.StdoutPipe()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(owner.Start()).To(Succeed())
	t.Cleanup(func() { _ = owner.Wait() })
	g.Expect(bufio.NewReader(output).ReadString('\n')).To(Equal("started\n"))
	ids = pids(g, dir, family.Name, 2)
	g.Expect(running(ids...)).To(Equal(ids))
	return owner, orders, dir, ids
}

func TestNothingOutlivesItsOwner(t *testing.T) {
	for name, end := range map[string]struct {
		signal syscall.Signal // for the owner's whole process group, as a terminal sends it
		order  string
	}{
		"SIGKILL":            {signal: syscall.SIGKILL},
		"Ctrl-C":             {signal: syscall.SIGINT},
		"a panic":            {order: "panic\n"},
		"exit with no Close": {order: "exit\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			owner, orders, dir, ids := startOwner(t)
			if end.signal != 0 {
				g.Expect(syscall.Kill(-owner.Process.Pid, end.signal)).To(Succeed())
			} else {
				g.Expect(io.WriteString(orders, end.order)).Error().To(Succeed())
			}
			wantAllGone(g, dir, ids)
		})
	}
}

func TestCloseReturnsWhenAllIsGone(t *testing.T) {
	g, group := newGroup(t, family)
	ids := pids(g, group.Dir, family.Name, 2)
	g.Expect(group.Close()).To(Succeed())
	g.Expect(string(group.Dir)).NotTo(BeAnExistingFile())
	g.Expect(running(ids[0])).To(BeEmpty())
	wantAllGone(g, group.Dir, ids)
	g.Expect(group.Ended(family.Name)).To(MatchError(proc.ErrGone))
	g.Expect(group.Start(family)).To(MatchError(ContainSubstring("no longer owns")))
}

func TestWhatIsThereAlreadyIsNotTaken(t *testing.T) {
	g, group := newGroup(t, family)
	g.Expect(proc.New(string(group.Dir))).Error().To(MatchError(fs.ErrExist))
	g.Expect(group.Start(family)).To(MatchError(fs.ErrExist))
	g.Expect(group.Ended(family.Name)).To(Succeed())
}

func TestAnEndedProgramSaysHowItEnded(t *testing.T) {
	for name, c := range map[string]struct {
		program proc.Program
		want    string
	}{
		"success":           {script("p", "echo done"), `^p ended with exit status 0; its log ends:\n  done$`},
		"both outputs":      {script("p", "echo out; echo err >&2; exit 3"), `^p ended with exit status 3; its log ends:\n  out\n  err$`},
		"a signal":          {script("p", "kill -s KILL $$"), `^p ended with exit status 137 \(signal: killed\)`},
		"a long log":        {script("p", "seq 5000"), `ends:\n  4991\n(  \d+\n){8}  5000$`},
		"its whole group":   {script("p", "kill -s KILL 0"), `^p was killed along with its supervisor`},
		"no such program":   {proc.Program{Name: "p", Path: "/no/such/program"}, `exit status 127; its log ends:\n.*/no/such/program`},
		"an empty input":    {script("p", "wc -c | tr -d ' '"), `ends:\n  0$`},
		"a child left over": {script("p", "sleep 600 & exit 4"), `exit status 4`},
	} {
		t.Run(name, func(t *testing.T) {
			g, group := newGroup(t, c.program)
			g.Expect(group.Wait(t.Context(), "p")).To(And(BeAssignableToTypeOf(&proc.ExitError{}), MatchError(MatchRegexp(c.want))))
		})
	}
}

func TestAProgramGetsOnlyWhatItIsGiven(t *testing.T) {
	t.Setenv("OF_THE_OWNER", "leaked")
	const report = `echo "$1|$2|$OF_THE_OWNER|$status|$(umask)"; : >made`
	elsewhere := t.TempDir()
	for name, c := range map[string]struct {
		env           []string
		workDir, want string
	}{
		"by default":    {want: "two words|*|||0077\n"},
		"as it chooses": {[]string{"status=its own"}, elsewhere, "two words|*||its own|0077\n"},
	} {
		g := NewWithT(t)
		group, err := proc.New(awkwardDir(t))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(group.Start(proc.Program{Name: "p", Path: "/bin/sh", Args: []string{"-c", report, "sh", "two words", "*"}, Env: c.env, WorkDir: c.workDir})).To(Succeed())
		g.Expect(group.Wait(t.Context(), "p")).To(HaveField("Status", 0), name)
		g.Expect(group.Log("p", 1<<10)).To(BeEquivalentTo(c.want), name)
		g.Expect(group.Has("made")).To(Equal(c.workDir == ""), name)
		g.Expect(group.Close()).To(Succeed())
	}
	NewWithT(t).Expect(filepath.Join(elsewhere, "made")).To(BeAnExistingFile())
}

func TestLogHasOnlyWholeLines(t *testing.T) {
	g, group := newGroup(t, script("p", "echo first; echo second; echo third"))
	g.Expect(group.Wait(t.Context(), "p")).To(HaveField("Status", 0))
	g.Expect(group.Log("p", 10)).To(BeEquivalentTo("third\n"))
	g.Expect(group.Log("p", 100)).To(BeEquivalentTo("first\nsecond\nthird\n"))
}

func TestAWaitEndsWithTheCauseOfItsContext(t *testing.T) {
	g, group := newGroup(t, family)
	cause := errors.New("no more time")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	g.Expect(group.Wait(ctx, family.Name)).To(MatchError(cause))
}

func TestOneProgramIsRestartedOrKilledAndTheOtherGoesOn(t *testing.T) {
	g, group := newGroup(t, family, script("p", "echo $$; exec sleep 600"))
	first := pids(g, group.Dir, "p", 1)
	g.Expect(group.Restart(t.Context(), "p")).To(Succeed())
	g.Expect(running(first...)).To(BeEmpty())
	both := pids(g, group.Dir, "p", 2)
	g.Expect(running(both...)).To(Equal(both[1:]))
	g.Expect(group.Ended("p")).To(Succeed())

	g.Expect(group.Kill(t.Context(), "p")).To(Succeed())
	g.Expect(running(both...)).To(BeEmpty())
	g.Expect(group.Restart(t.Context(), "p")).To(HaveField("Status", 137))
	g.Expect(group.Ended(family.Name)).To(Succeed())
}

func TestAGroupThatWasHandedOverOutlivesItsOwnerUntilItIsRemoved(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	owner, orders, dir, ids := startOwner(t)
	g.Expect(io.WriteString(orders, "handover\n")).Error().To(Succeed())
	g.Expect(owner.Wait()).To(Succeed())

	// A supervisor whose lifeline had no writer left would have killed its program, and not run it again.
	g.Expect(dir.Restart(t.Context(), family.Name)).To(Succeed())
	ids = append(ids, pids(g, dir, family.Name, 4)...)
	g.Expect(dir.Ended(family.Name)).To(Succeed())

	g.Expect(dir.Remove(t.Context(), family.Name)).To(Succeed())
	wantAllGone(g, dir, ids)
}

func TestAGroupThatWasHandedOverEndsOnlyOnceIdle(t *testing.T) {
	const idle = 2 * time.Second
	g, group := newGroup(t, family)
	ids := pids(g, group.Dir, family.Name, 2)
	g.Expect(group.HandOver(idle)).To(Succeed())
	g.Expect(group.Start(script("late", ""))).To(MatchError(ContainSubstring("no longer owns")))
	g.Expect(group.Close()).To(Succeed())

	g.Consistently(func() error {
		group.Touch()
		return group.Ended(family.Name)
	}, idle+idle/2, 50*time.Millisecond).Should(Succeed())
	wantAllGone(g, group.Dir, ids)
}

func TestAGroupThatWasHandedOverEndsWithItsDirectory(t *testing.T) {
	if testing.Short() {
		t.Skip("waits ten seconds for the keeper to look")
	}
	g, group := newGroup(t, family)
	ids := pids(g, group.Dir, family.Name, 2)
	g.Expect(group.HandOver(time.Hour)).To(Succeed())
	g.Expect(group.Close()).To(Succeed())
	looked := group.File("looked")
	g.Eventually(looked, patience).Should(BeAnExistingFile())
	g.Expect(os.RemoveAll(string(group.Dir))).To(Succeed())
	g.Expect(group.Ended(family.Name)).To(MatchError(proc.ErrGone))
	wantAllGone(g, group.Dir, ids)
}
