package docs_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/standin"
)

// Monitor promotes each pod that says it is well.
type Monitor struct {
	Client client.Client
	HTTP   *http.Client
}

func (m *Monitor) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	pod := &corev1.Pod{}
	if err := m.Client.Get(ctx, req.NamespacedName, pod); err != nil || pod.Status.Phase != corev1.PodRunning {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	resp, err := m.HTTP.Get("http://" + pod.Status.PodIP + ":8080/health")
	if err != nil {
		return ctrl.Result{}, err
	}
	defer resp.Body.Close()
	health, err := io.ReadAll(resp.Body)
	if err != nil || string(health) != pod.Name+" is well" {
		return ctrl.Result{}, err
	}
	before := pod.DeepCopy()
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "promote", "true")
	return ctrl.Result{}, m.Client.Patch(ctx, pod, client.MergeFrom(before))
}

func setUpMonitor(mgr ctrl.Manager) error {
	monitor := &Monitor{Client: mgr.GetClient(), HTTP: standin.HTTPClient(mgr)}
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).Complete(monitor)
}

func TestTheSnippetsOfStandIns(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	trial := env.Trial(t,
		framework.OnlyControllers(setUpMonitor),
		standin.Exec("app=db", func(_ context.Context, pod *corev1.Pod, cmd standin.Command) error {
			if cmd.Args[0] != "hostname" {
				return standin.ExitCode(127)
			}
			_, err := fmt.Fprintln(cmd.Stdout, pod.Name)
			return err
		}),
		standin.Sidecar("app=db", func(ctx context.Context, pod standin.Pod) error {
			for {
				now, err := pod.Next(ctx)
				if err == nil && now.Annotations["promote"] == "true" {
					err = pod.SetLabel(ctx, "role", "leader")
				}
				if err != nil {
					return err
				}
			}
		}),
		standin.HTTP("app=db", 8080, func(pod *corev1.Pod) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, pod.Name, " is well") })
		}),
		standin.TCP("app=db", 6379, func(_ *corev1.Pod, conn net.Conn) {
			for lines := bufio.NewScanner(conn); lines.Scan(); {
				fmt.Fprint(conn, "+PONG\r\n")
			}
		}),
	)
	framework.Apply(trial, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "db-0", Labels: map[string]string{"app": "db"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "db", Image: "db:1"}}},
	}).Pod("db-0").Should(HaveField("Labels", HaveKeyWithValue("role", "leader")))
	g.Expect(trial.Calls()).To(ContainElement(And(HaveField("Pod", "db-0"), HaveField("Path", "/health"))))
}

// This is only compiled, as the tests must run without Redis.
var _ = []framework.Option{
	standin.Program("app=cache", "/usr/bin/redis-server"),
}
