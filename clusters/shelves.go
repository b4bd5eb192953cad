package clusters

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
)

type object interface {
	metav1.Object
	runtime.Object
}

// shelf is a field of Config that holds documents.
type shelf struct {
	field  string // its JSON name
	kind   schema.GroupVersionKind
	single bool
	empty  func() object
	get    func(*Config) []object
	set    func(*Config, []object)
}

var (
	clusterShelf = one("cluster", anywhere.ClusterKind, func(c *Config) **anywhere.Cluster { return &c.Cluster })
	datacenters  = one("datacenter", anywhere.TinkerbellDatacenterConfigKind,
		func(c *Config) **anywhere.TinkerbellDatacenterConfig { return &c.Datacenter })
	machineConfigs = many("machineConfigs", anywhere.GroupVersion.WithKind(anywhere.TinkerbellMachineConfigKind),
		func(c *Config) *[]*anywhere.TinkerbellMachineConfig { return &c.MachineConfigs })
	configMaps = many("configMaps", corev1.SchemeGroupVersion.WithKind("ConfigMap"), func(c *Config) *[]*corev1.ConfigMap { return &c.ConfigMaps })
	others     = many("others", schema.GroupVersionKind{}, func(c *Config) *[]*unstructured.Unstructured { return &c.Others })

	// shelves is in the order in which Marshal writes documents.
	shelves = []*shelf{
		clusterShelf, datacenters, machineConfigs,
		many("templates", anywhere.GroupVersion.WithKind(anywhere.TinkerbellTemplateConfigKind),
			func(c *Config) *[]*anywhere.TinkerbellTemplateConfig { return &c.Templates }),
		many("oidcConfigs", anywhere.GroupVersion.WithKind(anywhere.OIDCConfigKind),
			func(c *Config) *[]*anywhere.OIDCConfig { return &c.OIDCConfigs }),
		many("awsIamConfigs", anywhere.GroupVersion.WithKind(anywhere.AWSIamConfigKind),
			func(c *Config) *[]*anywhere.AWSIamConfig { return &c.AWSIamConfigs }),
		many("fluxConfigs", anywhere.GroupVersion.WithKind(anywhere.FluxConfigKind),
			func(c *Config) *[]*anywhere.FluxConfig { return &c.FluxConfigs }),
		many("etcdClusters", v1alpha1.GroupVersion.WithKind(v1alpha1.EtcdClusterKind),
			func(c *Config) *[]*v1alpha1.EtcdCluster { return &c.EtcdClusters }),
		many("workloads", v1alpha1.GroupVersion.WithKind(v1alpha1.WorkloadKind),
			func(c *Config) *[]*v1alpha1.Workload { return &c.Workloads }),
		many("constraints", v1alpha1.GroupVersion.WithKind(v1alpha1.ConfigConstraintKind),
			func(c *Config) *[]*v1alpha1.ConfigConstraint { return &c.Constraints }),
		many("componentSets", v1alpha1.GroupVersion.WithKind(v1alpha1.ComponentSetKind),
			func(c *Config) *[]*v1alpha1.ComponentSet { return &c.ComponentSets }),
		configMaps, others,
	}
)

type pointer[T any] interface {
	*T
	object
}

func one[T any, P pointer[T]](field, kind string, at func(*Config) *P) *shelf {
	return &shelf{
		field: field, kind: anywhere.GroupVersion.WithKind(kind), single: true,
		empty: func() object { return P(new(T)) },
		get: func(c *Config) []object {
			if *at(c) == nil {
				return nil
			}
			return []object{*at(c)}
		},
		set: func(c *Config, objects []object) { *at(c) = objects[0].(P) },
	}
}

func many[T any, P pointer[T]](field string, kind schema.GroupVersionKind, at func(*Config) *[]P) *shelf {
	return &shelf{
		field: field, kind: kind,
		empty: func() object { return P(new(T)) },
		get: func(c *Config) (objects []object) {
			for _, o := range *at(c) {
				if o != nil {
					objects = append(objects, o)
				}
			}
			return objects
		},
		set: func(c *Config, objects []object) {
			*at(c) = make([]P, len(objects))
			for i, o := range objects {
				(*at(c))[i] = o.(P)
			}
		},
	}
}

// slot returns the key under which an object replaces another on the shelf. An object without a
// name replaces none, unless the shelf holds just one.
func (s *shelf) slot(o object) (key string, unique bool) {
	switch {
	case s.single:
		return "", true
	case s == others:
		kind := o.GetObjectKind().GroupVersionKind()
		namespace := o.GetNamespace()
		if kind == crdKind { // some tools give every object one
			namespace = ""
		}
		return strings.Join([]string{kind.Group, kind.Kind, namespace, o.GetName()}, "/"), o.GetName() != ""
	}
	return o.GetName(), o.GetName() != ""
}

// path returns the path of the object of that name.
func (s *shelf) path(name string) string {
	if s.single {
		return s.field
	}
	return s.field + "[" + name + "]"
}
