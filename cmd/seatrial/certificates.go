package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/internal/manifest"
)

// madeByAnnotation marks a Secret that only holds the place of one that a container would make. Its value names the maker.
const madeByAnnotation = "seatrial.test/made-by"

// addCertificates adds a Secret of empty files for each certificate that a pod mounts, and that the config would make
// itself if containers ran. A webhook's pod would otherwise wait for ever. Any other Secret that is missing stays so.
func addCertificates(config *clusters.Config) {
	manifests := manifestsOf(config)
	secrets := slices.DeleteFunc(slices.Clone(manifests), func(object *unstructured.Unstructured) bool { return kindName(object) != "Secret" })
	for _, object := range manifests {
		for _, volume := range manifest.PodOf(object).Volumes {
			if volume.Secret == nil || slices.ContainsFunc(secrets, func(secret *unstructured.Unstructured) bool {
				return secret.GetName() == volume.Secret.SecretName && mayShareNamespace(secret, object)
			}) {
				continue
			}
			if maker := makerOf(volume.Secret.SecretName, object, manifests); maker != nil && maker != object {
				secret := emptyCertificate(volume.Secret, object.GetNamespace(), maker)
				secrets, config.Others = append(secrets, secret), append(config.Others, secret)
			}
		}
	}
}

func mayShareNamespace(a, b *unstructured.Unstructured) bool {
	return a.GetNamespace() == b.GetNamespace() || a.GetNamespace() == "" || b.GetNamespace() == ""
}

var notInName = regexp.MustCompile(`[^a-z0-9.-]+`)

// makerOf returns the Certificate of cert-manager for a Secret that user mounts or, beside a webhook, a Job that has the Secret's name among its arguments.
func makerOf(secret string, user *unstructured.Unstructured, manifests []*unstructured.Unstructured) *unstructured.Unstructured {
	hasWebhook := slices.ContainsFunc(manifests, func(object *unstructured.Unstructured) bool {
		return strings.HasSuffix(object.GetKind(), "WebhookConfiguration")
	})
	namesSecret := func(c corev1.Container) bool {
		return slices.Contains(notInName.Split(strings.Join(slices.Concat(c.Command, c.Args), " "), -1), secret)
	}
	for _, object := range manifests {
		issued, _, _ := unstructured.NestedString(object.Object, "spec", "secretName")
		if kind := kindName(object); kind == "Certificate.cert-manager.io" && issued == secret && mayShareNamespace(object, user) ||
			kind == "Job.batch" && hasWebhook && slices.ContainsFunc(manifest.PodOf(object).Containers, namesSecret) {
			return object
		}
	}
	return nil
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
