package install

import (
	"cmp"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/served"
)

// Plain is what can be installed of a manifest when nothing runs its operator.
type Plain struct {
	// CRDs have no conversion webhook.
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// Objects are in the order in which they can be created. All their namespaces are among them,
	// and a placeholder for each certificate that a workload mounts and nothing would issue.
	Objects []*unstructured.Unstructured
	LeftOut []string
}

// Plain leaves out the webhooks, since nothing would answer them. The other objects keep their namespaces.
func (b *Bundle) Plain() Plain {
	plain := Plain{LeftOut: slices.Clone(b.LeftOut)}
	for _, crd := range b.CRDs {
		if crd = crd.DeepCopy(); served.ConvertsByWebhook(crd) {
			crd.Spec.Conversion = nil
			plain.LeftOut = append(plain.LeftOut, fmt.Sprintf("the conversion webhook of %q", crd.Name))
		}
		plain.CRDs = append(plain.CRDs, crd)
	}
	home := account{namespace: "default"}
	if operator, err := b.chooseDeployment(""); err == nil {
		home = b.accountOf(operator.typed.(*appsv1.Deployment))
	}
	for _, o := range b.objects {
		switch o.typed.(type) {
		case *admissionv1.MutatingWebhookConfiguration, *admissionv1.ValidatingWebhookConfiguration:
			plain.LeftOut = append(plain.LeftOut, o.String())
			continue
		}
		obj := o.DeepCopy()
		if o.namespaced {
			obj.SetNamespace(cmp.Or(obj.GetNamespace(), home.namespace))
		}
		if len(bindingOf(o).Subjects) > 0 {
			home.fillSubjects(obj)
		}
		plain.Objects = append(plain.Objects, obj)
	}
	plain.Objects = withNamespaces(append(plain.Objects, b.missingCertificates(home)...))
	return plain
}

// missingCertificates returns a placeholder for each Secret that a workload mounts, and that cert-manager, a hook or the operator would have made.
func (b *Bundle) missingCertificates(home account) (placeholders []*unstructured.Unstructured) {
	present := map[[2]string]bool{}
	for _, s := range all[*corev1.Secret](b) {
		present[[2]string{cmp.Or(s.Namespace, home.namespace), s.Name}] = true
	}
	hasMaker := b.hasJob() || slices.ContainsFunc(b.CRDs, served.ConvertsByWebhook) ||
		len(all[*admissionv1.MutatingWebhookConfiguration](b))+len(all[*admissionv1.ValidatingWebhookConfiguration](b)) > 0
	for _, o := range b.objects {
		namespace := cmp.Or(o.GetNamespace(), home.namespace)
		for _, s := range mountedSecrets(podOf(o)) {
			if key := [2]string{namespace, s.name}; !present[key] && (b.issues(s.name) || !s.optional && s.looksIssued(hasMaker)) {
				present[key] = true
				data := map[string]any{}
				for _, key := range append([]string{corev1.TLSCertKey, corev1.TLSPrivateKeyKey, corev1.ServiceAccountRootCAKey}, s.keys...) {
					data[key] = ""
				}
				placeholders = append(placeholders, &unstructured.Unstructured{Object: map[string]any{
					"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"name": s.name, "namespace": namespace}, "data": data,
				}})
			}
		}
	}
	return placeholders
}

// podOf returns an empty spec for an object that is no lasting workload.
func podOf(o *object) *corev1.PodSpec {
	switch workload := o.typed.(type) {
	case *appsv1.Deployment:
		return &workload.Spec.Template.Spec
	case *appsv1.StatefulSet:
		return &workload.Spec.Template.Spec
	case *appsv1.DaemonSet:
		return &workload.Spec.Template.Spec
	}
	return &corev1.PodSpec{}
}
