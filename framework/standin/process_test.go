package standin_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/existing"
	"github.com/seatrial/seatrial/framework/internal/proc/sandbox"
	"github.com/seatrial/seatrial/framework/process"
)

// operate is an operator that knows nothing of seatrial, and has its own metrics on port 8080. It calls each pod in every way.
func operate() error {
	ctrl.SetLogger(logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil)))
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
	if err != nil {
		return err
	}
	err = askPods(mgr, func(ctx context.Context, mgr ctrl.Manager, pod *corev1.Pod) (string, error) {
		own := service(pod.Name, func(s *corev1.ServiceSpec) { s.Selector, s.Ports[0].Port = pod.Labels, 8080 })
		own.Namespace = pod.Namespace
		err := mgr.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(own), own)
		if apierrors.IsNotFound(err) {
			err = mgr.GetClient().Create(ctx, own)
		}
		if err != nil {
			return "", err
		}
		var answers []string
		var errs []error
		for _, host := range []string{own.Spec.ClusterIP, pod.Status.PodIP, own.Name + "." + pod.Namespace + ".svc.cluster.local", pod.Name + ".peers"} {
			body, err := get(http.DefaultClient, host+":8080")
			answers, errs = append(answers, body), append(errs, err)
		}
		for _, protocol := range []string{spdy, webSocket} {
			stdout, _, err := execIn(ctx, mgr.GetConfig(), protocol, pod, protocol, "cat")
			answers, errs = append(answers, stdout), append(errs, err)
		}
		return strings.Join(answers, " "), errors.Join(errs...)
	})
	if err != nil {
		return err
	}
	return mgr.Start(context.Background())
}

func envWithProcess(t *testing.T, backend framework.EnvOption) *framework.Env {
	if err := sandbox.Unavailable(); err != nil {
		t.Skip(err)
	}
	own := framework.NewEnv(backend, process.Operator(process.Binary(self(t)), process.Install("testdata/install.yaml")))
	t.Cleanup(func() { NewWithT(t).Expect(own.Stop(context.WithoutCancel(t.Context()))).To(Succeed()) })
	return own
}

func TestAnOperatorInTheSandboxDialsAsInACluster(t *testing.T) {
	t.Parallel()
	own, peers := envWithProcess(t, envtest.Backend()), framework.WithObjects(service("peers", headless))
	t.Run("with stand-ins", func(t *testing.T) {
		g := NewWithT(t)
		trial := own.Trial(t, sayName, shell, peers)
		framework.Apply(trial, database(2))
		g.Expect(podOf(t, trial, "db-0").Annotations).To(HaveKeyWithValue("answer", "db-0 db-0 db-0 db-0 SPDY WebSocket"))
		g.Expect(podOf(t, trial, "db-1").Annotations).To(HaveKeyWithValue("answer", "db-1 db-1 db-1 db-1 SPDY WebSocket"))
		g.Expect(trial.Calls()).To(And(HaveLen(12), HaveEach(HaveField("Unanswered", ""))))
	})
	t.Run("without", func(t *testing.T) {
		failure := outcomeOf(own, awaitAnswer).failure
		wantText(t, failure, ":8080 (Service db-0, pod db-0): pod db-0 has no stand-in on port 8080", `standin.HTTP("app=db", 8080,`,
			`look up db-0.peers: there is no Service "peers"`, "container main: cat: pod db-0 has no stand-in for that command")
		if n := strings.Count(failure, "look up "); n != 1 {
			t.Errorf("%d names are listed in:\n%s", n, failure)
		}
	})
}

func TestOnARealClusterAnOperatorThatDialsIsSkipped(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a control plane")
	}
	// An exclusive trial's kubelet runs every pod that lands on its Nodes, so its control plane can pass for somebody's cluster.
	config := env.Trial(t, framework.Exclusive()).RESTConfig()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	NewWithT(t).Expect(clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:  map[string]*clientcmdapi.Cluster{"real": {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{"real": {Token: config.BearerToken}},
		Contexts:  map[string]*clientcmdapi.Context{"real": {Cluster: "real", AuthInfo: "real"}},
	}, kubeconfig)).To(Succeed())
	t.Setenv("SEATRIAL_KUBECONFIG", kubeconfig)
	t.Setenv("SEATRIAL_CONTEXT", "real")
	cluster := envWithProcess(t, existing.Backend())
	wantText(t, outcomeOf(cluster, runDatabase, sayName).skip, "needs simulated pods for its stand-ins: the pods of the existing backend are real")
	o := outcomeOf(cluster, awaitAnswer)
	wantText(t, o.skip+o.failure, "keeps failing to dial a pod or a Service: on the existing backend the operator runs outside the cluster")
	NewWithT(t).Expect(o.failure).To(BeEmpty())
}
