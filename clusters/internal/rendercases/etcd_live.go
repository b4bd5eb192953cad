package rendercases

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// liveObjects are the objects of one etcd cluster.
type liveObjects []unstructured.Unstructured

func readLive(ctx context.Context, c client.Reader, namespace string) (liveObjects, error) {
	var live liveObjects
	for _, kind := range []schema.GroupVersionKind{
		corev1.SchemeGroupVersion.WithKind("ConfigMapList"),
		corev1.SchemeGroupVersion.WithKind("ServiceList"),
		appsv1.SchemeGroupVersion.WithKind("StatefulSetList"),
		policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudgetList"),
	} {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(kind)
		if err := c.List(ctx, &list, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
		live = append(live, slices.DeleteFunc(list.Items, madeByTheServer)...)
	}
	return live, nil
}

// madeByTheServer is true of the Service "kubernetes" and of the ConfigMaps in kube-system.
func madeByTheServer(u unstructured.Unstructured) bool {
	fields := u.GetManagedFields()
	return len(fields) > 0 && fields[0].Manager == "kube-apiserver"
}

// field returns a field of the first object of a kind, or nil.
func (l liveObjects) field(kind string, path ...string) any {
	for _, u := range l {
		if u.GetKind() == kind {
			value, _, _ := unstructured.NestedFieldNoCopy(u.Object, path...)
			return value
		}
	}
	return nil
}

func (l liveObjects) state() string {
	return fmt.Sprint(l.field("ConfigMap", "data", "ETCD_INITIAL_CLUSTER_STATE"))
}

func (l liveObjects) versions() map[string]string {
	versions := map[string]string{}
	for _, u := range l {
		versions[u.GetKind()+" "+u.GetName()] = u.GetResourceVersion()
	}
	return versions
}

func (l liveObjects) check(want etcdExpected) error {
	var errs []error
	expect := func(what string, want, got any) { errs = append(errs, same(what, generic(want), got)) }
	if c := want.ConfigMap; c != nil {
		if c.Name == "" && c.Data == nil {
			errs = append(errs, fmt.Errorf("configMap: %w", errNothingExpected))
		}
		if c.Name != "" {
			expect("configMap.name", c.Name, l.field("ConfigMap", "metadata", "name"))
		}
		if c.Data != nil {
			expect("configMap.data", c.Data, l.field("ConfigMap", "data"))
		}
	}
	if want.ServiceName != nil {
		expect("serviceName", want.ServiceName, l.field("StatefulSet", "spec", "serviceName"))
	}
	if want.MinAvailable != nil {
		expect("minAvailable", want.MinAvailable, l.field("PodDisruptionBudget", "spec", "minAvailable"))
	}
	if len(want.LastArgs) > 0 {
		args := l.args()
		expect("lastArgs", want.LastArgs, args[max(0, len(args)-len(want.LastArgs)):])
	}
	for _, object := range want.Objects {
		u := unstructured.Unstructured{Object: object}
		i := slices.IndexFunc(l, func(o unstructured.Unstructured) bool {
			return o.GetKind() == u.GetKind() && o.GetName() == u.GetName()
		})
		if i < 0 {
			errs = append(errs, fmt.Errorf("objects: there is no %s %q", u.GetKind(), u.GetName()))
			continue
		}
		expect(u.GetKind()+" "+u.GetName(), object, cutTo(object, l[i].Object))
	}
	return errors.Join(errs...)
}

func (l liveObjects) args() []any {
	containers, _ := l.field("StatefulSet", "spec", "template", "spec", "containers").([]any)
	if len(containers) == 0 {
		return nil
	}
	args, _ := containers[0].(map[string]any)["args"].([]any)
	return args
}

// cutTo returns got with only the map keys that want mentions. An absent key is null.
func cutTo(want, got any) any {
	switch got := got.(type) {
	case map[string]any:
		if want, ok := want.(map[string]any); ok {
			cut := map[string]any{}
			for key := range want {
				cut[key] = cutTo(want[key], got[key])
			}
			return cut
		}
	case []any:
		if want, ok := want.([]any); ok {
			cut := slices.Clone(got)
			for i := range min(len(want), len(got)) {
				cut[i] = cutTo(want[i], got[i])
			}
			return cut
		}
	}
	return got
}
