// Package kinds knows the Go types of Kubernetes' own kinds. Its answers do not depend on what a suite has registered,
// because it keeps a scheme of its own. It also turns whatever a matcher is given into a list of objects.
package kinds

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
)

// BuiltInScheme returns a scheme that has only the kinds that Kubernetes itself defines.
// It is not the global scheme of client-go, to which kubebuilder suites add their custom resources.
var BuiltInScheme = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	return scheme
})
