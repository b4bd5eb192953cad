package engine

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/testnet"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/watch"
	"github.com/seatrial/seatrial/framework/internal/watch/endpoints"
	"github.com/seatrial/seatrial/internal/suggest"
)

var serviceKind = corev1.SchemeGroupVersion.WithKind("Service")

// services stands in for a provider of load balancers, and waits for the endpoints of a trial's Services.
type services struct {
	*scope
	objects *Objects
}

// rest gives out the addresses that are due. It waits for endpoints only if the caller or the operator looks at them.
func (s *services) rest(ctx context.Context, r rigour) error {
	if s.Options.LoadBalancers {
		all, err := s.objects.Read(ctx, s.everywhere(serviceKind)...)
		if err = errors.Join(err, s.provide(ctx, all)); err != nil {
			return err
		}
	}
	if !s.Env.Has(backend.Pods) || !r.endpoints && !s.record.ReadsEndpoints() {
		return nil
	}
	for _, namespace := range s.Namespaces() {
		// On an existing cluster, the user may lack the right to read one of the kinds.
		if err := s.awaitEndpoints(ctx, namespace); err != nil && !apierrors.IsForbidden(err) {
			return err
		}
	}
	return nil
}

func (s *services) awaitEndpoints(ctx context.Context, namespace string) error {
	var targets []Target
	for _, kind := range []schema.GroupVersionKind{serviceKind, kinds.Pod, kinds.Endpoints.WithVersion("v1"), kinds.EndpointSlice.WithVersion("v1")} {
		targets = append(targets, Target{Ref: object.Ref{Kind: kind, Namespace: namespace}})
	}
	sources, err := s.objects.sources(targets...)
	if err != nil {
		return err
	}
	var lagging string
	err = watch.Until(ctx, sources, func(state watch.State) (bool, error) {
		lagging = endpoints.State{
			Services: allAs[corev1.Service](state[0]), Pods: allAs[corev1.Pod](state[1]),
			Endpoints: allAs[endpoints.Endpoints](state[2]), Slices: allAs[discoveryv1.EndpointSlice](state[3]),
		}.Lagging()
		return lagging == "", nil
	})
	if err != nil && lagging != "" {
		return fmt.Errorf("the endpoints of Service %q do not come to list its pods: %w", lagging, err)
	}
	return err
}

func allAs[T any](objects []*unstructured.Unstructured) (typed []*T) {
	for _, obj := range objects {
		typed = append(typed, as[T](obj))
	}
	return typed
}

// serve gives out addresses as Services come, for those who look without settling first. It returns when the trial ends.
func (s *services) serve() {
	for s.life.Err() == nil {
		_, grown := s.owned.Namespaces()
		ctx, cancel := context.WithCancel(quiet(s.life))
		go func() {
			defer cancel()
			select {
			case <-grown:
			case <-ctx.Done():
			}
		}()
		// Settling does the same, and reports what goes wrong.
		sources, _ := s.objects.sources(s.everywhere(serviceKind)...)
		_ = watch.Until(ctx, sources, func(state watch.State) (bool, error) {
			_ = s.provide(ctx, slices.Concat(state...))
			return false, nil
		})
		<-ctx.Done()
	}
}

// provide gives an address to each LoadBalancer that has none. It is the same in every run.
func (s *services) provide(ctx context.Context, objects []*unstructured.Unstructured) error {
	for _, service := range allAs[corev1.Service](objects) {
		if service.Spec.Type != corev1.ServiceTypeLoadBalancer || len(service.Status.LoadBalancer.Ingress) > 0 {
			continue
		}
		address := service.Spec.LoadBalancerIP
		if _, err := netip.ParseAddr(address); err != nil {
			address = testnet.ForName(testnet.LoadBalancers, trialname.Strip(service.Namespace+"/"+service.Name))
		}
		// After a conflict, somebody may have given it an address. If not, the next look finds it again.
		if err := s.setAddress(ctx, service, service.ResourceVersion, address); client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
			return err
		}
	}
	return nil
}

// setAddress writes to any version of the Service if the version is empty.
func (s *services) setAddress(ctx context.Context, service *corev1.Service, version, address string) error {
	ingress := corev1.LoadBalancerIngress{Hostname: address}
	if _, err := netip.ParseAddr(address); err == nil {
		ingress = corev1.LoadBalancerIngress{IP: address}
	}
	patch, err := json.Marshal(corev1.Service{
		ObjectMeta: metav1.ObjectMeta{ResourceVersion: version},
		Status:     corev1.ServiceStatus{LoadBalancer: corev1.LoadBalancerStatus{Ingress: []corev1.LoadBalancerIngress{ingress}}},
	})
	if err == nil {
		_, err = s.api.typed.CoreV1().Services(service.Namespace).Patch(ctx, service.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	}
	if err != nil {
		return fmt.Errorf("give Service %q the address %q: %w", service.Name, address, err)
	}
	return nil
}

// SetLoadBalancer lets the trial settle, and gives an address to the Services of that name.
func (t *Trial) SetLoadBalancer(ctx context.Context, name, address string) error {
	if address == "" {
		return fmt.Errorf("the address for Service %q is empty", name)
	}
	if err := t.Env.Need(backend.OwnCluster); err != nil {
		return err
	}
	return t.calls.do(ctx, func(ctx context.Context) error {
		if _, err := t.settler.rest(ctx, lenient); err != nil {
			return err
		}
		all, err := t.Objects.Read(ctx, t.everywhere(serviceKind)...)
		errs := []error{err}
		var others []string
		for _, service := range allAs[corev1.Service](all) {
			if service.Name == name {
				errs = append(errs, t.services.setAddress(ctx, service, "", address))
			} else {
				others = append(others, service.Name)
			}
		}
		if err == nil && len(others) == len(all) {
			return fmt.Errorf("the trial has no Service %q%s", name, suggest.Hint(name, others))
		}
		return errors.Join(errs...)
	})
}
