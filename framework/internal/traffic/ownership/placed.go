package ownership

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/framework/internal/object/finalizers"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// Placed reports whether the trial alone put a finalizer on an object, so that nobody is left to take it off.
func (s *Set) Placed(obj metav1.Object, finalizer string) bool {
	managers := finalizers.Managers(obj, finalizer)
	inside := s.HasNamespace(obj.GetNamespace())
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(managers) == 0 { // the API server keeps no managers for an object that was created empty
		return s.added[finalizer]
	}
	return !slices.ContainsFunc(managers, func(manager string) bool {
		// In its namespace the trial also writes through clients that the test has made
		// itself, and through the templates that the controller manager copies.
		return !s.managers[manager] && (!inside || manager != managerOf(rest.DefaultKubernetesUserAgent()) && manager != "kube-controller-manager")
	})
}

// managerOf is the field manager that the API server assumes for a request that names none.
func managerOf(userAgent string) string {
	manager, _, _ := strings.Cut(userAgent, "/")
	return manager
}

func (s *Set) noteManager(req *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.managers[cmp.Or(req.URL.Query().Get("fieldManager"), managerOf(req.UserAgent()))] = true
}

// noteFinalizers notes the finalizers that a write adds. An update also repeats those that others have added.
func (s *Set) noteFinalizers(ctx context.Context, r traffic.Request) error {
	s.mu.Lock()
	unknown := slices.DeleteFunc(slices.Clone(r.Finalizers), func(name string) bool { return s.added[name] })
	s.mu.Unlock()
	if len(unknown) > 0 && r.Verb != "create" {
		live, err := s.peek(ctx, r.Resource, r.Namespace, r.Name)
		if err != nil {
			return err
		}
		if live != nil {
			unknown = slices.DeleteFunc(unknown, func(name string) bool { return slices.Contains(live.GetFinalizers(), name) })
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range unknown {
		s.added[name] = true
	}
	return nil
}
