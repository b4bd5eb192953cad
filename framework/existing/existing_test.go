package existing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/remote/remotetest"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/internal/settings"
)

// The existing cluster of these tests is a control plane of the envtest backend, with one simulated node.
var (
	cluster *rest.Config
	admin   client.Client
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	code, err := runWithCluster(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func runWithCluster(m *testing.M) (code int, err error) {
	ctx := context.Background()
	s, err := settings.Load()
	if err != nil {
		return 0, err
	}
	started, err := simulated.Backend{}.Start(ctx, backend.Options{Settings: s, Private: true, Progress: os.Stderr})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, started.Stop(ctx)) }()
	resident, err := started.Open(ctx, backend.Request{Namespace: "resident", Nodes: []backend.Node{{Hostname: "only", Role: "worker"}}})
	if err != nil {
		return 0, err
	}
	cluster = resident.Config()
	types := runtime.NewScheme()
	if err := errors.Join(scheme.AddToScheme(types), apiextensionsv1.AddToScheme(types)); err != nil {
		return 0, err
	}
	if admin, err = client.New(cluster, client.Options{Scheme: types}); err != nil {
		return 0, err
	}
	// The variables are set once for all tests, because a test that sets one cannot run in parallel.
	dir, err := os.MkdirTemp("", "existing-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	kubeconfig := filepath.Join(dir, "kube config")
	err = errors.Join(writeKubeconfig(kubeconfig, cluster),
		os.Setenv("SEATRIAL_BACKEND", "existing"), os.Setenv("SEATRIAL_KUBECONFIG", kubeconfig), os.Setenv("SEATRIAL_CONTEXT", "lab"))
	if err != nil {
		return 0, err
	}
	return m.Run(), nil
}

// options names the context "lab" of a new kubeconfig.
func options(t *testing.T, server *rest.Config) backend.Options {
	path := filepath.Join(t.TempDir(), "kube config")
	NewWithT(t).Expect(writeKubeconfig(path, server)).To(Succeed())
	return backend.Options{Settings: settings.Settings{Kubeconfig: path, Context: "lab"}, Progress: io.Discard}
}

// writeKubeconfig writes a file whose context "lab" leads to the server, and whose current context leads nowhere.
func writeKubeconfig(path string, server *rest.Config) error {
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"lab": {Server: server.Host, CertificateAuthorityData: server.CAData}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{"me": {
			Token: server.BearerToken, ClientCertificateData: server.CertData, ClientKeyData: server.KeyData, Impersonate: server.Impersonate.UserName,
		}},
		Contexts:       map[string]*clientcmdapi.Context{"lab": {Cluster: "lab", AuthInfo: "me"}, "stale": {Cluster: "deleted", AuthInfo: "me"}},
		CurrentContext: "stale",
	}, path)
}

func start(t *testing.T, opts backend.Options) backend.Started {
	g := NewWithT(t)
	started, err := existing{}.Start(t.Context(), opts)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(started.Stop(context.WithoutCancel(t.Context()))).To(Succeed()) })
	return started
}

// open returns a place and its namespace, whose name no other test has.
func open(t *testing.T, started backend.Started) (backend.Place, string) {
	namespace := unique()
	place, err := started.Open(t.Context(), backend.Request{Namespace: namespace, Nodes: []backend.Node{{Hostname: "wished-for"}}})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return place, namespace
}

func unique() string { return "t-" + rand.String(10) }

func create(t *testing.T, objects ...client.Object) {
	for _, object := range objects {
		NewWithT(t).Expect(admin.Create(t.Context(), object)).To(Succeed())
	}
}

func exists(t *testing.T, object client.Object) bool {
	live := object.DeepCopyObject().(client.Object)
	err := admin.Get(t.Context(), client.ObjectKeyFromObject(object), live)
	NewWithT(t).Expect(client.IgnoreNotFound(err)).To(Succeed())
	return err == nil
}

