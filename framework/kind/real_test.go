package kind

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/remote/remotetest"
	"github.com/seatrial/seatrial/internal/settings"
)

const doomedCacheVariable = "KIND_TEST_DOOMED_CACHE"

// realTest is a test against a container engine, with a ledger of its own.
type realTest struct {
	*WithT
	t      *testing.T
	opts   backend.Options
	engine *engine
}

func newReal(t *testing.T) *realTest {
	r := &realTest{WithT: NewWithT(t), t: t}
	s, err := settings.Load()
	r.Expect(err).NotTo(HaveOccurred())
	if s.Backend != "kind" {
		t.Skip("creates real clusters; set SEATRIAL_BACKEND=kind, or run make e2e-kind")
	}
	log.SetLogger(logr.Discard())
	r.SetDefaultEventuallyTimeout(3 * time.Minute)
	r.SetDefaultEventuallyPollingInterval(500 * time.Millisecond)
	s.Cache, s.KindReuse = cmp.Or(os.Getenv(doomedCacheVariable), t.TempDir()), false
	r.opts = backend.Options{Settings: s, Progress: t.Output()}
	r.engine, err = findEngine(t.Context(), s.KindProvider)
	r.Expect(err).NotTo(HaveOccurred())

	ambient := filepath.Join(t.TempDir(), "kubeconfig")
	t.Setenv("KUBECONFIG", ambient)
	t.Cleanup(func() {
		for _, name := range r.recorded() {
			r.Expect(r.engine.provider().Delete(name, filepath.Join(s.Cache, "none"))).To(Succeed())
		}
		r.Expect(ambient).NotTo(BeAnExistingFile())
	})
	return r
}

func (r *realTest) start(options ...Option) backend.Started {
	started, err := start(r.t, r.opts, options...)
	r.Expect(err).NotTo(HaveOccurred())
	r.t.Cleanup(func() { r.Expect(started.Stop(context.WithoutCancel(r.t.Context()))).To(Succeed()) })
	return started
}

func (r *realTest) open(p backend.Started, namespace string, nodes ...backend.Node) (*place, client.Client) {
	s, err := p.Open(r.t.Context(), backend.Request{Namespace: namespace, Nodes: nodes})
	r.Expect(err).NotTo(HaveOccurred())
	c, err := client.New(s.Config(), client.Options{})
	r.Expect(err).NotTo(HaveOccurred())
	return s.(*place), client.NewNamespacedClient(c, namespace)
}

// recorded returns the clusters in the ledger.
func (r *realTest) recorded() (names []string) {
	dirs, _ := os.ReadDir(filepath.Join(r.opts.Settings.Cache, "kind"))
	for _, dir := range dirs {
		names = append(names, dir.Name())
	}
	return names
}

func (r *realTest) running() ([]string, error) { return r.engine.provider().List() }

// awaitFirstNode returns the name of the cluster that is being created, once it has a container.
func (r *realTest) awaitFirstNode() string {
	r.Eventually(r.recorded).Should(HaveLen(1))
	name := r.recorded()[0]
	r.Eventually(r.running).Should(ContainElement(name))
	return name
}

func (r *realTest) importImage(name string) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	r.Expect(errors.Join(w.WriteHeader(&tar.Header{Name: "empty"}), w.Close())).To(Succeed())
	cmd := exec.Command(r.engine.command, "import", "-", name)
	cmd.Stdin = &archive
	r.Expect(cmd.Run()).To(Succeed())
	r.t.Cleanup(func() { r.Expect(exec.Command(r.engine.command, "rmi", name).Run()).To(Succeed()) })
}

func (r *realTest) node(s *place, c client.Client, hostname string) *corev1.Node {
	var node corev1.Node
	for name, machine := range s.Nodes() {
		if machine.Hostname == hostname {
			r.Expect(c.Get(r.t.Context(), client.ObjectKey{Name: name}, &node)).To(Succeed())
		}
	}
	return &node
}

