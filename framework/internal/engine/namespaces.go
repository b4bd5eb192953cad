package engine

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Namespaces returns the trial's first namespace, and then those that the test or the operator has created. The trial must be up.
func (s *scope) Namespaces() []string {
	names, _ := s.owned.Namespaces()
	return names
}

// everywhere returns targets for all objects of the kinds: for each kind in turn, one in each of the trial's namespaces.
func (s *scope) everywhere(kinds ...schema.GroupVersionKind) (targets []Target) {
	namespaces := s.Namespaces()
	for _, kind := range kinds {
		for _, namespace := range namespaces {
			targets = append(targets, Target{Ref: object.Ref{Kind: kind, Namespace: namespace}})
		}
	}
	return targets
}

// unknownNamespace says so if a target is in a namespace that does not exist and never was the trial's. All would be absent there.
func (s *scope) unknownNamespace(ctx context.Context, target Target) string {
	if target.Namespace == "" || s.owned.HasNamespace(target.Namespace) {
		return ""
	}
	if _, err := s.api.typed.CoreV1().Namespaces().Get(ctx, target.Namespace, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		return ""
	}
	return fmt.Sprintf("cannot be judged, as there has been no namespace %q%s", target.Namespace, suggest.Hint(target.Namespace, s.Namespaces()))
}

// Rehome returns a name as a replay has it: with its own namespace in place of the original's.
func (s *scope) Rehome(name string) string {
	if s.Options.Replays == "" {
		return name
	}
	return strings.ReplaceAll(name, s.Options.Replays, s.Namespace)
}
