// Package etcd renders an EtcdCluster as a ConfigMap, a StatefulSet, two Services and, if the
// EtcdCluster asks for one, a PodDisruptionBudget.
//
// [Render] does no I/O and does not change its inputs. Its result shares no memory with them.
package etcd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/internal/etcdpod"
)

// ErrInvalid is a description that cannot be rendered, or that a founded cluster cannot take.
var ErrInvalid = errors.New("invalid")

// DefaultImage is the image of the members, unless the EtcdCluster names another.
const DefaultImage = "quay.io/coreos/etcd:v3.5.12"

const defaultReplicas = 3

const (
	clientPort = 2379
	peerPort   = 2380
)

// Result is a rendered etcd cluster.
type Result struct {
	ConfigMap       *corev1.ConfigMap
	HeadlessService *corev1.Service
	ClientService   *corev1.Service
	StatefulSet     *appsv1.StatefulSet
	// Budget is nil unless the description asks for one.
	Budget *policyv1.PodDisruptionBudget
	// Founded is true once all members have been ready at once. The state is then "existing".
	Founded bool
	// Warnings are choices that are allowed and put the quorum at risk.
	Warnings []string
}

// Render renders a cluster, given what is live of it. An empty namespace means "default". The
// objects are owned by the cluster if it has a UID. The error wraps [ErrInvalid], and for an
// override that cannot be merged also the error of package merge.
//
// etcd exits when it is given both a flag and its ETCD_ variable. So a flag that is only a default
// is left out if the override sets its variable, and any other such pair is an error.
func Render(cluster *v1alpha1.EtcdCluster, live Live) (*Result, error) {
	result, err := describe(cluster).render(live)
	if err != nil {
		return nil, fmt.Errorf("EtcdCluster %s is %w: %w", cluster.Name, ErrInvalid, err)
	}
	return result, nil
}

// description is a private copy of a cluster with its defaults filled in.
type description struct {
	*v1alpha1.EtcdCluster
	replicas int32
}

func describe(cluster *v1alpha1.EtcdCluster) description {
	c := cluster.DeepCopy()
	c.Namespace = cmp.Or(c.Namespace, metav1.NamespaceDefault)
	c.Spec.Image = cmp.Or(c.Spec.Image, DefaultImage)
	c.Spec.HeadlessServiceName = cmp.Or(c.Spec.HeadlessServiceName, c.Name)
	c.Spec.ClientServiceName = cmp.Or(c.Spec.ClientServiceName, c.Name+"-client")
	return description{EtcdCluster: c, replicas: ptr.Deref(c.Spec.Replicas, defaultReplicas)}
}

func (d description) render(live Live) (*Result, error) {
	if problems := d.problems(); len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "; "))
	}
	members, founded := d.foundedWith(live)
	if founded && members != d.replicas {
		return nil, fmt.Errorf("replicas: the cluster was founded with %d members and cannot change to %d, as nothing adds or removes members in etcd", members, d.replicas)
	}
	result := &Result{
		ConfigMap:       d.configMap(founded),
		HeadlessService: d.service(d.Spec.HeadlessServiceName, servicePort("peer", peerPort), servicePort("client", clientPort)),
		ClientService:   d.service(d.Spec.ClientServiceName, servicePort("client", clientPort), servicePort("metrics", etcdpod.MetricsPort)),
		Founded:         founded,
	}
	result.HeadlessService.Spec.ClusterIP = corev1.ClusterIPNone
	result.HeadlessService.Spec.PublishNotReadyAddresses = true // peers must resolve before they are ready
	if live.Sources == nil {
		live.Sources = noSources{}
	}
	var err error
	if result.StatefulSet, err = d.statefulSet(withOwn{live.Sources, result}); err != nil {
		return nil, fmt.Errorf("override: %w", err)
	}
	if d.Spec.Budget != nil {
		if result.Budget, result.Warnings, err = d.budget(); err != nil {
			return nil, fmt.Errorf("budget: %w", err)
		}
	}
	return result, nil
}

func (d description) meta(name string) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{Name: name, Namespace: d.Namespace, Labels: etcdpod.SelectorLabels(d.Name)}
	if d.UID != "" {
		meta.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(d, v1alpha1.GroupVersion.WithKind(v1alpha1.EtcdClusterKind))}
	}
	return meta
}

func (d description) service(name string, ports ...corev1.ServicePort) *corev1.Service {
	return &corev1.Service{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: d.meta(name),
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeClusterIP, Selector: etcdpod.SelectorLabels(d.Name), Ports: ports},
	}
}

func servicePort(name string, port int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Protocol: corev1.ProtocolTCP, Port: port, TargetPort: intstr.FromInt32(port)}
}
