package fillers

import (
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/internal/etcdpod"
)

// EtcdFiller changes one etcd cluster. [WithEtcdCluster] chooses which.
type EtcdFiller = fill.Filler[v1alpha1.EtcdCluster]

// WithEtcdCluster changes the etcd cluster of that name, adding it first if need be. It runs on the
// described cluster, and is not the cluster's own etcd: for that see [WithExternalEtcdTopology].
func WithEtcdCluster(name string, fillers ...EtcdFiller) Filler {
	return fill.Each(func(c *clusters.Config) ([]*v1alpha1.EtcdCluster, error) {
		i := slices.Index(etcdNames(c), name)
		if i < 0 {
			i = len(c.EtcdClusters)
			c.EtcdClusters = append(c.EtcdClusters, &v1alpha1.EtcdCluster{
				TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.EtcdClusterKind},
				ObjectMeta: metav1.ObjectMeta{Name: name},
			})
		}
		return c.EtcdClusters[i : i+1], nil
	}, fillers...)
}

// RemoveEtcdCluster removes the etcd cluster of that name.
func RemoveEtcdCluster(name string) Filler {
	return fill.Func(func(c *clusters.Config) error {
		i := slices.Index(etcdNames(c), name)
		if i < 0 {
			return notFound("etcd cluster", name, etcdNames(c))
		}
		c.EtcdClusters = slices.Delete(c.EtcdClusters, i, i+1)
		return nil
	})
}

func etcdNames(c *clusters.Config) (names []string) {
	for _, cluster := range c.EtcdClusters {
		names = append(names, cluster.Name)
	}
	return names
}

func onEtcd(change func(*v1alpha1.EtcdClusterSpec)) EtcdFiller {
	return fill.Set(func(c *v1alpha1.EtcdCluster) { change(&c.Spec) })
}

// WithEtcdReplicas sets the number of members.
func WithEtcdReplicas(n int32) EtcdFiller {
	return onEtcd(func(s *v1alpha1.EtcdClusterSpec) { s.Replicas = new(n) })
}

// WithEtcdImage sets the image of the members.
func WithEtcdImage(image string) EtcdFiller {
	return onEtcd(func(s *v1alpha1.EtcdClusterSpec) { s.Image = image })
}

// WithEtcdServiceNames names the headless and the client Service. An empty name means the default.
func WithEtcdServiceNames(headless, client string) EtcdFiller {
	return onEtcd(func(s *v1alpha1.EtcdClusterSpec) { s.HeadlessServiceName, s.ClientServiceName = headless, client })
}

// WithEtcdStorage gives each member a claim of that size, such as "8Gi", in place of any emptyDir.
func WithEtcdStorage(size string) EtcdFiller {
	return fill.Func(func(c *v1alpha1.EtcdCluster) error {
		quantity, err := etcdSize(size)
		if err == nil {
			etcdClaim(&c.Spec).Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: *quantity}
		}
		return err
	})
}

// WithEtcdStorageClass gives each member a claim of that class, in place of any emptyDir.
func WithEtcdStorageClass(class string) EtcdFiller {
	return onEtcd(func(s *v1alpha1.EtcdClusterSpec) { etcdClaim(s).StorageClassName = new(class) })
}

// WithEtcdEmptyDir keeps the data in an emptyDir in place of a claim, so a member is free to move
// to another machine. An empty sizeLimit means none.
func WithEtcdEmptyDir(sizeLimit string) EtcdFiller {
	return fill.Func(func(c *v1alpha1.EtcdCluster) (err error) {
		c.Spec.Storage = v1alpha1.EtcdStorage{EmptyDir: &corev1.EmptyDirVolumeSource{}}
		if sizeLimit != "" {
			c.Spec.Storage.EmptyDir.SizeLimit, err = etcdSize(sizeLimit)
		}
		return err
	})
}

func etcdClaim(s *v1alpha1.EtcdClusterSpec) *corev1.PersistentVolumeClaimSpec {
	s.Storage.EmptyDir = nil
	return fill.Ensure(&s.Storage.VolumeClaim)
}

func etcdSize(size string) (*resource.Quantity, error) {
	quantity, err := resource.ParseQuantity(size)
	if err != nil {
		return nil, fmt.Errorf("%q is no size; write one such as 4Gi or 500M", size)
	}
	return &quantity, nil
}

// WithEtcdOption sets one flag, named without its dashes. An empty value gives a bare flag.
func WithEtcdOption(name, value string) EtcdFiller {
	return onEtcd(func(s *v1alpha1.EtcdClusterSpec) { setKey(&s.Options, name, value) })
}

