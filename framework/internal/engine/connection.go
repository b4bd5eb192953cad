package engine

import (
	"context"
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
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/watch/replica"
)

// connection holds the clients that the trials of one control plane share.
type connection struct {
	once sync.Once
	err  error

	config  *rest.Config
	http    *http.Client
	mapper  meta.RESTMapper
	dynamic dynamic.Interface
	client  client.Client
	typed   kubernetes.Interface
	stored  *replica.Replica // nil on a real cluster
	// namespacedKinds lists every kind that a namespace can hold.
	namespacedKinds func() ([]schema.GroupVersionKind, error)
}

func (e *Env) connectionTo(ctx context.Context, place backend.Place) (*connection, error) {
	config := place.Config()
	e.mu.Lock()
	c := e.connections[config]
	if c == nil {
		c = &connection{}
		e.connections[config] = c
		context.AfterFunc(place.Alive(), func() { // kind deletes idle clusters
			e.mu.Lock()
			defer e.mu.Unlock()
			delete(e.connections, config)
		})
	}
	e.mu.Unlock()
	// Later trials get this result too, so it must not hang on the first one's context.
	c.once.Do(func() {
		if replicated, ok := place.(backend.ReplicatedPlace); ok {
			c.stored = replicated.Replica()
		}
		c.err = c.connect(context.WithoutCancel(ctx), e, config)
	})
	return c, c.err
}

func (c *connection) connect(ctx context.Context, e *Env, config *rest.Config) error {
	c.config = rest.CopyConfig(config)
	c.config.WarningHandlerWithContext = rest.NoWarnings{}
	httpClient, err := rest.HTTPClientFor(c.config)
	if err != nil {
		return err
	}
	c.http = httpClient
	if c.mapper, err = apiutil.NewDynamicRESTMapper(c.config, httpClient); err != nil {
		return err
	}
	if c.dynamic, err = dynamic.NewForConfigAndClient(c.config, httpClient); err != nil {
		return err
	}
	if c.client, err = client.New(c.config, client.Options{HTTPClient: httpClient, Scheme: e.Scheme, Mapper: c.mapper}); err != nil {
		return err
	}
	binary := rest.CopyConfig(c.config)
	binary.ContentType = runtime.ContentTypeProtobuf
	if c.typed, err = kubernetes.NewForConfigAndClient(binary, httpClient); err != nil {
		return err
	}
	discover, err := discovery.NewDiscoveryClientForConfigAndClient(c.config, httpClient)
	if err != nil {
		return err
	}
	c.namespacedKinds = sync.OnceValues(func() ([]schema.GroupVersionKind, error) { return listableKinds(discover) })
	if e.program != nil {
		if err := c.installShared(ctx, e); err != nil {
			return err
		}
	}
	if e.webhooks == nil {
		return nil
	}
	return e.webhooks.Install(ctx, c.config, c.mapper, c.client)
}

func listableKinds(discover discovery.DiscoveryInterface) ([]schema.GroupVersionKind, error) {
	groups, err := discover.ServerPreferredNamespacedResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) { // a real cluster may have an extension that is down
		return nil, err
	}
	var listable []schema.GroupVersionKind
	for _, group := range groups {
		for _, resource := range group.APIResources {
			kind := schema.FromAPIVersionAndKind(group.GroupVersion, resource.Kind)
			if stored(resource) && kind.Group != "events.k8s.io" { // the core group shows the same events
				listable = append(listable, kind)
			}
		}
	}
	return listable, nil
}

func stored(resource metav1.APIResource) bool {
	return slices.Contains(resource.Verbs, "list") && slices.Contains(resource.Verbs, "watch")
}
