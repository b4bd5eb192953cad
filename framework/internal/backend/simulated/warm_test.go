package simulated_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated"
)

// warmOptions has a cache of its own, whose control planes are stopped when the test ends.
func warmOptions(tb testing.TB, crds ...*apiextensionsv1.CustomResourceDefinition) backend.Options {
	opts := options(crds...)
	opts.Settings.Assets, opts.Settings.Cache, opts.Settings.Warm = installed(tb).Dir, filepath.Join(tb.TempDir(), "my cache"), true
	tb.Cleanup(func() {
		for _, entry := range registered(tb, opts) {
			must(tb, entry.Down(context.WithoutCancel(tb.Context())))
		}
	})
	return opts
}

func registered(tb testing.TB, opts backend.Options) []controlplane.Entry {
	tb.Helper()
	registry, err := simulated.Registry(opts.Settings)
	must(tb, err)
	entries, err := registry.List()
	must(tb, err)
	return entries
}

func onlyEntry(tb testing.TB, opts backend.Options) controlplane.Entry {
	tb.Helper()
	entries := registered(tb, opts)
	if len(entries) != 1 {
		tb.Fatalf("there are %d control planes, want 1", len(entries))
	}
	return entries[0]
}

func TestProcessesShareAWarmControlPlaneAndRemoveTheTrialsOfTheKilled(t *testing.T) {
	t.Parallel()
	opts, temp := warmOptions(t), roomyTemp(t)
	env := []string{"SEATRIAL_WARM=true", "SEATRIAL_CACHE=" + opts.Settings.Cache}
	var children []*child
	for range 4 {
		children = append(children, spawn(t, temp, 10*time.Minute, env...))
	}
	var trials []string
	for _, c := range children {
		trials = append(trials, c.expect("open"))
	}
	if entry := onlyEntry(t, opts); entry.Clients != 4 || !entry.Warm || entry.Death != nil {
		t.Fatalf("the control plane is %+v, want it warm with 4 clients", entry)
	}
	killed, kept, killedLater, live := trials[0], trials[1], trials[2], trials[3]
	children[0].signal(syscall.SIGKILL)
	children[1].order("keep")
	children[1].expect("PASS")

	tr := openOn(t, startBackend(t, opts), backend.Request{})
	children[2].signal(syscall.SIGKILL)
	for _, name := range []string{killed, killedLater} {
		tr.awaitGone(&corev1.Namespace{ObjectMeta: named(name)})
		tr.awaitGone(&corev1.Node{ObjectMeta: named(name + "-worker-0")})
		tr.awaitGone(&rbacv1.ClusterRole{ObjectMeta: named(name)})
	}
	for _, name := range []string{kept, live} {
		_, err := tr.api.CoreV1().Nodes().Get(tr.ctx, name+"-worker-0", metav1.GetOptions{})
		must(t, err)
	}
	tr.create(statefulSet("db", 3))
	tr.awaitReplicas("db", 3)

	must(t, onlyEntry(t, opts).Down(tr.ctx))
	until(t, "the trial to notice", func() bool { return tr.Alive().Err() != nil })
	wantError(t, context.Cause(tr.Alive()), "stopped from outside")
	children[3].signal(syscall.SIGKILL)
	awaitClean(t, temp)
}

func TestAWarmControlPlaneTakesNewAndChangedCRDs(t *testing.T) {
	skipIfShort(t)
	temp := roomyTemp(t)
	opts := warmOptions(t)
	t.Setenv("TMPDIR", temp)
	bystander := openOn(t, startBackend(t, opts), backend.Request{})
	attach := func(definition *apiextensionsv1.CustomResourceDefinition) (tr *trial, restarted bool) {
		before := pidOf(temp, binaries.ControllerManager)
		opts.CRDs = []*apiextensionsv1.CustomResourceDefinition{definition}
		tr = openOn(t, startBackend(t, opts), backend.Request{})
		return tr, pidOf(temp, binaries.ControllerManager) != before
	}

	tr, restarted := attach(crd("Gadget"))
	if !restarted {
		t.Error("the garbage collector was left to find the new kind by itself")
	}
	wantCollected(tr, "Gadget", "v1")
	if _, restarted := attach(crd("Gadget")); restarted {
		t.Error("an unchanged CRD restarted the controllers")
	}

	stricter := crd("Gadget")
	stricter.Spec.Versions[0].Schema.OpenAPIV3Schema.Required = []string{"spec"}
	stricter.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties = map[string]apiextensionsv1.JSONSchemaProps{"spec": {Type: "object"}}
	tr, _ = attach(stricter)
	gadget := custom("Gadget", "empty")
	gadget.SetNamespace(tr.namespace)
	wantError(t, tr.client.Create(tr.ctx, gadget), "spec: Required")

	renamed := crd("Gadget")
	renamed.Spec.Versions[0].Name = "v2"
	tr, _ = attach(renamed)
	wantCollected(tr, "Gadget", "v2")

	bystander.create(statefulSet("db", 2))
	bystander.awaitReplicas("db", 2)
	must(t, context.Cause(bystander.Alive()))
}

