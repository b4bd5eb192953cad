package clusters

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/internal/manifest"
)

// leaveOutWhatKubernetesMakes drops from a live export the objects that a cluster makes by itself, or
// from the others. A Deployment would otherwise get its old pods beside its new ones.
func leaveOutWhatKubernetesMakes(files []*file) {
	given := sets.New[[3]string]()
	for _, d := range documentsOf(files) {
		given.Insert([3]string{d.kind().Kind, d.loaded.GetNamespace(), d.loaded.GetName()})
	}
	for _, f := range files {
		f.leaveOutDocuments("", func(d *document) string {
			if manifest.Field(d.source, "metadata", "uid").Kind == 0 && manifest.Field(d.source, "metadata", "resourceVersion").Kind == 0 {
				return ""
			}
			namespace, name, owner := d.loaded.GetNamespace(), d.loaded.GetName(), metav1.GetControllerOfNoCopy(d.loaded)
			switch kind := d.kind().GroupKind().String(); {
			case kind == "Event" || kind == "Event.events.k8s.io" || kind == "ConfigMap" && name == "kube-root-ca.crt",
				(kind == "Service" || kind == "Endpoints" || kind == "EndpointSlice.discovery.k8s.io") && namespace == "default" && name == "kubernetes":
				return "every cluster makes its own"
			case owner != nil && makesItsOwn.Has(owner.APIVersion) && given.Has([3]string{owner.Kind, namespace, owner.Name}),
				kind == "Endpoints" && given.Has([3]string{"Service", namespace, name}) && d.loaded.GetAnnotations()["endpoints.kubernetes.io/last-change-trigger-time"] != "":
				return "such an object is made by its owner, which is given too"
			}
			return ""
		})
	}
}

// makesItsOwn are the API versions of the owners whose controllers run in a trial.
var makesItsOwn = sets.New("v1", "apps/v1", "batch/v1", "seatrial.test/v1alpha1")
