package webhooks

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
	"sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
)

// Install registers the configurations with one control plane, and returns once the API server calls them.
func (s *Server) Install(ctx context.Context, cfg *rest.Config, mapper meta.RESTMapper, admin client.Client) error {
	s.mu.Lock()
	s.planes++
	own, first := route{server: s, prefix: fmt.Sprintf("/%d", s.planes), mux: http.NewServeMux()}, s.planes == 1
	s.mu.Unlock()
	s.mux.Handle(own.prefix+"/", http.StripPrefix(own.prefix, own.mux))
	if s.hooks.Relay != nil {
		own.mux.Handle("/", s.hooks.Relay)
	} else if err := s.manage(cfg, mapper, admin, own.mux, first); err != nil {
		return err
	}

	for _, config := range s.hooks.Mutating {
		if err := own.createMutating(ctx, admin, config.DeepCopy()); err != nil {
			return err
		}
	}
	for _, config := range s.hooks.Validating {
		if err := own.createValidating(ctx, admin, config.DeepCopy()); err != nil {
			return err
		}
	}
	return own.probe(ctx, admin)
}

// manage runs the setups in a manager for one control plane, which sees every namespace. That of the first also converts for all.
func (s *Server) manage(cfg *rest.Config, mapper meta.RESTMapper, admin client.Client, handlers *http.ServeMux, converts bool) error {
	opts := inprocess.ManagerOptions(s.scheme, mapper, &s.log, handlers)
	// A webhook reads what the test wrote a moment ago, and nothing retries it, so it gets no cache to lag.
	opts.NewClient = func(*rest.Config, client.Options) (client.Client, error) { return admin, nil }
	mgr, err := manager.New(cfg, opts)
	if err != nil {
		return err
	}
	for _, setup := range s.hooks.Setups {
		if err := setup(mgr); err != nil {
			return fmt.Errorf("set up the webhooks: %w", err)
		}
	}
	if converts {
		s.mux.Handle(conversionPath, conversion.NewWebhookHandler(s.scheme, mgr.GetConverterRegistry()))
	}
	s.running.Go(func() {
		if err := mgr.Start(s.ctx); err != nil {
			opts.Logger.Error(err, "The webhooks' manager stopped")
		}
	})
	return nil
}

// route is the part of the server that answers one control plane.
type route struct {
	server *Server
	prefix string
	mux    *http.ServeMux
}

func (r route) createMutating(ctx context.Context, admin client.Client, config *admissionv1.MutatingWebhookConfiguration) error {
	for i, hook := range config.Webhooks {
		if err := r.aim(hook.Name, &config.Webhooks[i].ClientConfig); err != nil {
			return err
		}
	}
	return admin.Create(ctx, config)
}

func (r route) createValidating(ctx context.Context, admin client.Client, config *admissionv1.ValidatingWebhookConfiguration) error {
	for i, hook := range config.Webhooks {
		if err := r.aim(hook.Name, &config.Webhooks[i].ClientConfig); err != nil {
			return err
		}
	}
	return admin.Create(ctx, config)
}

// aim keeps the path of a webhook's service or URL and replaces the rest with the server's address.
func (r route) aim(name string, config *admissionv1.WebhookClientConfig) error {
	target, err := url.Parse(ptr.Deref(config.URL, ""))
	if err != nil {
		return fmt.Errorf("webhook %s: %w", name, err)
	}
	if config.Service != nil {
		target.Path = ptr.Deref(config.Service.Path, "/")
	}
	if _, pattern := r.mux.Handler(&http.Request{Method: http.MethodPost, URL: target}); pattern == "" {
		return fmt.Errorf("webhook %s calls %s, which none of the setups given to framework.WithWebhooks registers", name, target.Path)
	}
	*config = admissionv1.WebhookClientConfig{URL: new(r.server.url + r.prefix + target.Path), CABundle: r.server.ca}
	return nil
}

// probe registers one more configuration of each kind and waits until a dry run reaches both.
// The API server takes configurations up in order, and says so in no other way.
func (r route) probe(ctx context.Context, admin client.Client) error {
	const name = "probe.seatrial.test"
	var mutated, validated atomic.Bool
	note := func(path string, called *atomic.Bool) admissionv1.WebhookClientConfig {
		r.mux.Handle(path, &admission.Webhook{Handler: admission.HandlerFunc(func(context.Context, admission.Request) admission.Response {
			called.Store(true)
			return admission.Allowed("")
		})})
		return admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Path: &path}}
	}
	object := metav1.ObjectMeta{Name: name, Labels: map[string]string{name: ""}}
	selector := &metav1.LabelSelector{MatchLabels: object.Labels}
	rules := []admissionv1.RuleWithOperations{{
		Operations: []admissionv1.OperationType{admissionv1.Create},
		Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"namespaces"}},
	}}
	none, versions := new(admissionv1.SideEffectClassNone), []string{"v1"}

	if err := r.createMutating(ctx, admin, &admissionv1.MutatingWebhookConfiguration{ObjectMeta: object, Webhooks: []admissionv1.MutatingWebhook{{
		Name: name, ClientConfig: note("/seatrial-mutate", &mutated), Rules: rules, ObjectSelector: selector, SideEffects: none, AdmissionReviewVersions: versions,
	}}}); err != nil {
		return err
	}
	if err := r.createValidating(ctx, admin, &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: object, Webhooks: []admissionv1.ValidatingWebhook{{
		Name: name, ClientConfig: note("/seatrial-validate", &validated), Rules: rules, ObjectSelector: selector, SideEffects: none, AdmissionReviewVersions: versions,
	}}}); err != nil {
		return err
	}
	err := wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		err := admin.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "probe-", Labels: object.Labels}}, client.DryRunAll)
		if mutated.Load() && validated.Load() {
			return true, nil
		}
		return false, err
	})
	if err != nil {
		return fmt.Errorf("wait for the webhooks to take effect: %w", err)
	}
	return nil
}
