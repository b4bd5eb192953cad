package disruption

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
)

// Workload is an object that stands for pods.
type Workload struct {
	Object
	// Size is the number of its pods. For a workload with an Autoscaler it is the smallest above zero.
	Size int
	// Autoscaler names the object that sets the size, if there is one.
	Autoscaler string
	// OrMore says that the number of pods is not known.
	OrMore bool
	// Finishes says that the pods run to completion. Hook says that they exist only while a release is installed or tested.
	Finishes, Hook bool

	sizing sizing
	labels labels.Set
}

// sizing says what the disruption controller learns when it asks for the size of a pod's owner.
type sizing int

const (
	scaled    sizing = iota // the owner's replicas
	unscaled                // an error, as the owner has no scale subresource
	ownerless               // nothing, and it leaves the pod out of the expected number
)

func (w *Workload) String() string {
	return fmt.Sprintf("%s %q", w.GetKind(), cmp.Or(w.GetName(), w.GetGenerateName()))
}

func namespaceOf(o Object) string { return cmp.Or(o.GetNamespace(), metav1.NamespaceDefault) }

// podlessGroups are common API groups outside Kubernetes whose objects make no pods.
var podlessGroups = []string{
	"caching.internal.knative.dev", "cert-manager.io", "cilium.io", "external-secrets.io", "keda.sh", "kustomize.config.k8s.io",
	"networking.istio.io", "route.openshift.io", "security.istio.io", "traefik.io", "anywhere.eks.amazonaws.com", "tinkerbell.org", "bmc.tinkerbell.org",
}

// mayMakePods reports whether an operator may make pods for an object, with labels that nobody else knows.
func mayMakePods(o Object) bool {
	switch group := o.GroupVersionKind().Group; {
	case group == "monitoring.coreos.com":
		return !strings.HasSuffix(o.GetKind(), "Monitor") && o.GetKind() != "PrometheusRule"
	case !strings.Contains(group, "."), strings.HasSuffix(group, ".k8s.io"):
		return o.GetKind() == "Gateway"
	default:
		return !slices.Contains(podlessGroups, group)
	}
}

// workloadsOf also returns the namespaces that may have other pods.
func workloadsOf(objects []Object) (workloads []*Workload, unknown map[string]bool) {
	unknown = map[string]bool{}
	for _, o := range objects {
		if w := workloadOf(o); w != nil {
			workloads = append(workloads, w)
		}
		unknown[namespaceOf(o)] = unknown[namespaceOf(o)] || mayMakePods(o)
	}
	// An export has a Deployment's ReplicaSets and Pods too, which are the same pods again.
	all := slices.Clone(workloads)
	workloads = slices.DeleteFunc(workloads, func(w *Workload) bool {
		owner := metav1.GetControllerOf(w)
		return owner != nil && slices.ContainsFunc(all, func(o *Workload) bool { return o.GetKind() == owner.Kind && o.GetName() == owner.Name })
	})
	for _, o := range objects {
		autoscale(o, workloads)
	}
	return workloads, unknown
}

func workloadOf(o Object) *Workload {
	w := &Workload{Object: o, Size: 1}
	_, helmHook := o.GetAnnotations()["helm.sh/hook"]
	pod := []string{"spec", "template"}
	switch kind := o.GroupVersionKind().GroupKind().String(); kind {
	case "Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps", "ReplicationController":
		w.count("spec", "replicas")
	case "DaemonSet.apps":
		w.sizing, w.OrMore = unscaled, true
	case "Job.batch":
		w.sizing, w.Finishes, w.Hook = unscaled, true, helmHook
		w.count("spec", "parallelism")
	case "CronJob.batch":
		w.sizing, w.Finishes, pod = unscaled, true, []string{"spec", "jobTemplate", "spec", "template"}
		w.count("spec", "jobTemplate", "spec", "parallelism")
	case "Pod":
		policy := text(o, "spec", "restartPolicy")
		w.sizing, w.Finishes, w.Hook, pod = ownerless, policy != "" && policy != "Always", helmHook, nil
	default: // such as a Rollout of Argo, whose template shows the labels of some unknown number of pods
		if _, has, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "template", "spec", "containers"); !has {
			return nil
		}
		w.OrMore = true
	}
	if w.sizing == ownerless && metav1.GetControllerOf(o) != nil { // one of some owner's pods
		w.sizing, w.OrMore = scaled, true
	}

	w.labels = labels.Set{}
	stated, _, _ := unstructured.NestedFieldNoCopy(o.Object, append(pod, "metadata", "labels")...)
	if byKey, ok := stated.(map[string]any); ok {
		for key, value := range byKey {
			w.labels[key] = fmt.Sprint(cmp.Or[any](value, ""))
		}
	}
	maps.Copy(w.labels, addedLabels(o))
	return w
}

