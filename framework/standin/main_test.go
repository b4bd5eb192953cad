package standin_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"go.uber.org/goleak"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
	"github.com/seatrial/seatrial/framework/standin"
)

var env = framework.NewEnv(envtest.Backend())

// roleVariable makes the test binary one of the programs in roles.
const roleVariable = "STANDIN_TEST_ROLE"

var roles = map[string]func() error{"store": store, "operator": operate}

func TestMain(m *testing.M) {
	if role := roles[os.Getenv(roleVariable)]; role != nil {
		fmt.Println(role())
		os.Exit(3)
	}
	status := env.Main(m)
	// client-go keeps pinging for some seconds after a WebSocket exec that its caller has cut short.
	if err := goleak.Find(goleak.IgnoreTopFunction("k8s.io/client-go/tools/remotecommand.(*heartbeat).start")); status == 0 && err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func database(replicas int32) *appsv1.StatefulSet {
	labels := map[string]string{"app": "db"}
	return &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Name: "db"},
		Spec: appsv1.StatefulSetSpec{
			Replicas: &replicas, ServiceName: "peers", Selector: &metav1.LabelSelector{MatchLabels: labels}, PodManagementPolicy: appsv1.ParallelPodManagement,
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec: corev1.PodSpec{Containers: []corev1.Container{
					{Name: "main", Image: "db:1", Ports: []corev1.ContainerPort{{Name: "web", ContainerPort: 8080}}},
					{Name: "exporter", Image: "exporter:1", Ports: []corev1.ContainerPort{{ContainerPort: 9100}}},
				}},
			},
		},
	}
}

// service leads from port 80 to the port "web" of the database's pods.
func service(name string, changes ...func(*corev1.ServiceSpec)) *corev1.Service {
	s := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.ServiceSpec{
		Selector: map[string]string{"app": "db"}, Ports: []corev1.ServicePort{{Name: "web", Port: 80, TargetPort: intstr.FromString("web")}},
	}}
	for _, change := range changes {
		change(&s.Spec)
	}
	return s
}

func headless(s *corev1.ServiceSpec) { s.ClusterIP = corev1.ClusterIPNone }

// sayName answers on port 8080 with the name of the pod.
var sayName = standin.HTTP("app=db", 8080, func(pod *corev1.Pod) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, pod.Name) })
})

func get(c *http.Client, address string) (string, error) {
	resp, err := c.Get("http://" + address)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}

// answer returns the reply to the test's request, or else the error's text.
func answer(trial *framework.Trial, address string) string {
	body, err := get(trial.HTTPClient(), address)
	if err != nil {
		return err.Error()
	}
	return body
}

func podOf(t *testing.T, trial *framework.Trial, name string) *corev1.Pod {
	t.Helper()
	trial.Settle()
	pod := &corev1.Pod{}
	if err := trial.Client().Get(t.Context(), client.ObjectKey{Name: name}, pod); err != nil {
		t.Fatal(err)
	}
	return pod
}

// asking runs a reconciler that asks each ready pod once, and keeps the answer in the pod's annotation "answer".
func asking(ask func(context.Context, ctrl.Manager, *corev1.Pod) (string, error)) framework.Option {
	return framework.OnlyControllers(func(mgr ctrl.Manager) error { return askPods(mgr, ask) })
}

func askPods(mgr ctrl.Manager, ask func(context.Context, ctrl.Manager, *corev1.Pod) (string, error)) error {
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		pod := &corev1.Pod{}
		if err := mgr.GetAPIReader().Get(ctx, req.NamespacedName, pod); err != nil || !workloads.Ready(pod) || pod.Annotations["answer"] != "" {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		text, err := ask(ctx, mgr, pod)
		if err != nil {
			return ctrl.Result{}, err
		}
		before := pod.DeepCopy()
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "answer", text)
		return ctrl.Result{}, mgr.GetClient().Patch(ctx, pod, client.MergeFrom(before))
	}))
}

// outcome stands in for a test that is meant to fail or to be skipped.
type outcome struct {
	failure, skip string
	cleanups      []func()
}

// outcomeOf runs a trial as a test runner would, cleanups included.
func outcomeOf(env *framework.Env, body func(*framework.Trial), opts ...framework.Option) *outcome {
	o := &outcome{}
	run := func(f func()) {
		var done sync.WaitGroup
		done.Go(f)
		done.Wait()
	}
	run(func() { body(env.Trial(o, opts...)) })
	for _, cleanup := range o.cleanups {
		run(cleanup)
	}
	return o
}

func (o *outcome) Helper()             {}
func (o *outcome) Name() string        { return "Test" }
func (o *outcome) Cleanup(f func())    { o.cleanups = append(o.cleanups, f) }
func (o *outcome) Failed() bool        { return o.failure != "" }
func (o *outcome) Logf(string, ...any) {}
func (o *outcome) Errorf(format string, args ...any) {
	o.failure += fmt.Sprintf(format, args...) + "\n"
}
func (o *outcome) Fatalf(format string, args ...any) { o.Errorf(format, args...); runtime.Goexit() }
func (o *outcome) Skipf(format string, args ...any) {
	o.skip = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

// runDatabase is a trial's body that applies one pod.
func runDatabase(trial *framework.Trial) {
	framework.Apply(trial, database(1))
	trial.Settle()
}

// awaitAnswer is a body that fails unless the pod has been asked by the time that the trial settles.
func awaitAnswer(trial *framework.Trial) {
	framework.Apply(trial, database(1)).Pod("db-0").Within(1).Should(HaveField("Annotations", HaveKey("answer")))
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in:\n%s", part, got)
		}
	}
}
