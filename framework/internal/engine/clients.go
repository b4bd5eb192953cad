package engine

import (
	"context"
	"net/http"

	"k8s.io/client-go/rest"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/traffic/ownership"
)

// connect makes the trial's clients. The test's own client sends its requests through stepping.
func (o *Objects) connect(ctx context.Context, stepping func(http.RoundTripper) http.RoundTripper) (err error) {
	o.owned.Connect(o.api.dynamic, o.api.mapper, ownership.Host{OwnNodes: !o.Env.Has(backend.Containers), Adopt: o.place.Adopt})
	if !o.Env.Has(backend.OwnCluster) {
		if err := o.owned.Guard(ctx, o.end); err != nil {
			return err
		}
	}
	through := func(transport http.RoundTripper) (client.WithWatch, error) {
		httpClient := &http.Client{Transport: transport, Timeout: o.api.http.Timeout}
		return client.NewWithWatch(o.api.config, client.Options{HTTPClient: httpClient, Scheme: o.Env.Scheme, Mapper: o.api.mapper})
	}
	tracked := o.owned.ForTest(o.sent.record(o.api.http.Transport))
	if o.forSubjects, err = through(tracked); err == nil {
		o.forTest, err = through(stepping(tracked))
	}
	return err
}

// RESTConfig has full rights, and the namespaces that it creates are the trial's. In somebody else's cluster its writes are checked as those of Client are.
func (o *Objects) RESTConfig() *rest.Config {
	config := rest.CopyConfig(o.api.config)
	config.Wrap(o.sent.record)
	if o.owned.Guarded() {
		config.Wrap(o.owned.ForTest)
	} else {
		config.Wrap(o.owned.ForAdoption)
	}
	return config
}
