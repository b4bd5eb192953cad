package etcd

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/clusters/render/merge"
	"github.com/seatrial/seatrial/internal/etcdpod"
)

const (
	dataVolume = "data"
	dataDir    = "/var/run/etcd"
	pkiDir     = "/etc/etcd/pki/"
)

// overridden merges the override, which may not change what the other objects rely on.
func (d description) overridden(base *appsv1.StatefulSet) (*appsv1.StatefulSet, error) {
	if d.Spec.Override == nil {
		return base, nil
	}
	set, err := merge.StatefulSet(base, &d.Spec.Override.StatefulSet)
	switch {
	case err != nil:
		return nil, err
	case set.Name != base.Name || set.Namespace != base.Namespace:
		return nil, fmt.Errorf("the StatefulSet must stay %s/%s", base.Namespace, base.Name)
	case *set.Spec.Replicas != d.replicas:
		return nil, fmt.Errorf("replicas must stay %d, as in the member list; set the cluster's replicas instead", d.replicas)
	case set.Spec.ServiceName != base.Spec.ServiceName:
		return nil, fmt.Errorf("serviceName must stay %s, as in the member list; set headlessServiceName instead", base.Spec.ServiceName)
	case set.Spec.Ordinals != nil && set.Spec.Ordinals.Start != 0:
		return nil, fmt.Errorf("ordinals must start at 0, as in the member list, and not at %d", set.Spec.Ordinals.Start)
	case !labels.SelectorFromSet(etcdpod.SelectorLabels(d.Name)).Matches(labels.Set(set.Spec.Template.Labels)):
		return nil, fmt.Errorf("the pods must keep the labels %s, which select the members", labels.Set(etcdpod.SelectorLabels(d.Name)))
	}
	set.OwnerReferences = base.OwnerReferences
	return set, nil
}

// baseStatefulSet puts args after the flags for the addresses and for TLS.
func (d description) baseStatefulSet(args []string) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "StatefulSet"},
		ObjectMeta: d.meta(d.Name),
		Spec: appsv1.StatefulSetSpec{
			Replicas:    new(d.replicas),
			ServiceName: d.Spec.HeadlessServiceName,
			// A lone member is never ready, so an ordered start would wait for ever.
			PodManagementPolicy: appsv1.ParallelPodManagement,
			Selector:            &metav1.LabelSelector{MatchLabels: etcdpod.SelectorLabels(d.Name)},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels.Merge(d.Spec.PodLabels, etcdpod.SelectorLabels(d.Name))},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{d.container(args)}},
			},
		},
	}
	pod := &set.Spec.Template.Spec
	if emptyDir := d.Spec.Storage.EmptyDir; emptyDir != nil {
		pod.Volumes = []corev1.Volume{{Name: dataVolume, VolumeSource: corev1.VolumeSource{EmptyDir: emptyDir}}}
	} else {
		set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{d.claim()}
	}
	tls, etcd := d.Spec.TLS, &pod.Containers[0]
	for _, m := range []struct{ volume, dir, secret string }{
		{"peer-ca", "peer/ca", tls.PeerCASecret},
		{"peer-cert", "peer/cert", tls.PeerSecret},
		{"server-cert", "server/cert", tls.ServerSecret},
		{"client-ca", "client/ca", tls.ClientCASecret},
	} {
		if m.secret != "" {
			source := corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: m.secret}}
			pod.Volumes = append(pod.Volumes, corev1.Volume{Name: m.volume, VolumeSource: source})
			etcd.VolumeMounts = append(etcd.VolumeMounts, corev1.VolumeMount{Name: m.volume, MountPath: pkiDir + m.dir, ReadOnly: true})
		}
	}
	return set
}

func (d description) container(args []string) corev1.Container {
	startup := probe("/readyz?serializable=false")
	startup.FailureThreshold = 24 // two minutes to find a quorum
	state := &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: ConfigMapName(d.Name)}}
	return corev1.Container{
		Name:           etcdpod.ContainerName,
		Image:          d.Spec.Image,
		Command:        []string{"etcd"},
		Args:           slices.Concat(d.addressArgs(), d.tlsArgs(), args),
		Ports:          []corev1.ContainerPort{{Name: "peer", ContainerPort: peerPort}, {Name: "client", ContainerPort: clientPort}},
		EnvFrom:        []corev1.EnvFromSource{{ConfigMapRef: state}},
		Env:            []corev1.EnvVar{fieldEnv("POD_NAME", "metadata.name"), fieldEnv("POD_NAMESPACE", "metadata.namespace")},
		VolumeMounts:   []corev1.VolumeMount{{Name: dataVolume, MountPath: dataDir}},
		StartupProbe:   startup,
		LivenessProbe:  probe("/livez"),
		ReadinessProbe: probe("/readyz"),
	}
}

func (d description) addressArgs() []string {
	scheme := "http"
	if d.Spec.TLS.ServerSecret != "" {
		scheme = "https"
	}
	host := "$(POD_NAME)." + d.Spec.HeadlessServiceName + ".$(POD_NAMESPACE).svc"
	return []string{
		"--name=$(POD_NAME)",
		fmt.Sprintf("--listen-metrics-urls=http://0.0.0.0:%d", etcdpod.MetricsPort),
		fmt.Sprintf("--listen-peer-urls=https://0.0.0.0:%d", peerPort),
		fmt.Sprintf("--listen-client-urls=%s://0.0.0.0:%d", scheme, clientPort),
		fmt.Sprintf("--initial-advertise-peer-urls=https://%s:%d", host, peerPort),
		"--data-dir=" + dataDir + "/default.etcd",
		fmt.Sprintf("--advertise-client-urls=%s://%s:%d", scheme, host, clientPort),
	}
}

func (d description) tlsArgs() []string {
	args := []string{"--peer-auto-tls"}
	if d.Spec.TLS.PeerSecret != "" {
		args = []string{
			"--peer-trusted-ca-file=" + pkiDir + "peer/ca/ca.crt",
			"--peer-cert-file=" + pkiDir + "peer/cert/tls.crt",
			"--peer-key-file=" + pkiDir + "peer/cert/tls.key",
			"--peer-client-cert-auth",
		}
	}
	if d.Spec.TLS.ServerSecret != "" {
		args = append(args, "--cert-file="+pkiDir+"server/cert/tls.crt", "--key-file="+pkiDir+"server/cert/tls.key")
	}
	if d.Spec.TLS.ClientCASecret != "" {
		args = append(args, "--trusted-ca-file="+pkiDir+"client/ca/ca.crt", "--client-cert-auth")
	}
	return args
}

func optionArgs(options map[string]string) []string {
	args := make([]string, 0, len(options))
	for name, value := range options {
		if value != "" {
			name += "=" + value
		}
		args = append(args, "--"+name)
	}
	slices.Sort(args)
	return args
}

func (d description) claim() corev1.PersistentVolumeClaim {
	claim := corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: dataVolume}}
	spec := &claim.Spec
	if given := d.Spec.Storage.VolumeClaim; given != nil {
		given.DeepCopyInto(spec)
	}
	if len(spec.AccessModes) == 0 {
		spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	}
	if _, ok := spec.Resources.Requests[corev1.ResourceStorage]; !ok {
		spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("4Gi")}
	}
	return claim
}

func probe(path string) *corev1.Probe {
	get := &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(etcdpod.MetricsPort)}
	return &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: get}, PeriodSeconds: 5}
}

func fieldEnv(name, path string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: path}}}
}
