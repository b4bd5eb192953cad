package standin_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/backend/certs"
	"github.com/seatrial/seatrial/framework/standin"
)

func TestAPodAnswersTheMomentThatItIsReady(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	trial := env.Trial(t, sayName, framework.WithObjects(service("peers", headless)),
		asking(func(_ context.Context, mgr ctrl.Manager, pod *corev1.Pod) (string, error) {
			return get(standin.HTTPClient(mgr), pod.Name+".peers:8080/who?full=1")
		}))
	framework.Apply(trial, database(3))
	var want []any
	for _, name := range []string{"db-0", "db-1", "db-2"} {
		g.Expect(podOf(t, trial, name).Annotations).To(HaveKeyWithValue("answer", name))
		want = append(want, fmt.Sprintf("GET %[1]s.peers:8080/who?full=1 (pod %[1]s)", name))
	}
	var calls []string
	for i, call := range trial.Calls() {
		calls = append(calls, call.String())
		g.Expect(call).To(And(HaveField("Unanswered", ""), HaveField("Writes", i)))
	}
	g.Expect(calls).To(ConsistOf(want...))
}

func TestNamesAndServicesLeadWhereTheyWouldInACluster(t *testing.T) {
	t.Parallel()
	trial := env.Trial(t, sayName, framework.SteerPods(framework.StayUnready(), "db-0"), framework.WithObjects(
		service("db"), service("peers", headless),
		service("all", func(s *corev1.ServiceSpec) { s.PublishNotReadyAddresses = true }),
		service("nobody", func(s *corev1.ServiceSpec) { s.Selector["role"] = "leader" }),
		service("misnamed", func(s *corev1.ServiceSpec) { s.Ports[0].TargetPort = intstr.FromString("wbe") }),
		service("metrics", func(s *corev1.ServiceSpec) { s.Ports[0].TargetPort = intstr.FromInt(9100) }),
		service("manual", func(s *corev1.ServiceSpec) { s.Selector = nil }),
		&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "loop"}, Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "example.com"}},
	))
	framework.Apply(trial, database(2))
	first, second, namespace := podOf(t, trial, "db-0").Status.PodIP, podOf(t, trial, "db-1").Status.PodIP, trial.Namespace()
	for _, obj := range []framework.Object{
		&corev1.Endpoints{ObjectMeta: metav1.ObjectMeta{Name: "manual"}, Subsets: []corev1.EndpointSubset{ //nolint:staticcheck // operators still write it
			{Addresses: []corev1.EndpointAddress{{IP: first}}, Ports: []corev1.EndpointPort{{Name: "web", Port: 8080}}},
		}},
		&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "alias"}, Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "db." + namespace + ".svc.cluster.local"}},
	} {
		NewWithT(t).Expect(trial.Client().Create(t.Context(), obj)).To(Succeed())
	}
	for address, want := range map[string]string{
		first + ":8080": "db-0", "all": "db-0", "manual": "db-0",
		"db": "db-1", "DB." + namespace: "db-1", "db." + namespace + ".svc": "db-1", "db." + namespace + ".svc.cluster.local.": "db-1", "alias": "db-1",
		"peers:8080": "db-1", "db-1.peers:8080": "db-1",
		strings.ReplaceAll(second, ".", "-") + "." + namespace + ".pod:8080": "db-1",
	} {
		if got := answer(trial, address); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
	for address, why := range map[string]string{
		"db-0.peers:8080": "no such host (pod db-0 is not ready, and Service peers does not set publishNotReadyAddresses)",
		"db-1.db:8080":    `pod db-1 has no name in Service db, as its subdomain is "peers"`,
		"db-7.peers:8080": "Service peers has no endpoint with the host name db-7",
		"pears":           `there is no Service "pears"; did you mean peers?`,
		"db:81":           "connection refused (Service db has no TCP port 81)",
		"nobody":          `Service nobody has no endpoints: no pod on a Node has the labels "app=db,role=leader"`,
		"misnamed":        `no endpoint of Service misnamed has a port named "wbe"`,
		"metrics":         "pod db-1 has no stand-in on port 9100",
		"loop":            "no such host",
		"db.kube-system":  "no such host",
	} {
		wantText(t, answer(trial, address), why)
	}
}

func TestTheDialerReachesNothingReal(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	own, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	defer own.Close()
	_, err = env.Trial(t).Dial(t.Context(), "tcp", own.Addr().String())
	g.Expect(err).To(And(MatchError(syscall.ECONNREFUSED), MatchError(ContainSubstring("no pod or Service of the trial has that address"))))
	_, err = standin.Dialer(nil)(t.Context(), "tcp", own.Addr().String())
	g.Expect(err).To(MatchError(ContainSubstring("need the manager that a trial passes")))
}