func namespaceNamed(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func TestStartNeverGuessesTheCluster(t *testing.T) {
	good := options(t, cluster).Settings.Kubeconfig
	t.Setenv("KUBECONFIG", good)
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	for want, s := range map[string]settings.Settings{
		"set SEATRIAL_KUBECONFIG and SEATRIAL_CONTEXT:": {},
		"set SEATRIAL_KUBECONFIG:":                      {Context: "lab"},
		"set SEATRIAL_CONTEXT:":                         {Kubeconfig: good},
		"no such file":                                  {Kubeconfig: good + "2", Context: "lab"},
		"it has lab, stale; did you mean lab?":          {Kubeconfig: good, Context: "Lab"},
		`context "stale" leads to no server`:            {Kubeconfig: good, Context: "stale"},
		"SEATRIAL_K8S_VERSION asks for 1.3":             {Kubeconfig: good, Context: "lab", K8sVersion: "1.3"},
		"reach the API server at " + other.URL:          options(t, &rest.Config{Host: other.URL}).Settings,
	} {
		_, err := existing{}.Start(t.Context(), backend.Options{Settings: s, Progress: io.Discard})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestWhatNeedsTheWholeClusterIsUnsupported(t *testing.T) {
	t.Parallel()
	g, opts := NewWithT(t), options(t, cluster)
	unsupported := BeAssignableToTypeOf(&backend.UnsupportedError{})
	g.Expect(start(t, opts).Open(t.Context(), backend.Request{Namespace: unique(), Exclusive: true})).Error().To(unsupported)
	opts.Private = true
	g.Expect(existing{}.Start(t.Context(), opts)).Error().To(unsupported)
}

func TestCRDsAreCreatedButNeverChanged(t *testing.T) {
	t.Parallel()
	g, opts := NewWithT(t), options(t, cluster)
	var progress strings.Builder
	opts.Progress = &progress
	withCRD := func(crd *apiextensionsv1.CustomResourceDefinition) backend.Options {
		progress.Reset()
		opts.CRDs = []*apiextensionsv1.CustomResourceDefinition{crd}
		return opts
	}
	live := func() *apiextensionsv1.CustomResourceDefinition {
		crd := remotetest.WidgetCRD("v1")
		g.Expect(admin.Get(t.Context(), client.ObjectKeyFromObject(crd), crd)).To(Succeed())
		return crd
	}
	g.Expect(start(t, withCRD(remotetest.WidgetCRD("v1"))).Stop(t.Context())).To(Succeed())
	installed := live()
	g.Expect(installed.DeletionTimestamp).To(BeNil())

	start(t, withCRD(remotetest.WidgetCRD("v1")))
	g.Expect(progress.String()).To(BeEmpty())

	changed := remotetest.WidgetCRD("v1")
	changed.Spec.Names.ShortNames = []string{"wd"}
	start(t, withCRD(changed))
	g.Expect(progress.String()).To(ContainSubstring("differ from the suite's, and are used as they are: widgets.example.com"))

	g.Expect(existing{}.Start(t.Context(), withCRD(remotetest.WidgetCRD("v2")))).Error().To(MatchError(ContainSubstring("serves [v1], but the suite needs v2")))
	g.Expect(live()).To(Equal(installed))
}

func TestANamespaceThatIsThereIsNotTaken(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	_, err := start(t, options(t, cluster)).Open(t.Context(), backend.Request{Namespace: "resident"})
	g.Expect(err).To(Satisfy(apierrors.IsAlreadyExists))
	resident := namespaceNamed("resident")
	g.Expect(admin.Get(t.Context(), client.ObjectKeyFromObject(resident), resident)).To(Succeed())
	g.Expect(resident.DeletionTimestamp).To(BeNil())
}

func TestACRDWhoseNamesClashIsAnErrorAndNotAWait(t *testing.T) {
	t.Parallel()
	opts := options(t, cluster)
	first := remotetest.WidgetCRD("v1")
	first.Spec.Group = unique() + ".example.com"
	first.Name = "widgets." + first.Spec.Group
	opts.CRDs = []*apiextensionsv1.CustomResourceDefinition{first}
	start(t, opts)

	second := first.DeepCopy()
	second.Name, second.Spec.Names.Plural = "gadgets."+first.Spec.Group, "gadgets"
	opts.CRDs = []*apiextensionsv1.CustomResourceDefinition{second}
	NewWithT(t).Expect(existing{}.Start(t.Context(), opts)).Error().To(MatchError(ContainSubstring("establish CRD " + second.Name + ": its names are not accepted")))
}

func TestCloseRemovesTheTrialAndNothingElse(t *testing.T) {
	t.Parallel()
	g, opts := NewWithT(t), options(t, cluster)
	opts.CRDs = []*apiextensionsv1.CustomResourceDefinition{remotetest.WidgetCRD("v1")}
	var before, after corev1.NodeList
	g.Expect(admin.List(t.Context(), &before)).To(Succeed())
	place, namespace := open(t, start(t, opts))
	g.Expect(place.Nodes()).To(HaveKeyWithValue(before.Items[0].Name, And(HaveField("Hostname", before.Items[0].Name), HaveField("Role", "worker"))))

	ofTrial, never := map[string]string{trialname.Label: namespace}, []string{"example.com/never"}
	widget := remotetest.Widget("v1", "stuck")
	widget.SetNamespace(namespace)
	widget.SetFinalizers(never)
	ours := []client.Object{
		widget,
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "stuck", Namespace: namespace, Finalizers: never}},
		&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: unique(), Labels: ofTrial, Finalizers: never}},
		&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web", Namespace: namespace}, Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: ofTrial},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: ofTrial, Finalizers: never},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "web:1"}}},
			},
		}},
	}
	theirs := []client.Object{
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: unique(), Namespace: "resident", Labels: ofTrial}},
		&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: unique(), Labels: map[string]string{trialname.Label: "another"}}},
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: unique(), Labels: ofTrial}},
	}
	create(t, append(ours, theirs...)...)

	g.Expect(place.Close(t.Context())).To(Succeed())
	for _, object := range append(ours, namespaceNamed(namespace)) {
		g.Expect(exists(t, object)).To(BeFalse(), "%T is left", object)
	}
	for _, object := range theirs {
		g.Expect(admin.Get(t.Context(), client.ObjectKeyFromObject(object), object)).To(Succeed())
		g.Expect(object.GetDeletionTimestamp()).To(BeNil())
	}
	g.Expect(admin.List(t.Context(), &after)).To(Succeed())
	g.Expect(after.Items).To(Equal(before.Items))

	create(t, namespaceNamed(namespace))
	successor := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "successor", Namespace: namespace}}
	create(t, successor)
	g.Expect(place.Close(t.Context())).To(Succeed())
	g.Expect(exists(t, successor)).To(BeTrue(), "a later namespace of the same name is not ours")
}

