package proxy

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

const metadataOnly = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"

// Lag lists all that the operator follows. The function that it returns names a kind of which the
// operator has not been sent what the API server held during the call, and returns "" once there is none.
func (p *Proxy) Lag(ctx context.Context) (behind func() string, err error) {
	views := slices.DeleteFunc(p.followedViews(), func(v *view) bool { return p.cfg.Traffic.Holds(v.call.kind.GroupKind()) })
	views = p.inDoubt(ctx, views)
	live := make([]list, len(views))
	group, ctx := errgroup.WithContext(ctx)
	for i, v := range views {
		group.Go(func() (err error) {
			// The kind's CRD may have been deleted, and a role may allow a watch but no list.
			if live[i], err = p.live(ctx, v.call); err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
				return fmt.Errorf("list %s: %w", v.call.kind.Kind, err)
			}
			return nil
		})
	}
	return func() string {
		current := p.followedViews()
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, v := range current {
			if time.Now().Before(v.awaited) {
				return v.call.kind.Kind
			}
		}
		for i, v := range views {
			if live[i].Metadata.ResourceVersion != "" && slices.Contains(current, v) && !v.has(live[i]) {
				return v.call.kind.Kind
			}
		}
		return ""
	}, group.Wait()
}

// followedViews returns the views that the operator keeps up to date.
func (p *Proxy) followedViews() []*view {
	p.mu.Lock()
	defer p.mu.Unlock()
	return append(p.watchedViews(), p.polledViews()...)
}

// watchedViews needs the lock.
func (p *Proxy) watchedViews() (views []*view) {
	for s := range p.streams {
		views = append(views, s.view)
	}
	for _, v := range p.views {
		if time.Now().Before(v.awaited) {
			views = append(views, v)
		}
	}
	return views
}

// polledViews returns the lists of custom resources that an operator with no watch repeats.
// One is taken to be given up when another has come twice since. It needs the lock.
func (p *Proxy) polledViews() []*view {
	custom := slices.DeleteFunc(slices.Collect(maps.Values(p.views)), func(v *view) bool { return !kinds.IsCustom(v.call.kind) })
	if len(p.watchedViews()) > 0 || slices.ContainsFunc(custom, func(v *view) bool { return v.watched }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(custom), func(v *view) bool {
		return slices.ContainsFunc(custom, func(other *view) bool { return other.listed[0] > v.listed[1] })
	})
}

// Polls returns a number that grows whenever an operator that polls begins a round. It is 0 for any other operator.
func (p *Proxy) Polls() (latest int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, v := range p.polledViews() {
		latest = max(latest, v.listed[1])
	}
	return latest
}

// live lists what a call asks for, as it is now or as the operator is to be shown it. Of a whole cluster it reads only the trial's namespaces.
func (p *Proxy) live(ctx context.Context, c call) (all list, err error) {
	if p.cfg.Traffic.StandsStill(c.kind.GroupKind()) {
		query := c.selectors()
		query.Set("resourceVersion", traffic.AnyVersion)
		return p.fetch(ctx, p.cfg.Traffic.Viewer(p.direct), c, c.req.URL.Path, query, c.listAccept())
	}
	paths := []string{c.req.URL.Path}
	if namespaced, _ := apiutil.IsGVKNamespaced(c.kind, p.cfg.Mapper); namespaced && c.Namespace == "" && !p.cfg.Whole {
		group, resource := path.Split(c.req.URL.Path)
		namespaces, _ := p.cfg.Owned.Namespaces()
		paths = nil
		for _, namespace := range namespaces {
			paths = append(paths, path.Join(group, "namespaces", namespace, resource))
		}
	}
	for i, path := range paths {
		part, err := p.fetch(ctx, p.direct, c, path, c.selectors(), metadataOnly)
		if err != nil {
			return list{}, err
		}
		if all.Items = append(all.Items, part.Items...); i == 0 {
			all.Metadata = part.Metadata
		}
	}
	return all, nil
}

// has reports whether a view is at least as new as a list.
func (v *view) has(live list) bool {
	atLeast := func(a, b string) bool {
		order, err := resourceversion.CompareResourceVersion(a, b)
		return a == b || err == nil && order >= 0
	}
	listed := viewOf(v.call, live).objects
	for uid, i := range listed {
		if sent, ok := v.objects[uid]; ok && !atLeast(sent.ResourceVersion, i.ResourceVersion) || !ok && !atLeast(v.version, i.ResourceVersion) {
			return false
		}
	}
	for uid, i := range v.objects {
		if _, ok := listed[uid]; !ok && atLeast(live.Metadata.ResourceVersion, i.ResourceVersion) {
			return false // it has been deleted
		}
	}
	return true
}