func TestAPodAnswersOnlyWhileItRuns(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	echo := standin.TCP("app=db", 9100, func(_ *corev1.Pod, conn net.Conn) { _, _ = io.Copy(conn, conn) })
	trial := env.Trial(t, sayName, echo, framework.WithObjects(service("db")))
	db := framework.Apply(trial, database(1))
	pod := podOf(t, trial, "db-0")
	web, exporter := pod.Status.PodIP+":8080", pod.Status.PodIP+":9100"
	conn, err := trial.Dial(t.Context(), "tcp", exporter)
	g.Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	lines := bufio.NewReader(conn)

	trial.SteerPods(framework.Exit(1).In("main"))
	wantText(t, answer(trial, web), "connection refused (pod db-0 does not run its container main: CrashLoopBackOff)")
	wantText(t, answer(trial, "db"), "Service db has no endpoints: its pods, such as db-0, are not ready")
	fmt.Fprintln(conn, "the other container goes on")
	g.Expect(lines.ReadString('\n')).To(Equal("the other container goes on\n"))
	trial.ReleasePods()
	g.Expect(answer(trial, "db")).To(Equal("db-0"))

	host := db.Pod("db-0").Should(Not(BeNil())).Spec.NodeName[len(trial.Namespace())+1:]
	trial.DisconnectNode(host)
	wantText(t, answer(trial, web), "pod db-0 is on a Node that is down")
	_, err = lines.ReadString('\n')
	g.Expect(err).To(MatchError(io.EOF))
	trial.RecoverNode(host)
	g.Expect(answer(trial, web)).To(Equal("db-0"))

	g.Expect(trial.Client().Delete(t.Context(), pod)).To(Succeed())
	g.Expect(answer(trial, podOf(t, trial, "db-0").Status.PodIP+":8080")).To(Equal("db-0"))
	wantText(t, answer(trial, web), "pod db-0 has been deleted")
}

func TestEachPodOfEachTrialHasItsOwnState(t *testing.T) {
	t.Parallel()
	counter := standin.HTTP("app=db", 8080, func(*corev1.Pod) http.Handler {
		var count atomic.Int32
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, count.Add(1)) })
	})
	for range 2 {
		trial := env.Trial(t, sayName, counter, framework.WithObjects(service("peers", headless))) // the later one answers
		framework.Apply(trial, database(2))
		trial.Settle()
		got := answer(trial, "db-0.peers:8080") + answer(trial, "db-0.peers:8080") + answer(trial, "db-1.peers:8080")
		NewWithT(t).Expect(got).To(Equal("121"))
	}
}

func TestTheReportSaysWhatWouldAnswer(t *testing.T) {
	t.Parallel()
	dial := asking(func(ctx context.Context, mgr ctrl.Manager, pod *corev1.Pod) (string, error) {
		_, web := get(standin.HTTPClient(mgr), "db")
		_, raw := standin.Dialer(mgr)(ctx, "tcp", pod.Status.PodIP+":6379")
		_, name := standin.Dialer(mgr)(ctx, "tcp", "cache:6379")
		_, _, command := execIn(ctx, mgr.GetConfig(), spdy, pod, "", "cli", "ping")
		return "", errors.Join(web, raw, name, command)
	})
	o := outcomeOf(env, awaitAnswer, dial, framework.WithObjects(service("db")), standin.TCP("app=bd", 6379, func(*corev1.Pod, net.Conn) {}))
	wantText(t, o.failure, "Calls that nothing answered:\n  connect to db:80 (Service db, pod db-0): pod db-0 has no stand-in on port 8080 (",
		`in Go:   standin.HTTP("app=db", 8080, func(pod *corev1.Pod) http.Handler { … })`, `in YAML: - {selector: "app=db", http: {port: 8080, body: "…"}}`,
		`in Go:   standin.TCP("app=db", 6379, func(`, `in YAML: - {selector: "app=db", tcp: {port: 6379}}`,
		"exec in pod db-0, container main: cli ping: pod db-0 has no stand-in for that command", `exec: {command: "cli *", stdout: "…"}`,
		`look up cache: there is no Service "cache"`,
		"Stand-ins without a pod:\n  standin.TCP(\"app=bd\", 6379) selects")
}

func TestHTTPSHasTheCertificateThatThePodMounts(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	set, trusted := database(1), x509.NewCertPool()
	fixtures := []framework.Object{service("db")}
	for _, host := range []string{"other", "db"} {
		serving, err := certs.Issue(host)
		g.Expect(err).NotTo(HaveOccurred())
		trusted.AppendCertsFromPEM(serving.Authority)
		fixtures = append(fixtures, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: host}, Data: map[string][]byte{"tls.crt": serving.Cert, "tls.key": serving.Key}})
		set.Spec.Template.Spec.Volumes = append(set.Spec.Template.Spec.Volumes,
			corev1.Volume{Name: host, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: host}}})
	}
	trial := env.Trial(t, sayName, framework.WithObjects(fixtures...))
	framework.Apply(trial, set)
	trial.Settle()
	for protocol, second := range map[string]bool{"HTTP/1.1": false, "HTTP/2.0": true} {
		c := &http.Client{Transport: &http.Transport{DialContext: trial.Dial, TLSClientConfig: &tls.Config{RootCAs: trusted}, ForceAttemptHTTP2: second}}
		g.Expect(c.Get("https://db:80")).To(And(HaveHTTPBody("db-0"), HaveField("Proto", protocol))) //nolint:bodyclose // the matcher closes it
	}
}
