package install

import (
	"cmp"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Plain is what can be installed of a manifest when nothing runs its operator.
type Plain struct {
	// CRDs have no conversion webhook.
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// Objects are in the order in which they can be created. All their namespaces are among them.
	Objects []*unstructured.Unstructured
	LeftOut []string
}

// Plain leaves out the webhooks, since nothing would answer them. The other objects keep their namespaces.
func (b *Bundle) Plain() Plain {
	plain := Plain{LeftOut: slices.Clone(b.LeftOut)}
	for _, crd := range b.CRDs {
		if crd = crd.DeepCopy(); crd.Spec.Conversion != nil && crd.Spec.Conversion.Strategy == apiextensionsv1.WebhookConverter {
			crd.Spec.Conversion = nil
			plain.LeftOut = append(plain.LeftOut, fmt.Sprintf("the conversion webhook of %q", crd.Name))
		}
		plain.CRDs = append(plain.CRDs, crd)
	}
	home := account{namespace: "default"}
	if operator, err := b.chooseDeployment(""); err == nil {
		home = b.accountOf(operator.typed.(*appsv1.Deployment))
	}
	namespaces := map[string]bool{"": true}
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
		if obj.GetKind() == "Namespace" {
			namespaces[obj.GetName()] = true
		}
		plain.Objects = append(plain.Objects, obj)
	}
	for _, obj := range plain.Objects {
		if name := obj.GetNamespace(); !namespaces[name] {
			namespaces[name] = true
			plain.Objects = append(plain.Objects, &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name},
			}})
		}
	}
	sortForCreation(plain.Objects)
	return plain
}
