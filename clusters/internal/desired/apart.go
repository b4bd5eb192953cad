package desired

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
)

// The clusters of a trial share one namespace and one scheduler. The first is left as it is, since
// its pods may be running by the time a second comes. Each later one is set apart from it.
const (
	// ClusterKey is the key of the label and of the taint that reserve a Node for a later cluster.
	// As an annotation of one of seatrial's own kinds, it says whose Nodes the pods belong on.
	ClusterKey = "seatrial.test/cluster"
	// prefixedAnnotation marks a Cluster whose documents go by their [storedName].
	prefixedAnnotation = "seatrial.test/prefixed"
)

// Prefix puts a cluster's name in front of the names of its EKS Anywhere documents, unless it is
// there already. Two clusters may then have a template, say, of one name. The refs stay as they are.
func Prefix(cluster *anywhere.Cluster, objects []Object) {
	metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, prefixedAnnotation, "true")
	for _, object := range objects {
		if kind := object.GetObjectKind().GroupVersionKind(); kind.Group == anywhere.GroupVersion.Group && kind.Kind != anywhere.ClusterKind {
			object.SetName(storedName(cluster, object.GetName()))
		}
	}
}

func storedName(cluster *anywhere.Cluster, name string) string {
	if cluster.Annotations[prefixedAnnotation] == "" || name == cluster.Name || strings.HasPrefix(name, cluster.Name+"-") {
		return name
	}
	return cluster.Name + "-" + name
}

// Confine keeps the pods that an object leads to on the Nodes of one cluster.
// For one of seatrial's own kinds, it leaves a note for [ConfineLike].
func Confine(object Object, cluster string) {
	if object.GetObjectKind().GroupVersionKind().Group == v1alpha1.GroupVersion.Group {
		object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{ClusterKey: cluster}))
	}
	plain, untyped := object.(*unstructured.Unstructured)
	if !untyped {
		return
	}
	for _, path := range [][]string{{"spec"}, {"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}} {
		found, _, _ := unstructured.NestedFieldNoCopy(plain.Object, path...)
		if pod, _ := found.(map[string]any); pod["containers"] != nil && (len(path) > 1 || plain.GetKind() == "Pod") {
			selector, _ := pod["nodeSelector"].(map[string]any)
			if selector == nil {
				selector = map[string]any{}
			}
			selector[ClusterKey], pod["nodeSelector"] = cluster, selector
			tolerations, _ := pod["tolerations"].([]any)
			pod["tolerations"] = append(tolerations, map[string]any{"key": ClusterKey, "operator": string(corev1.TolerationOpExists)})
		}
	}
}

// ConfineLike confines what an owner makes to the cluster that the owner was confined to, if any.
func ConfineLike(owner metav1.Object, made []*unstructured.Unstructured) {
	if cluster := owner.GetAnnotations()[ClusterKey]; cluster != "" {
		for _, object := range made {
			Confine(object, cluster)
		}
	}
}
