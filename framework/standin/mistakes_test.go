package standin_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/standin"
)

func TestAMistakeInAStandInFailsItsTrial(t *testing.T) {
	t.Parallel()
	idle := func(*corev1.Pod, net.Conn) {}
	for want, option := range map[string]framework.Option{
		`standin.TCP("app in db", 1): "app in db" is no label selector`: standin.TCP("app in db", 1, idle),
		"a port is from 1 to 65535":                                     standin.TCP("app=db", 70000, idle),
		"the function is nil":                                           standin.HTTP("app=db", 1, nil),
		"/no/such/server":                                               standin.Program("app=db", "/no/such/server"),
		`selects "app=dv", but the trial has had no such pod; its pods have "app=db"; did you mean app=db?`: standin.TCP("app=dv", 1, idle),

		"has failed for pod db-0: its handler is nil":    standin.HTTP("app=db", 8080, func(*corev1.Pod) http.Handler { return nil }),
		"has failed for pod db-0: panic: in the factory": standin.HTTP("app=db", 8080, func(*corev1.Pod) http.Handler { panic("in the factory") }),
		"panic: in the handler": standin.HTTP("app=db", 8080, func(*corev1.Pod) http.Handler {
			return http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("in the handler") })
		}),
		"it ended its goroutine": standin.TCP("app=db", 8080, func(*corev1.Pod, net.Conn) { runtime.Goexit() }),
		"pod db-0: no quorum":    standin.Sidecar("app=db", func(context.Context, standin.Pod) error { return errors.New("no quorum") }),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			wantText(t, outcomeOf(env, func(trial *framework.Trial) {
				runDatabase(trial)
				answer(trial, "db")
			}, option, framework.WithObjects(service("db"))).failure, want)
		})
	}
}

func TestWithoutPodsATrialWithStandInsIsSkipped(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a control plane")
	}
	t.Parallel()
	bare := framework.NewEnv(envtest.Bare())
	defer bare.Stop(context.WithoutCancel(t.Context())) //nolint:errcheck // the process takes it along
	wantText(t, outcomeOf(bare, runDatabase, sayName).skip, "needs simulated pods for its stand-ins: the suite asked for envtest.Bare()")
}

func TestCallsAreSavedWithoutSecrets(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a control plane")
	}
	g, dir := NewWithT(t), t.TempDir()
	t.Setenv("SEATRIAL_ARTIFACTS", dir)
	t.Setenv("SEATRIAL_SANDBOX", "false")
	own := framework.NewEnv(envtest.Backend())
	defer own.Stop(context.WithoutCancel(t.Context())) //nolint:errcheck // the process takes it along
	const password = "it's-hunter2-xyzzy"
	o := outcomeOf(own, awaitAnswer, sayName, framework.WithObjects(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "db"}, StringData: map[string]string{"password": password}}),
		asking(func(ctx context.Context, mgr ctrl.Manager, pod *corev1.Pod) (string, error) {
			_, _ = get(standin.HTTPClient(mgr), pod.Status.PodIP+":8080/login?as="+url.QueryEscape(password))
			_, _, err := execIn(ctx, mgr.GetConfig(), spdy, pod, "", "cli", "auth", password)
			return "", err
		}))
	files, _ := filepath.Glob(filepath.Join(dir, "*", "calls.txt"))
	g.Expect(files).To(HaveLen(1))
	saved, err := os.ReadFile(files[0])
	g.Expect(err).NotTo(HaveOccurred())
	wantText(t, string(saved), "after write 0: GET 198.18.", "container main: cli auth ", "; not answered: pod db-0 has no stand-in")
	g.Expect(string(saved) + o.failure).NotTo(ContainSubstring("hunter2"))

	wantText(t, outcomeOf(own, runDatabase, standin.Program("app=db", "sh")).skip, "SEATRIAL_SANDBOX is false")
}
