package provision

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

const (
	kubeVIPPath = kubernetesDir + "manifests/kube-vip.yaml"

	// useSuperAdmin changes kube-vip's kubeconfig on the first machine. Since Kubernetes 1.29,
	// admin.conf gets its rights only after the endpoint that kube-vip serves has answered.
	useSuperAdmin = "if [ -f /run/kubeadm/kubeadm.yaml ]; then sed -i 's#path: " + kubernetesDir + "admin.conf#path: " +
		kubernetesDir + "super-admin.conf#' " + kubeVIPPath + "; fi"
)

// kubeVIP is the static pod that holds the address of the endpoint.
type kubeVIP struct {
	Address string
	// Services says that it also serves the Services of type LoadBalancer, which is otherwise left to the workers.
	Services bool
}

// manifest returns the parts of the pod that depend on the config.
func (k *kubeVIP) manifest(hostDir string) file {
	env := []corev1.EnvVar{{Name: "address", Value: k.Address}}
	if k.Services {
		env = append(env, corev1.EnvVar{Name: "svc_enable", Value: "true"}, corev1.EnvVar{Name: "svc_election", Value: "true"})
	}
	kubeconfig := corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: hostDir + "admin.conf"}}
	text, _ := yaml.Marshal(corev1.Pod{ // plain data
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Name: "kube-vip", Namespace: metav1.NamespaceSystem},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{{Name: "kube-vip", Env: env}},
			Volumes:    []corev1.Volume{{Name: "kubeconfig", VolumeSource: kubeconfig}},
		},
	})
	return file{Path: kubeVIPPath, Owner: fileOwner, Content: string(text)}
}
