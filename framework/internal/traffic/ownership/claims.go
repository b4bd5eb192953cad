package ownership

import (
	"context"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

var (
	statefulSetKind = schema.GroupKind{Group: appsv1.GroupName, Kind: "StatefulSet"}
	claimKind       = corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim")
	claimResource   = corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims")
)

// claimant is a StatefulSet that the trial created outside its namespace.
// Its claims have no owner reference and outlive it, so they are known by their names and labels.
type claimant struct {
	Object
	names    *regexp.Regexp
	selector labels.Selector
	// older are the claims that were there before it. It may come to use one, which does not make that the trial's.
	older map[types.UID]bool
}

// claimantOf returns nil for anything but a StatefulSet with claim templates.
func claimantOf(created Object, stored *unstructured.Unstructured, older []unstructured.Unstructured) *claimant {
	var set appsv1.StatefulSet
	if created.Kind.GroupKind() != statefulSetKind ||
		runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, &set) != nil || len(set.Spec.VolumeClaimTemplates) == 0 {
		return nil
	}
	var prefixes []string
	for _, template := range set.Spec.VolumeClaimTemplates {
		prefixes = append(prefixes, regexp.QuoteMeta(template.Name+"-"+set.Name))
	}
	c := &claimant{
		Object:   created,
		names:    regexp.MustCompile(`^(` + strings.Join(prefixes, "|") + `)-\d+$`),
		selector: labels.SelectorFromSet(set.Spec.Selector.MatchLabels),
		older:    map[types.UID]bool{},
	}
	for _, claim := range older {
		c.older[claim.GetUID()] = true
	}
	return c
}

func (c *claimant) fits(claim metav1.Object) bool {
	return claim.GetNamespace() == c.Namespace && !c.older[claim.GetUID()] &&
		c.names.MatchString(claim.GetName()) && c.selector.Matches(labels.Set(claim.GetLabels()))
}

func (s *Set) allClaimants() []*claimant {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.claimants)
}

// byClaimant covers the claims of the trial's StatefulSets, unless a StatefulSet of others has since taken the name.
func (s *Set) byClaimant(ctx context.Context, kind schema.GroupKind, obj metav1.Object, _ int) (bool, error) {
	for _, c := range s.allClaimants() {
		if kind != claimKind.GroupKind() || !c.fits(obj) {
			continue
		}
		if live, err := s.peek(ctx, c.Resource, c.Namespace, c.Name); err != nil || live == nil || live.GetUID() == c.UID {
			return err == nil, err
		}
	}
	return false, nil
}

// Claims lists the claims that Kubernetes has made for the trial's StatefulSets outside its namespace.
func (s *Set) Claims(ctx context.Context) (found []Object, err error) {
	searched := map[string]bool{}
	for _, c := range s.allClaimants() {
		if searched[c.Namespace] {
			continue
		}
		searched[c.Namespace] = true
		claims, err := s.claimsIn(ctx, c.Namespace)
		if err != nil {
			return found, err
		}
		for _, claim := range claims {
			ours, err := s.byClaimant(ctx, claimKind.GroupKind(), &claim, 0)
			if err != nil {
				return found, err
			}
			if ours {
				found = append(found, Object{Kind: claimKind, Resource: claimResource, Namespace: c.Namespace, Name: claim.GetName(), UID: claim.GetUID()})
			}
		}
	}
	return found, nil
}

// claimsIn returns nothing to a user who may not list claims, and who therefore never has one deleted.
func (s *Set) claimsIn(ctx context.Context, namespace string) ([]unstructured.Unstructured, error) {
	list, err := s.api.Resource(claimResource).Namespace(namespace).List(ctx, metav1.ListOptions{})
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}
