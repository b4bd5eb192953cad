package engine

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
)

// Client reads from the API server. It works in the trial's first namespace, unless a call names another of the trial's.
// The cluster-scoped objects that it creates, by whatever verb, are the trial's, and are deleted with it.
func (o *Objects) Client() client.Client {
	in := func(namespace string) client.Client {
		if !o.owned.HasNamespace(namespace) {
			namespace = o.Namespace
		}
		return client.NewNamespacedClient(o.forTest, namespace)
	}
	of := func(obj client.Object) client.Client { return in(obj.GetNamespace()) }
	ofConfig := func(obj runtime.ApplyConfiguration) client.Client {
		switch obj := obj.(type) {
		case interface{ GetNamespace() *string }:
			return in(ptr.Deref(obj.GetNamespace(), ""))
		case interface{ GetNamespace() string }:
			return in(obj.GetNamespace())
		}
		return in("")
	}
	// The interceptor has a method to watch, which is hidden because it would know of no namespace.
	return struct{ client.Client }{interceptor.NewClient(o.forTest, interceptor.Funcs{
		Get: func(ctx context.Context, _ client.WithWatch, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
			return in(key.Namespace).Get(ctx, key, obj, opts...)
		},
		List: func(ctx context.Context, _ client.WithWatch, list client.ObjectList, opts ...client.ListOption) error {
			return in(new(client.ListOptions).ApplyOptions(opts).Namespace).List(ctx, list, opts...)
		},
		Create: func(ctx context.Context, _ client.WithWatch, obj client.Object, opts ...client.CreateOption) error {
			return of(obj).Create(ctx, obj, opts...)
		},
		Update: func(ctx context.Context, _ client.WithWatch, obj client.Object, opts ...client.UpdateOption) error {
			return of(obj).Update(ctx, obj, opts...)
		},
		Patch: func(ctx context.Context, _ client.WithWatch, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
			return of(obj).Patch(ctx, obj, patch, opts...)
		},
		Apply: func(ctx context.Context, _ client.WithWatch, obj runtime.ApplyConfiguration, opts ...client.ApplyOption) error {
			return ofConfig(obj).Apply(ctx, obj, opts...)
		},
		Delete: func(ctx context.Context, _ client.WithWatch, obj client.Object, opts ...client.DeleteOption) error {
			return of(obj).Delete(ctx, obj, opts...)
		},
		DeleteAllOf: func(ctx context.Context, _ client.WithWatch, obj client.Object, opts ...client.DeleteAllOfOption) error {
			return in(new(client.DeleteAllOfOptions).ApplyOptions(opts).Namespace).DeleteAllOf(ctx, obj, opts...)
		},
		SubResourceGet: func(ctx context.Context, _ client.Client, name string, obj, sub client.Object, opts ...client.SubResourceGetOption) error {
			return of(obj).SubResource(name).Get(ctx, obj, sub, opts...)
		},
		SubResourceCreate: func(ctx context.Context, _ client.Client, name string, obj, sub client.Object, opts ...client.SubResourceCreateOption) error {
			return of(obj).SubResource(name).Create(ctx, obj, sub, opts...)
		},
		SubResourceUpdate: func(ctx context.Context, _ client.Client, name string, obj client.Object, opts ...client.SubResourceUpdateOption) error {
			return of(obj).SubResource(name).Update(ctx, obj, opts...)
		},
		SubResourcePatch: func(ctx context.Context, _ client.Client, name string, obj client.Object, patch client.Patch, opts ...client.SubResourcePatchOption) error {
			return of(obj).SubResource(name).Patch(ctx, obj, patch, opts...)
		},
		SubResourceApply: func(ctx context.Context, _ client.Client, name string, obj runtime.ApplyConfiguration, opts ...client.SubResourceApplyOption) error {
			return ofConfig(obj).SubResource(name).Apply(ctx, obj, opts...)
		},
	})}
}