func TestADeadWarmControlPlaneIsNoticedAndReplaced(t *testing.T) {
	skipIfShort(t)
	temp := roomyTemp(t)
	opts := warmOptions(t)
	t.Setenv("TMPDIR", temp)
	must(t, startBackend(t, opts).Stop(t.Context()))
	tr := openOn(t, startBackend(t, opts), backend.Request{})
	first := onlyEntry(t, opts)

	must(t, syscall.Kill(pidOf(temp, binaries.APIServer), syscall.SIGKILL))
	until(t, "the trial to notice", func() bool { return tr.Alive().Err() != nil })
	wantError(t, context.Cause(tr.Alive()), "kube-apiserver ended with exit status 137")
	wantError(t, onlyEntry(t, opts).Death, "kube-apiserver ended with exit status 137")

	var said strings.Builder
	opts.Progress = &said
	openOn(t, startBackend(t, opts), backend.Request{})
	if second := onlyEntry(t, opts); second.Name == first.Name || !strings.Contains(said.String(), "replacing the warm control plane "+first.Name) {
		t.Errorf("plane %s followed %s, and the run said %q", second.Name, first.Name, said.String())
	}
}

func TestAWarmControlPlaneStopsOnlyOnceIdle(t *testing.T) {
	skipIfShort(t)
	const idle = 2 * time.Second
	temp := roomyTemp(t)
	opts := warmOptions(t)
	t.Setenv("TMPDIR", temp)
	started, err := simulated.Backend{WarmIdle: idle}.Start(t.Context(), opts)
	must(t, err)
	since := time.Now()
	until(t, "the control plane to outlive its idle time", func() bool { return onlyEntry(t, opts).LastUsed.Sub(since) > 3*idle })
	must(t, onlyEntry(t, opts).Death)

	must(t, started.Stop(t.Context()))
	awaitClean(t, temp)
	if left := registered(t, opts); len(left) > 0 {
		t.Errorf("%s is still listed", left[0].Name)
	}
}

func TestPrivateAndExclusiveTrialsStayOffTheWarmControlPlane(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	opts := warmOptions(t)
	opts.Private = true
	startBackend(t, opts)
	if len(registered(t, opts)) > 0 {
		t.Fatal("a private suite used a warm control plane")
	}

	opts.Private = false
	started := startBackend(t, opts)
	ordinary := openOn(t, started, backend.Request{})
	if alone := openOn(t, started, backend.Request{Exclusive: true}); alone.Config().Host == ordinary.Config().Host {
		t.Error("an exclusive trial ran on the warm control plane")
	}
	onlyEntry(t, opts)
}

func TestAKeptTrialOutlivesItsProcessUntilItIsRemoved(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	opts, temp := warmOptions(t), roomyTemp(t)
	c := spawn(t, temp, 10*time.Minute, "SEATRIAL_CACHE="+opts.Settings.Cache)
	name := c.expect("open")
	c.order("keep")
	kubeconfig, remove := c.expect("kubeconfig"), c.expect("remove")
	c.expect("PASS")
	must(t, c.cmd.Wait())

	entry := onlyEntry(t, opts)
	if want := "SEATRIAL_CACHE='" + opts.Settings.Cache + "' seatrial down " + entry.Name; remove != want || entry.Warm {
		t.Errorf("plane %+v is removed by %q, want %q", entry, remove, want)
	}
	if info, err := os.Stat(kubeconfig); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the kubeconfig is %v, %v", info, err)
	}
	file, err := clientcmd.LoadFromFile(kubeconfig)
	must(t, err)
	loaded := clientcmd.NewDefaultClientConfig(*file, nil)
	if namespace, _, _ := loaded.Namespace(); namespace != name {
		t.Errorf("the kubeconfig leads to namespace %q, want %q", namespace, name)
	}
	config, err := loaded.ClientConfig()
	must(t, err)
	api := kubernetes.NewForConfigOrDie(config)
	until(t, "a person's request to count as use", func() bool {
		_, err = api.CoreV1().Namespaces().Get(t.Context(), name, metav1.GetOptions{})
		must(t, err)
		return onlyEntry(t, opts).LastUsed.After(entry.LastUsed)
	})

	var downs sync.WaitGroup
	for range 2 {
		downs.Go(func() {
			if err := entry.Down(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	downs.Wait()
	awaitClean(t, temp)
}

func TestABareSuiteGetsNeitherControllersNorTheWarmControlPlane(t *testing.T) {
	opts, temp := warmOptions(t), roomyTemp(t)
	t.Setenv("TMPDIR", temp)
	started, err := simulated.Backend{Bare: true}.Start(t.Context(), opts)
	must(t, err)
	defer func() { must(t, started.Stop(t.Context())) }()
	if why := started.Lacks(backend.Pods); !strings.Contains(why, "envtest.Bare()") {
		t.Errorf("it lacks pods because %q", why)
	}
	wantEqual(t, "warm control planes", len(registered(t, opts)), 0)
	wantEqual(t, "API server runs", pidOf(temp, binaries.APIServer) != 0, true)
	wantEqual(t, "controllers run", pidOf(temp, binaries.ControllerManager) != 0, false)

	// This needs a backend that it may stop, and any will do.
	t.Run("once stopped it opens nothing", func(t *testing.T) {
		tr := openOn(t, started, backend.Request{})
		must(t, started.Stop(tr.ctx))
		wantError(t, context.Cause(tr.Alive()), "was stopped")
		_, err := started.Open(tr.ctx, backend.Request{Namespace: freshName()})
		wantError(t, err, "has been stopped")
	})
}
