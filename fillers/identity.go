package fillers

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers/fill"
)

// referredList is a list of documents that count only while the Cluster refers to them, and of
// which it refers to one at most.
type referredList[T any, P interface {
	*T
	metav1.Object
	runtime.Object
}] struct {
	kind  string
	in    func(*clusters.Config) *[]P
	refer func(*anywhere.ClusterSpec, anywhere.Ref)
}

// with applies fillers to the document of that name, which it adds if need be, and has the Cluster refer to it.
func (l referredList[T, P]) with(name string, fs ...fill.Filler[T]) Filler {
	documents := objectList[T, P]{anywhere.GroupVersion.WithKind(l.kind), l.in}
	return fill.Each(func(c *clusters.Config) ([]*T, error) {
		switch {
		case c.Cluster == nil:
			return nil, errNoCluster
		case name == "":
			return nil, fmt.Errorf("the %s needs a name", l.kind)
		}
		document, added := documents.ensure(c, name)
		if added {
			document.SetNamespace(c.Cluster.Namespace)
		}
		l.refer(&c.Cluster.Spec, anywhere.Ref{Kind: l.kind, Name: name})
		return []*T{document}, nil
	}, fs...)
}

// remove drops the document of that name and the Cluster's ref to it. One of the two must be there.
func (l referredList[T, P]) remove(name string) Filler {
	return onConfig(func(c *clusters.Config) error {
		err := removeNamed(l.in(c), l.kind, name, func(o P) string { return o.GetName() })
		if dropRef(&c.Cluster.Spec, anywhere.Ref{Kind: l.kind, Name: name}) {
			return nil
		}
		return err
	})
}

func dropRef(s *anywhere.ClusterSpec, ref anywhere.Ref) (dropped bool) {
	if s.GitOpsRef != nil && *s.GitOpsRef == ref {
		s.GitOpsRef, dropped = nil, true
	}
	before := len(s.IdentityProviderRefs)
	s.IdentityProviderRefs = slices.DeleteFunc(s.IdentityProviderRefs, func(r anywhere.Ref) bool { return r == ref })
	return dropped || len(s.IdentityProviderRefs) < before
}

// referToProvider makes ref the Cluster's only identity provider of its kind.
func referToProvider(s *anywhere.ClusterSpec, ref anywhere.Ref) {
	put(&s.IdentityProviderRefs, ref, func(r anywhere.Ref) string { return r.Kind })
	s.IdentityProviderRefs = slices.DeleteFunc(s.IdentityProviderRefs, func(r anywhere.Ref) bool { return r.Kind == ref.Kind && r != ref })
}

// WithOIDCIdentityProviderRef adds a ref to an OIDCConfig, unless it is there already. [WithOIDCConfig] adds the config too.
func WithOIDCIdentityProviderRef(name string) Filler {
	return identityProvider(anywhere.Ref{Kind: anywhere.OIDCConfigKind, Name: name})
}

// WithAWSIamIdentityProviderRef adds a ref to an AWSIamConfig, unless it is there already. [WithAWSIamConfig] adds the config too.
func WithAWSIamIdentityProviderRef(name string) Filler {
	return identityProvider(anywhere.Ref{Kind: anywhere.AWSIamConfigKind, Name: name})
}

func identityProvider(ref anywhere.Ref) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) {
		if !slices.Contains(s.IdentityProviderRefs, ref) {
			s.IdentityProviderRefs = append(s.IdentityProviderRefs, ref)
		}
	})
}
