package ownership

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// objection says why a write outside the trial's namespace must not be sent, or returns "".
func (s *Set) objection(req *http.Request, r traffic.Request, kind schema.GroupKind) (string, error) {
	objection, err := s.examine(req, r, kind)
	if err != nil {
		return "", fmt.Errorf("find out whether %s %q is the trial's: %w", kind.Kind, r.Name, err)
	}
	return objection, nil
}

func (s *Set) examine(req *http.Request, r traffic.Request, kind schema.GroupKind) (string, error) {
	ctx := req.Context()
	switch {
	case r.Verb == "deletecollection":
		query := req.URL.Query()
		return s.examineAll(ctx, r, kind, metav1.ListOptions{LabelSelector: query.Get("labelSelector"), FieldSelector: query.Get("fieldSelector")})
	case r.Resource == corev1.SchemeGroupVersion.WithResource("bindings"): // which changes the pod of that name
		r.Resource.Resource, kind.Kind = "pods", "Pod"
	case r.Verb == "create" && r.Subresource == "":
		return s.examineNew(ctx, r, kind)
	case r.Subresource == "proxy": // whose name is [SCHEME:]NAME[:PORT]
		if parts := strings.Split(r.Name, ":"); len(parts) > 1 {
			r.Name = parts[len(parts)-2]
		}
	}
	live, err := s.get(ctx, r.Resource, r.Namespace, r.Name)
	if err != nil {
		return "", err
	}
	if live == nil {
		return s.examineNew(ctx, r, kind) // an apply or an update may create it
	}
	if ours, err := s.Owns(ctx, kind, live); !ours {
		return "the trial did not create it", err
	}
	return s.examineOwn(ctx, r, live)
}

func (s *Set) examineAll(ctx context.Context, r traffic.Request, kind schema.GroupKind, selection metav1.ListOptions) (string, error) {
	list, err := s.api.Resource(r.Resource).Namespace(r.Namespace).List(ctx, selection)
	if err != nil {
		return "", client.IgnoreNotFound(err)
	}
	for _, live := range list.Items {
		if ours, err := s.Owns(ctx, kind, &live); !ours {
			return fmt.Sprintf("that includes %q, and the trial did not create it", live.GetName()), err
		}
		if objection, err := s.examineOwn(ctx, r, &live); objection != "" || err != nil {
			return objection, err
		}
	}
	return "", nil
}

// examineNamespace objects to a new object in a namespace of another trial.
func (s *Set) examineNamespace(ctx context.Context, name string) (string, error) {
	if name == "" || s.HasCreated(kinds.Namespace, name) {
		return "", nil
	}
	namespace, err := s.peek(ctx, namespaces, "", name)
	if namespace != nil && trialname.OnlyOthers(name+" "+namespace.GetLabels()[trialname.Label], s.namespace) {
		return "that namespace belongs to another trial", nil
	}
	return "", err
}

func refusal(sender string, r traffic.Request, kind, objection string) error {
	action := fmt.Sprintf("%s %s %q", r.Verb, kind, r.Name)
	switch {
	case r.Verb == "deletecollection":
		action = "delete a collection of " + r.Resource.Resource
	case r.Streams():
		action = fmt.Sprintf("%s into %s %q", r.Subresource, kind, r.Name)
	case r.Subresource != "":
		action = fmt.Sprintf("%s the %s of %s %q", r.Verb, r.Subresource, kind, r.Name)
	}
	if r.Namespace != "" {
		action += " in namespace " + r.Namespace
	}
	return fmt.Errorf("the %s tried to %s, which was refused: %s. On an existing cluster a trial may change only its own objects; "+
		"let the test create the object, or run it on envtest or kind", sender, action, objection)
}

// UsedByOthers reports whether an object is a CRD of which others have made objects. Those would be deleted with it.
func (s *Set) UsedByOthers(ctx context.Context, obj Object) (bool, error) {
	if !s.Guarded() || obj.Kind.Kind != "CustomResourceDefinition" {
		return false, nil
	}
	plural, group, _ := strings.Cut(obj.Name, ".")
	kind, err := s.mapper.KindFor(schema.GroupVersionResource{Group: group, Resource: plural})
	if meta.IsNoMatchError(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	all := traffic.Request{Resource: kind.GroupVersion().WithResource(plural)}
	objection, err := s.examineAll(ctx, all, kind.GroupKind(), metav1.ListOptions{})
	return objection != "", err
}
