package proxy

import (
	"context"
	"maps"
	"slices"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// inDoubt leaves out the views that have exactly what etcd holds in their namespaces. No list could show them anything new.
func (p *Proxy) inDoubt(ctx context.Context, views []*view) []*view {
	if p.cfg.Stored == nil || len(views) == 0 || p.cfg.Stored.CatchUp(ctx) != nil {
		return views
	}
	return slices.DeleteFunc(views, func(v *view) bool {
		namespaces := p.namespacesOf(v.call)
		stored, known := p.cfg.Stored.Versions(v.call.Resource.GroupResource(), namespaces)
		return known && len(namespaces) > 0 && maps.Equal(p.versionsIn(v), stored)
	})
}

// namespacesOf returns none unless a call asks for nothing but namespaces of the trial.
func (p *Proxy) namespacesOf(c call) []string {
	namespaced, _ := apiutil.IsGVKNamespaced(c.kind, p.cfg.Mapper)
	switch {
	case namespaced && c.Namespace == "" && !p.cfg.Whole:
		namespaces, _ := p.cfg.Owned.Namespaces()
		return namespaces
	case namespaced && p.cfg.Owned.HasNamespace(c.Namespace):
		return []string{c.Namespace}
	}
	return nil
}

func (p *Proxy) versionsIn(v *view) map[string]string {
	p.mu.Lock()
	defer p.mu.Unlock()
	versions := map[string]string{}
	for _, i := range v.objects {
		versions[toolscache.MetaObjectToName(&i).String()] = i.ResourceVersion
	}
	return versions
}
