package kinds

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
)

// CheckName refuses a name that no object of a kind can have. Such an object would always be absent.
func CheckName(kind schema.GroupVersionKind, name string) error {
	rule := validation.IsDNS1123Subdomain
	switch {
	case kind.Group == "" && (kind.Kind == "Service" || kind.Kind == "Namespace"):
		rule = validation.IsDNS1123Label
	case slices.Contains([]string{"rbac.authorization.k8s.io", "certificates.k8s.io", "apiregistration.k8s.io"}, kind.Group),
		slices.Contains([]string{"Event", "IPAddress", "CSIDriver", "PodDisruptionBudget", "LeaseCandidate"}, kind.Kind):
		rule = content.IsPathSegmentName
	}
	problems := rule(name)
	switch {
	case name == "":
		return fmt.Errorf("the name of the %s is empty", kind.Kind)
	case strings.Contains(name, "/"):
		return fmt.Errorf("no %s can have the name %q; give the name alone, and a namespace other than the trial's first with In", kind.Kind, name)
	case len(problems) > 0:
		return fmt.Errorf("no %s can have the name %q: %s", kind.Kind, name, problems[0])
	}
	return nil
}