// One cluster goes through every stage, as making one takes a minute.
func TestTheLifeOfARealCluster(t *testing.T) {
	r, ctx := newReal(t), t.Context()
	const image = "localhost/seatrial-test:loaded"
	r.importImage(image)
	r.opts.Settings.KindReuse = true
	r.opts.CRDs = []*apiextensionsv1.CustomResourceDefinition{remotetest.WidgetCRD("v1")}
	started := r.start(WithImages(image))

	t.Log("nodes follow the layout, and trials with that layout share them")
	first, c := r.open(started, "first", worker("w", "ssd"), controlPlane("cp"))
	name := first.cluster.name
	r.Expect(r.node(first, c, "cp").Spec.Taints).To(ConsistOf(controlPlaneTaint))
	r.Expect(r.node(first, c, "w").Labels).To(And(HaveKeyWithValue("disk", "ssd"), HaveKey("node-role.kubernetes.io/worker")))
	r.Expect(r.engine.run(ctx, "exec", nodeName(name, 1), "ctr", "--namespace=k8s.io", "images", "list")).To(ContainSubstring(image))
	second, _ := r.open(started, "second", controlPlane("x"), worker("y", "ssd"))
	r.Expect(second.Config()).To(BeIdenticalTo(first.Config()))
	r.Expect(os.Stat(first.cluster.kubeconfig())).To(HaveField("Mode()", os.FileMode(0o600)))

	t.Log("what a custom resource owns is collected")
	owner, stuck := remotetest.Widget("v1", "owner"), remotetest.Widget("v1", "stuck")
	stuck.SetFinalizers([]string{"example.com/never"})
	r.Expect(errors.Join(c.Create(ctx, owner), c.Create(ctx, stuck))).To(Succeed())
	owned := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "owned", OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())}}}
	r.Expect(errors.Join(c.Create(ctx, owned), c.Delete(ctx, owner))).To(Succeed())
	r.Eventually(func() error { return c.Get(ctx, client.ObjectKeyFromObject(owned), owned) }).Should(Satisfy(apierrors.IsNotFound))

	t.Log("logs are saved, and teardown waits for no finalizer")
	logs := t.TempDir()
	r.Expect(first.SaveLogs(ctx, logs)).To(Succeed())
	r.Expect(os.ReadFile(filepath.Join(logs, nodeName(name, 1), "kubelet.log"))).To(ContainSubstring("Successfully registered node"))
	r.Expect(errors.Join(first.Close(ctx), second.Close(ctx))).To(Succeed())
	r.Expect(c.Get(ctx, client.ObjectKey{Name: "first"}, &corev1.Namespace{})).To(Satisfy(apierrors.IsNotFound))
	r.Expect(c.Get(ctx, client.ObjectKeyFromObject(stuck), stuck)).To(Satisfy(apierrors.IsNotFound))

	t.Log("the next run adopts the cluster, with another layout and a changed CRD")
	r.Expect(started.Stop(ctx)).To(Succeed())
	r.opts.CRDs = []*apiextensionsv1.CustomResourceDefinition{remotetest.WidgetCRD("v2")}
	started = r.start()
	third, c := r.open(started, "third", worker("a", "hdd"), worker("b", "hdd"))
	r.Expect(third.cluster.name).To(Equal(name))
	for _, hostname := range []string{"a", "b"} {
		node := r.node(third, c, hostname)
		r.Expect(node.Spec.Taints).To(BeEmpty())
		r.Expect(node.Labels).To(And(HaveKeyWithValue("disk", "hdd"), Not(HaveKey(controlPlaneTaint.Key))))
	}
	r.Expect(c.Create(ctx, remotetest.Widget("v2", "new"))).To(Succeed())

	t.Log("a control plane that dies is noticed")
	r.Expect(r.engine.run(ctx, "kill", nodeName(name, 0))).Error().NotTo(HaveOccurred())
	r.Eventually(third.Alive().Done()).Should(BeClosed())
	r.Expect(context.Cause(third.Alive())).To(MatchError(MatchRegexp(`kind node \S+ has stopped \(exited, exit status 137\); its last lines:\n.+`)))

	t.Log("a kept cluster survives its run and the next")
	kept, err := third.Keep(ctx)
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(started.Stop(ctx)).To(Succeed())
	r.start()
	r.Expect(r.running()).To(ContainElement(name))
	r.Expect(kept.Kubeconfig).To(BeAnExistingFile())
	r.Expect(kept.Remove).To(ContainSubstring("kind delete cluster --name " + name))
}

func TestARealClusterOfAnotherVersionIsRefused(t *testing.T) {
	r := newReal(t)
	image, err := nodeImage(r.opts.Settings)
	r.Expect(err).NotTo(HaveOccurred())
	r.opts.Settings.KindImage, r.opts.Settings.K8sVersion = image, "1.20"
	before, err := r.running()
	r.Expect(err).NotTo(HaveOccurred())

	_, err = r.start().Open(t.Context(), backend.Request{Namespace: "trial", Nodes: machines(controlPlane("cp"))})
	r.Expect(err).To(MatchError(ContainSubstring("but SEATRIAL_K8S_VERSION asks for 1.20")))
	r.Expect(r.running()).To(ConsistOf(before))
	r.Expect(r.recorded()).To(BeEmpty())
}

func TestStopAbortsARealCreation(t *testing.T) {
	r := newReal(t)
	started := r.start()
	failed := make(chan error, 1)
	go func() {
		_, err := started.Open(t.Context(), backend.Request{Namespace: "trial", Nodes: machines(controlPlane("cp"))})
		failed <- err
	}()
	name := r.awaitFirstNode()
	r.Expect(started.Stop(t.Context())).To(Succeed())
	r.Expect(<-failed).To(MatchError(errStopped))
	r.Expect(r.running()).NotTo(ContainElement(name))
	r.Expect(r.recorded()).To(BeEmpty())
}

func TestTheRealClusterOfAKilledRunIsRemovedByTheNext(t *testing.T) {
	r := newReal(t)
	if os.Getenv(doomedCacheVariable) != "" {
		r.open(r.start(), "doomed", controlPlane("cp"))
		<-t.Context().Done()
	}
	doomed := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	doomed.Env = append(os.Environ(), doomedCacheVariable+"="+r.opts.Settings.Cache, "TMPDIR="+t.TempDir())
	r.Expect(doomed.Start()).To(Succeed())
	name := r.awaitFirstNode()

	r.start()
	r.Expect(r.running()).To(ContainElement(name), "its run is alive")

	r.Expect(doomed.Process.Kill()).To(Succeed())
	r.Expect(doomed.Wait()).NotTo(Succeed())
	r.start()
	r.Expect(r.running()).NotTo(ContainElement(name))
	r.Expect(r.recorded()).To(BeEmpty())
}