func TestCloseWaitsForALoadBalancerToBeReleased(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	place, namespace := open(t, start(t, options(t, cluster)))
	const cleanup = "service.kubernetes.io/load-balancer-cleanup"
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: "public", Namespace: namespace, Finalizers: []string{"example.com/never", cleanup}},
		Spec:       corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}},
	}
	create(t, service)
	closed := make(chan error, 1)
	go func() { closed <- place.Close(t.Context()) }()

	g.Eventually(func() ([]string, error) {
		err := admin.Get(t.Context(), client.ObjectKeyFromObject(service), service)
		return service.Finalizers, err
	}, time.Minute).Should(ConsistOf(cleanup))
	g.Expect(closed).NotTo(Receive())
	service.Finalizers = nil
	g.Expect(admin.Update(t.Context(), service)).To(Succeed())
	g.Expect(<-closed).To(Succeed())
}

func TestAUserWithFewRightsLeavesTheRestToTheNamespaceController(t *testing.T) {
	t.Parallel()
	g, name := NewWithT(t), unique()
	create(t,
		&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{""}, Resources: []string{"nodes", "namespaces", "namespaces/finalize", "serviceaccounts", "configmaps"}, Verbs: []string{"*"}},
		}},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: name},
			Subjects:   []rbacv1.Subject{{Kind: "User", Name: name}},
		})
	limited := rest.CopyConfig(cluster)
	limited.Impersonate.UserName = name
	asUser, err := client.New(limited, client.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Eventually(func() error { return asUser.List(t.Context(), &corev1.NodeList{}) }, time.Minute).Should(Succeed())
	place, namespace := open(t, start(t, options(t, limited)))
	unseen := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "unseen", Namespace: namespace, Finalizers: []string{"example.com/never"}}}
	create(t, unseen)

	g.Expect(place.Close(t.Context())).To(Succeed())
	terminating := namespaceNamed(namespace)
	g.Expect(admin.Get(t.Context(), client.ObjectKeyFromObject(terminating), terminating)).To(Succeed(), "or the Secret would be stranded")
	g.Expect(terminating.DeletionTimestamp).NotTo(BeNil())
}

func TestKeepSaysHowToRemoveTheNamespace(t *testing.T) {
	t.Parallel()
	g, opts := NewWithT(t), options(t, cluster)
	started := start(t, opts)
	place, namespace := open(t, started)
	path := opts.Settings.Kubeconfig
	g.Expect(place.Keep(t.Context())).To(Equal(backend.Kept{
		Kubeconfig: path, Context: "lab",
		Remove: "kubectl --kubeconfig '" + path + "' --context lab delete namespace " + namespace,
	}))
	g.Expect(started.Stop(t.Context())).To(Succeed())
	g.Expect(exists(t, namespaceNamed(namespace))).To(BeTrue())
}
