package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/clusters"
)

// madeByAnnotation marks a Secret that only holds the place of one that a container would make. Its value names the maker.
const madeByAnnotation = "seatrial.test/made-by"

// addCertificates adds a Secret of empty files for each certificate that a pod mounts, and that the config would make
// itself if containers ran. A webhook's pod would otherwise wait for ever. Any other Secret that is missing stays so.
func addCertificates(config *clusters.Config) {
	manifests, secrets := manifestsOf(config), sets.New[string]()
	for _, object := range manifests {
		if kindName(object) == "Secret" {
			secrets.Insert(object.GetName())
		}
	}
	for _, object := range manifests {
		for _, volume := range podOf(object).Volumes {
			if volume.Secret == nil || secrets.Has(volume.Secret.SecretName) {
				continue
			}
			if maker := makerOf(volume.Secret.SecretName, manifests); maker != nil && maker != object {
				secrets.Insert(volume.Secret.SecretName)
				config.Others = append(config.Others, emptyCertificate(volume.Secret, object.GetNamespace(), maker))
			}
		}
	}
}

var notInName = regexp.MustCompile(`[^a-z0-9.-]+`)

// makerOf returns the Certificate of cert-manager for a Secret or, beside a webhook, a Job that has the Secret's name among its arguments.
func makerOf(secret string, manifests []*unstructured.Unstructured) *unstructured.Unstructured {
	hasWebhook := slices.ContainsFunc(manifests, func(object *unstructured.Unstructured) bool {
		return strings.HasSuffix(object.GetKind(), "WebhookConfiguration")
	})
	namesSecret := func(c corev1.Container) bool {
		return slices.Contains(notInName.Split(strings.Join(slices.Concat(c.Command, c.Args), " "), -1), secret)
	}
	for _, object := range manifests {
		issued, _, _ := unstructured.NestedString(object.Object, "spec", "secretName")
		if kind := kindName(object); kind == "Certificate.cert-manager.io" && issued == secret ||
			kind == "Job.batch" && hasWebhook && slices.ContainsFunc(podOf(object).Containers, namesSecret) {
			return object
		}
	}
	return nil
}

// podOf returns the spec of a workload's pods, which is empty for any other object.
func podOf(object *unstructured.Unstructured) (pod corev1.PodSpec) {
	if fields, found, _ := unstructured.NestedMap(object.Object, "spec", "template", "spec"); found {
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &pod) // a custom resource may have anything there
	}
	return pod
}

func emptyCertificate(volume *corev1.SecretVolumeSource, namespace string, maker *unstructured.Unstructured) *unstructured.Unstructured {
	files := map[string]any{corev1.TLSCertKey: "", corev1.TLSPrivateKeyKey: "", corev1.ServiceAccountRootCAKey: ""}
	for _, item := range volume.Items {
		files[item.Key] = ""
	}
	secret := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "data": files}}
	secret.SetName(volume.SecretName)
	secret.SetNamespace(namespace)
	secret.SetAnnotations(map[string]string{madeByAnnotation: maker.GetKind() + " " + cmp.Or(maker.GetName(), maker.GetGenerateName())})
	return secret
}
