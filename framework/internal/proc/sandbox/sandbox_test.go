package sandbox_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/internal/proc"
	"github.com/seatrial/seatrial/framework/internal/proc/sandbox"
)

var first, second = netip.MustParseAddr("198.18.0.1"), netip.MustParseAddr("198.18.0.2")

func newBox(t *testing.T) *sandbox.Box {
	t.Helper()
	if err := sandbox.Unavailable(); err != nil {
		t.Skip("there is no sandbox here:", err)
	}
	box, err := sandbox.New()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { NewWithT(t).Expect(box.Close()).To(Succeed()) })
	return box
}

func addPod(t *testing.T, box *sandbox.Box, address netip.Addr) *sandbox.Pod {
	t.Helper()
	pod, err := box.AddPod(sandbox.PodSpec{Address: address, Hostname: "db-0", Namespace: "shop"})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return pod
}

// greet answers each connection with a name and the caller's address.
func greet(t *testing.T, name string) func(net.Listener, error) {
	return func(listener net.Listener, err error) {
		t.Helper()
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		t.Cleanup(func() { listener.Close() })
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				fmt.Fprintf(conn, "%s to %s", name, conn.RemoteAddr().(*net.TCPAddr).IP)
				conn.Close()
			}
		}()
	}
}

func hear(conn net.Conn, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer conn.Close()
	text, err := io.ReadAll(conn)
	return string(text), err
}

func TestPodsAndTheHubShareAPortAndReachEachOther(t *testing.T) {
	g, ctx, box := NewWithT(t), t.Context(), newBox(t)
	a, b := addPod(t, box, first), addPod(t, box, second)
	service, every := netip.MustParseAddrPort("198.19.128.7:80"), netip.MustParseAddrPort("0.0.0.0:80")
	greet(t, "a")(a.Listen(every))
	greet(t, "b")(b.Listen(every))
	greet(t, "hub")(box.Listen(service))

	g.Expect(hear(a.Dial(ctx, service))).To(Equal("hub to 198.18.0.1"))
	g.Expect(hear(a.Dial(ctx, netip.AddrPortFrom(second, 80)))).To(Equal("b to 198.18.0.1"))
	g.Expect(hear(a.Dial(ctx, netip.MustParseAddrPort("127.0.0.1:80")))).To(Equal("a to 127.0.0.1"))
	g.Expect(hear(box.Dial(ctx, netip.AddrPortFrom(first, 80)))).To(Equal("a to 192.0.2.1"))
	g.Expect(box.Refused()).To(BeEmpty())

	g.Expect(b.Close()).To(Succeed())
	g.Expect(hear(a.Dial(ctx, netip.AddrPortFrom(second, 80)))).Error().To(MatchError(syscall.ECONNREFUSED))
}

func TestWhatNobodyAnswersIsRefusedAndNoted(t *testing.T) {
	g, box := NewWithT(t), newBox(t)
	pod := addPod(t, box, first)
	outside, err := net.Listen("tcp4", "127.0.0.1:0")
	greet(t, "the host")(outside, err)

	nobody := netip.MustParseAddrPort("198.18.9.9:6379")
	for _, address := range []netip.AddrPort{outside.Addr().(*net.TCPAddr).AddrPort(), nobody} {
		g.Expect(hear(pod.Dial(t.Context(), address))).Error().To(MatchError(syscall.ECONNREFUSED))
	}
	g.Expect(box.Refused()).To(HaveExactElements(nobody))
}

func TestAProgramHasItsMountsAndLeavesTheHostAlone(t *testing.T) {
	g, pod := NewWithT(t), addPod(t, newBox(t), first)
	volume, name := t.TempDir(), fmt.Sprint("seatrial-test-", os.Getpid())
	g.Expect(os.WriteFile(filepath.Join(volume, "key"), []byte("value\n"), 0o600)).To(Succeed())
	group, err := proc.New(filepath.Join(t.TempDir(), "group"))
	g.Expect(err).NotTo(HaveOccurred())
	defer group.Close()

	script := strings.ReplaceAll(`uname -n; cat /etc/NAME/key /var/run/NAME/deep/key /NAME.conf; head -1 /etc/resolv.conf; echo made >/etc/NAME/new; : >/tmp/NAME; test -s /etc/passwd; exit $((7+$?))`, "NAME", name)
	g.Expect(group.Start(proc.Program{Name: "p", Path: "/bin/sh", Args: []string{"-c", script}, Env: []string{proc.SystemPath()}, Via: pod.With([]proc.Mount{
		{Source: volume, Target: "/etc/" + name}, {Source: volume, Target: "/var/run/" + name + "/deep"},
		{Source: filepath.Join(volume, "key"), Target: "/" + name + ".conf"}, {Source: t.TempDir(), Target: "/tmp"},
	})})).To(Succeed())

	g.Expect(group.Wait(t.Context(), "p")).To(Equal(&proc.ExitError{Name: "p", Status: 7, LastLines: []string{
		"db-0", "value", "value", "value", "search shop.svc.cluster.local svc.cluster.local cluster.local",
	}}))
	g.Expect(os.ReadFile(filepath.Join(volume, "new"))).To(BeEquivalentTo("made\n"))
	for _, path := range []string{"/etc/" + name, "/var/run/" + name, "/tmp/" + name} {
		g.Expect(path).NotTo(BeAnExistingFile())
	}
}

func TestNothingOutlivesAKilledOwner(t *testing.T) {
	g := NewWithT(t)
	if os.Getenv("SANDBOX_OWNER") != "" {
		// The program leaves its session, and holds the pipe that the outer test reads.
		cmd := exec.Command("/bin/sh", "-c", "setsid sh -c 'echo running; exec sleep 1000' &")
		cmd.Stdout, cmd.Dir, cmd.Env = os.Stdout, "/", []string{proc.SystemPath()}
		g.Expect(addPod(t, newBox(t), first).With(nil).Launch(cmd)).Error().NotTo(HaveOccurred())
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	newBox(t)
	owner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	owner.Env = append(os.Environ(), "SANDBOX_OWNER=1")
	_, _ = owner.StdinPipe()
	out, _ := owner.StdoutPipe()
	g.Expect(owner.Start()).To(Succeed())
	g.Expect(bufio.NewReader(out).ReadString('\n')).To(Equal("running\n"))

	g.Expect(owner.Process.Kill()).To(Succeed())
	g.Expect(io.ReadAll(out)).To(BeEmpty()) // it returns when the last holder of the pipe has gone
	g.Expect(owner.Wait()).To(MatchError(ContainSubstring("killed")))
}