// addedLabels are those that a controller gives all pods of an object. A hash gets a value that no selector names.
func addedLabels(o Object) labels.Set {
	switch o.GetKind() {
	case "Deployment":
		return labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: "?"}
	case "StatefulSet", "DaemonSet":
		return labels.Set{appsv1.ControllerRevisionHashLabelKey: "?"}
	case "Job":
		return labels.Set{"job-name": o.GetName(), batchv1.JobNameLabel: o.GetName()}
	case "CronJob":
		return labels.Set{"job-name": "?", batchv1.JobNameLabel: "?"}
	}
	return nil
}

// count reads the size from a field, which defaults to 1.
func (w *Workload) count(path ...string) {
	size, known := number(w.Object, 1, path...)
	w.Size, w.OrMore = size, !known
}

// autoscale gives the target of a HorizontalPodAutoscaler, or of KEDA's ScaledObject, its minimum.
func autoscale(o Object, workloads []*Workload) {
	kind, minimum, wakes := text(o, "spec", "scaleTargetRef", "kind"), "minReplicas", false
	switch o.GroupVersionKind().GroupKind().String() {
	case "HorizontalPodAutoscaler.autoscaling":
	case "ScaledObject.keda.sh":
		kind, minimum, wakes = cmp.Or(kind, "Deployment"), "minReplicaCount", true
	default:
		return
	}
	for _, w := range workloads {
		near := namespaceOf(w.Object) == namespaceOf(o) || w.GetNamespace() == "" || o.GetNamespace() == ""
		// Kubernetes' autoscaler leaves alone a workload that has been scaled to zero.
		if near && w.GetKind() == kind && w.GetName() == text(o, "spec", "scaleTargetRef", "name") && (w.Size > 0 || wakes) {
			size, known := number(o, 1, "spec", minimum)
			w.Size, w.OrMore, w.Autoscaler = max(1, size), w.OrMore || !known, fmt.Sprintf("%s %q", o.GetKind(), o.GetName())
		}
	}
}

// mostOrdinals bounds the pods of a StatefulSet that are matched one by one. The rest are taken to be like the last of those.
const mostOrdinals = 1000

// selectedBy returns how many pods all the selectors match, and whether they would match a pod if there were one.
func (w *Workload) selectedBy(selectors ...labels.Selector) (pods int, selected bool) {
	matches := func(set labels.Set) bool {
		return !slices.ContainsFunc(selectors, func(s labels.Selector) bool { return !s.Matches(set) })
	}
	if w.GetKind() != "StatefulSet" || !slices.ContainsFunc(selectors, tellsPodsApart) {
		if !matches(w.labels) {
			return 0, false
		}
		return w.Size, true
	}
	first, _ := number(w.Object, 0, "spec", "ordinals", "start")
	own := maps.Clone(w.labels)
	for i := range min(max(w.Size, 1), mostOrdinals) {
		ordinal := strconv.Itoa(first + i)
		own[appsv1.PodIndexLabel], own[appsv1.StatefulSetPodNameLabel] = ordinal, w.GetName()+"-"+ordinal
		if matches(own) {
			pods++
		}
	}
	if w.Size > mostOrdinals && matches(own) {
		pods += w.Size - mostOrdinals
	}
	return min(pods, w.Size), pods > 0
}

func tellsPodsApart(selector labels.Selector) bool {
	requirements, _ := selector.Requirements()
	return slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		return r.Key() == appsv1.PodIndexLabel || r.Key() == appsv1.StatefulSetPodNameLabel
	})
}

func text(o Object, path ...string) string {
	value, _, _ := unstructured.NestedString(o.Object, path...)
	return value
}

// number reads a count. It returns fallback for one that is absent or null, and also, with false, for anything else.
func number(o Object, fallback int, path ...string) (n int, known bool) {
	value, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
	if whole, ok := value.(float64); ok && whole == math.Trunc(whole) {
		value = int64(whole)
	}
	if whole, ok := value.(int64); ok && 0 <= whole && whole <= math.MaxInt32 {
		return int(whole), true
	}
	return fallback, value == nil
}
