package engine

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// plane holds what the trials of one control plane share.
type plane struct {
	once sync.Once
	err  error

	config  *rest.Config
	http    *http.Client
	mapper  meta.RESTMapper
	dynamic dynamic.Interface
	client  client.Client
	core    corev1client.CoreV1Interface
	typed   kubernetes.Interface
	mirror  *workloads.Mirror // of all namespaces; nil on a real cluster
	// namespacedKinds lists every kind that a namespace can hold.
	namespacedKinds func() ([]schema.GroupVersionKind, error)
}

func (e *Env) plane(ctx context.Context, place backend.Place) (*plane, error) {
	config := place.Config()
	e.mu.Lock()
	p := e.planes[config]
	if p == nil {
		p = &plane{}
		e.planes[config] = p
		context.AfterFunc(place.Alive(), func() { // kind deletes idle clusters
			e.mu.Lock()
			defer e.mu.Unlock()
			delete(e.planes, config)
		})
	}
	e.mu.Unlock()
	// Later trials get this result too, so it must not hang on the first one's context.
	p.once.Do(func() {
		if p.err = p.connect(context.WithoutCancel(ctx), e, config); p.err == nil && e.Has(backend.Pods) && !e.Has(backend.Containers) {
			p.mirror = workloads.NewMirror(place.Alive(), p.typed, metav1.NamespaceAll)
		}
	})
	return p, p.err
}

// stopMirrors ends the watches on control planes that outlive the Env, as a warm one does.
func (e *Env) stopMirrors() {
	e.mu.Lock()
	planes := slices.Collect(maps.Values(e.planes))
	e.mu.Unlock()
	for _, p := range planes {
		if p.mirror != nil {
			p.mirror.Stop()
		}
	}
}

func (p *plane) connect(ctx context.Context, e *Env, config *rest.Config) error {
	p.config = rest.CopyConfig(config)
	p.config.WarningHandlerWithContext = rest.NoWarnings{}
	httpClient, err := rest.HTTPClientFor(p.config)
	if err != nil {
		return err
	}
	p.http = httpClient
	if p.mapper, err = apiutil.NewDynamicRESTMapper(p.config, httpClient); err != nil {
		return err
	}
	if p.dynamic, err = dynamic.NewForConfigAndClient(p.config, httpClient); err != nil {
		return err
	}
	if p.client, err = client.New(p.config, client.Options{HTTPClient: httpClient, Scheme: e.Scheme, Mapper: p.mapper}); err != nil {
		return err
	}
	if p.core, err = corev1client.NewForConfigAndClient(p.config, httpClient); err != nil {
		return err
	}
	binary := rest.CopyConfig(p.config)
	binary.ContentType = runtime.ContentTypeProtobuf
	if p.typed, err = kubernetes.NewForConfigAndClient(binary, httpClient); err != nil {
		return err
	}
	discover, err := discovery.NewDiscoveryClientForConfigAndClient(p.config, httpClient)
	if err != nil {
		return err
	}
	p.namespacedKinds = sync.OnceValues(func() ([]schema.GroupVersionKind, error) { return listableKinds(discover) })
	if e.webhooks == nil {
		return nil
	}
	return e.webhooks.Install(ctx, p.config, p.mapper, p.client)
}

func listableKinds(discover discovery.DiscoveryInterface) ([]schema.GroupVersionKind, error) {
	groups, err := discover.ServerPreferredNamespacedResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) { // a real cluster may have an extension that is down
		return nil, err
	}
	var kinds []schema.GroupVersionKind
	for _, group := range groups {
		for _, resource := range group.APIResources {
			kind := schema.FromAPIVersionAndKind(group.GroupVersion, resource.Kind)
			if stored(resource) && kind.Group != "events.k8s.io" { // the core group shows the same events
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds, nil
}

func stored(resource metav1.APIResource) bool {
	return slices.Contains(resource.Verbs, "list") && slices.Contains(resource.Verbs, "watch")
}