// RemoveEtcdOption removes one flag.
func RemoveEtcdOption(name string) EtcdFiller {
	return fill.Func(func(c *v1alpha1.EtcdCluster) error {
		if _, ok := c.Spec.Options[name]; !ok {
			return notFound("etcd option", name, slices.Sorted(maps.Keys(c.Spec.Options)))
		}
		delete(c.Spec.Options, name)
		return nil
	})
}

// WithEtcdPodLabel sets one label of the members' pods.
func WithEtcdPodLabel(key, value string) EtcdFiller {
	return onEtcd(func(s *v1alpha1.EtcdClusterSpec) { setKey(&s.PodLabels, key, value) })
}

// WithEtcdPeerTLS names the Secrets with the members' certificate and with the CA that they trust.
func WithEtcdPeerTLS(secret, caSecret string) EtcdFiller {
	return onEtcd(func(s *v1alpha1.EtcdClusterSpec) { s.TLS.PeerSecret, s.TLS.PeerCASecret = secret, caSecret })
}

// WithEtcdServerTLS serves clients over https, with the certificate in that Secret.
func WithEtcdServerTLS(secret string) EtcdFiller {
	return onEtcd(func(s *v1alpha1.EtcdClusterSpec) { s.TLS.ServerSecret = secret })
}

// WithEtcdClientCA demands of clients a certificate from the CA in that Secret. It needs [WithEtcdServerTLS].
func WithEtcdClientCA(caSecret string) EtcdFiller {
	return onEtcd(func(s *v1alpha1.EtcdClusterSpec) { s.TLS.ClientCASecret = caSecret })
}

// WithEtcdBudget asks for a disruption budget that keeps a quorum, in place of any other.
func WithEtcdBudget() EtcdFiller {
	return onEtcd(func(s *v1alpha1.EtcdClusterSpec) { s.Budget = &v1alpha1.Budget{} })
}

// WithEtcdMinAvailable asks for a budget that keeps so many members, such as "2" or "60%", in place of any other.
func WithEtcdMinAvailable(members string) EtcdFiller {
	return onEtcd(func(s *v1alpha1.EtcdClusterSpec) {
		s.Budget = &v1alpha1.Budget{MinAvailable: new(intstr.Parse(members))}
	})
}

// WithEtcdMaxUnavailable asks for a budget that spares so many members, such as "1" or "20%", in place of any other.
func WithEtcdMaxUnavailable(members string) EtcdFiller {
	return onEtcd(func(s *v1alpha1.EtcdClusterSpec) {
		s.Budget = &v1alpha1.Budget{MaxUnavailable: new(intstr.Parse(members))}
	})
}

// RemoveEtcdBudget removes the disruption budget.
func RemoveEtcdBudget() EtcdFiller {
	return fill.Func(func(c *v1alpha1.EtcdCluster) error {
		if c.Spec.Budget == nil {
			return fmt.Errorf("etcd cluster %s has no budget", c.Name)
		}
		c.Spec.Budget = nil
		return nil
	})
}

// WithEtcdOverride merges a partial StatefulSet into the override, so several uses add up. The
// container is named "etcd". Nil removes the override, with what the two fillers below put into it.
func WithEtcdOverride(override *appsv1.StatefulSet) EtcdFiller {
	override = override.DeepCopy()
	return fill.Func(func(c *v1alpha1.EtcdCluster) error { return addOverride(&c.Spec.Override, override) })
}

// WithEtcdAntiAffinity requires each member to have a node of its own.
func WithEtcdAntiAffinity() EtcdFiller {
	return fill.Func(func(c *v1alpha1.EtcdCluster) error {
		return addOverride(&c.Spec.Override, ofPod(corev1.PodSpec{Affinity: &corev1.Affinity{PodAntiAffinity: etcdpod.OneMemberPerNode(c.Name)}}))
	})
}

// WithEtcdProbePath points all three probes at one path of the metrics port. Before 3.5.11, etcd has only "/health".
func WithEtcdProbePath(path string) EtcdFiller {
	return fill.Func(func(c *v1alpha1.EtcdCluster) error {
		probe := &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(etcdpod.MetricsPort)}}}
		return addOverride(&c.Spec.Override, ofPod(corev1.PodSpec{Containers: []corev1.Container{
			{Name: etcdpod.ContainerName, StartupProbe: probe, LivenessProbe: probe, ReadinessProbe: probe},
		}}))
	})
}
