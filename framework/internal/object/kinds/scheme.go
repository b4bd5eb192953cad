// Package kinds knows the Go types of Kubernetes' own kinds.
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
