package install

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	objects "github.com/seatrial/seatrial/framework/internal/object"
)

var (
	certificateWords = regexp.MustCompile(`(?i)cert|tls|ssl|pki|webhook|admission`)
	servingWords     = regexp.MustCompile(`(?i)webhook|admission|serving`)
)

// mountedSecret is a Secret in one of the pod's volumes.
type mountedSecret struct {
	name     string
	optional bool
	keys     []string // those that its volume names
	words    string   // its name, its keys, and the name and paths of its volume
}

// certificates returns the mounted Secrets that something would fill with a serving certificate. A chart
// may also hold one that it has made itself, but that is valid only for the manifest's own namespace.
func (m *Manifest) certificates(b *Bundle) (names []string) {
	secrets, mounted := all[*corev1.Secret](b), mountedSecrets(&m.deployment.Spec.Template.Spec)
	for _, s := range mounted {
		i := slices.IndexFunc(secrets, func(given *corev1.Secret) bool { return given.Name == s.name })
		var issued bool
		switch {
		case b.issues(s.name):
			issued = true
		case i >= 0:
			issued = m.servesWebhooks() && isCertificateOrEmpty(secrets[i]) &&
				(servingWords.MatchString(s.words) || len(mounted) == 1 && certificateWords.MatchString(s.words))
		case s.optional:
			issued = m.servesWebhooks() && servingWords.MatchString(s.words)
		default:
			issued = s.looksIssued(m.servesWebhooks() || b.hasJob())
		}
		if issued && !slices.Contains(names, s.name) {
			names = append(names, s.name)
		}
	}
	return names
}

// looksIssued judges a Secret that the manifest lacks. A webhook or a Job is a sign that something makes certificates.
func (s mountedSecret) looksIssued(hasMaker bool) bool {
	return hasMaker && certificateWords.MatchString(s.words) || strings.Contains(s.words, "k8s-webhook-server")
}

func (b *Bundle) hasJob() bool {
	return slices.ContainsFunc(slices.Concat(b.omitted, b.objects), func(o *object) bool { return o.GetKind() == "Job" })
}

// issues reports whether the manifest asks cert-manager or OpenShift to put a certificate into a Secret.
func (b *Bundle) issues(secret string) bool {
	return slices.ContainsFunc(slices.Concat(b.omitted, b.objects), func(o *object) bool {
		name, _, _ := unstructured.NestedString(o.Object, "spec", "secretName")
		return o.GetKind() == "Certificate" && name == secret || o.GetAnnotations()["service.beta.openshift.io/serving-cert-secret-name"] == secret
	})
}

func isCertificateOrEmpty(s *corev1.Secret) bool {
	_, inData := s.Data[corev1.TLSCertKey]
	_, inText := s.StringData[corev1.TLSCertKey]
	return inData || inText || len(s.Data)+len(s.StringData) == 0
}

func mountedSecrets(pod *corev1.PodSpec) (secrets []mountedSecret) {
	for _, volume := range pod.Volumes {
		var paths string
		for _, c := range pod.Containers {
			for _, mount := range c.VolumeMounts {
				if mount.Name == volume.Name {
					paths += " " + mount.MountPath
				}
			}
		}
		sources, _ := objects.Projection(volume.VolumeSource)
		for _, source := range sources {
			s := source.Secret
			if s == nil || s.Name == "" || paths == "" {
				continue
			}
			var keys []string
			for _, item := range s.Items {
				keys = append(keys, item.Key)
			}
			words := s.Name + " " + volume.Name + paths + " " + strings.Join(keys, " ")
			secrets = append(secrets, mountedSecret{s.Name, ptr.Deref(s.Optional, false), keys, words})
		}
	}
	return secrets
}
