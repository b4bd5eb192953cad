// Package webhooks serves a suite's admission and conversion webhooks from the test process, so that the real
// API server calls the operator's own handlers. It listens on the loopback address with a certificate of its own,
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

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
)

const conversionPath = "/convert"

// Config holds the handlers of a suite and the configurations that call them.
type Config struct {
	Setups     []func(manager.Manager) error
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
	certPEM, keyPEM, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	if err != nil {
		return nil, err
	}
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{pair}})
	if err != nil {
		return nil, err
	}
	s := &Server{hooks: hooks, scheme: scheme, url: "https://" + listener.Addr().String(), ca: certPEM, mux: http.NewServeMux()}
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

// AsksForConversion reports whether a CRD names a conversion webhook.
func AsksForConversion(crd *apiextensionsv1.CustomResourceDefinition) bool {
	return crd.Spec.Conversion != nil && crd.Spec.Conversion.Strategy == apiextensionsv1.WebhookConverter
}

// Convert points a CRD at the server if it names a conversion webhook or its Go type has a hub.
func (s *Server) Convert(crd *apiextensionsv1.CustomResourceDefinition) error {
	convertible := AsksForConversion(crd)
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
