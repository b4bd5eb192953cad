// Package webhooks serves a suite's admission and conversion webhooks from the test process, so that the real
// API server calls the operator's own handlers, or a relay to its process. It listens on the loopback address with a certificate of its own,
// and installs the suite's webhook configurations with their services replaced by that address.
package webhooks

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/utils/ptr"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/seatrial/seatrial/framework/internal/backend/certs"
	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
	"github.com/seatrial/seatrial/internal/served"
)

const conversionPath = "/convert"

// Config holds the handlers of a suite and the configurations that call them.
type Config struct {
	// The Setups register the handlers in a manager. For an operator that is a process, Relay takes all calls in their place.
	Setups     []func(manager.Manager) error
	Relay      http.Handler
	Mutating   []admissionv1.MutatingWebhookConfiguration
	Validating []admissionv1.ValidatingWebhookConfiguration
}

// Server is one loopback listener for all control planes of a suite. Its key never touches the disk.
type Server struct {
	hooks  Config
	scheme *runtime.Scheme
	url    string
	ca     []byte
	mux    *http.ServeMux
	http   *http.Server
	log    inprocess.Log

	ctx     context.Context // ends the managers
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu     sync.Mutex
	planes int
}

// Listen starts serving. Nothing calls the server until Install.
func Listen(hooks Config, scheme *runtime.Scheme) (*Server, error) {
	serving, err := certs.Issue("127.0.0.1")
	if err != nil {
		return nil, err
	}
	config, err := serving.TLS()
	if err != nil {
		return nil, err
	}
	listener, err := tls.Listen("tcp", "127.0.0.1:0", config)
	if err != nil {
		return nil, err
	}
	s := &Server{hooks: hooks, scheme: scheme, url: "https://" + listener.Addr().String(), ca: serving.Authority, mux: http.NewServeMux()}
	if hooks.Relay != nil {
		s.mux.Handle(conversionPath+"/", http.StripPrefix(conversionPath, hooks.Relay))
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.http = &http.Server{Handler: s.mux, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	s.running.Go(func() {
		if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.log.Logger().Error(err, "The webhook server stopped")
		}
	})
	return s, nil
}

// Close stops the server and its managers.
func (s *Server) Close() error {
	s.cancel()
	defer s.running.Wait()
	return s.http.Close()
}

// Log returns what the webhooks' managers have logged.
func (s *Server) Log() string { return s.log.String() }

// ConversionService returns the Service that converts a CRD's objects, or nil.
func ConversionService(crd *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.ServiceReference {
	if !served.ConvertsByWebhook(crd) || crd.Spec.Conversion.Webhook == nil || crd.Spec.Conversion.Webhook.ClientConfig == nil {
		return nil
	}
	return crd.Spec.Conversion.Webhook.ClientConfig.Service
}

// Convert points a CRD at the server if it names a conversion webhook or its Go type has a hub.
func (s *Server) Convert(crd *apiextensionsv1.CustomResourceDefinition) error {
	if s.hooks.Relay != nil {
		if service := ConversionService(crd); service != nil {
			crd.Spec.Conversion.Webhook.ClientConfig = &apiextensionsv1.WebhookClientConfig{URL: new(s.url + conversionPath + ptr.Deref(service.Path, "/")), CABundle: s.ca}
		}
		return nil
	}
	convertible := served.ConvertsByWebhook(crd)
	for _, version := range crd.Spec.Versions {
		obj, err := s.scheme.New(schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind})
		if err == nil && !convertible {
			if convertible, err = conversion.IsConvertible(s.scheme, obj); err != nil {
				return fmt.Errorf("CRD %s: %w", crd.Name, err)
			}
		}
	}
	if convertible {
		crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{
			Strategy: apiextensionsv1.WebhookConverter,
			Webhook: &apiextensionsv1.WebhookConversion{
				ClientConfig:             &apiextensionsv1.WebhookClientConfig{URL: new(s.url + conversionPath), CABundle: s.ca},
				ConversionReviewVersions: []string{"v1"},
			},
		}
	}
	return nil
}
