// Package merge lays a partial StatefulSet over a complete one, as an operator does with the
// override in its custom resource.
//
// A field of the override is set if it is a non-nil pointer, map or list, a non-empty string, a
// non-zero number or true. A set field replaces the base's, unless it has a rule of its own:
// labels merge by key, containers and volumes by name, and so on. docs/reference/workloads.md lists them.
package merge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The classes of error, for [errors.Is].
var (
	// ErrDuplicate means that a keyed list of the override has one key twice.
	ErrDuplicate = errors.New("duplicate")
	// ErrSelector means that the result's selector does not match its own pod labels.
	ErrSelector = errors.New("selector")
)

// StatefulSet returns base with override laid over it. Nil counts as empty. Status and the metadata
// that the API server writes come from base. The result shares no memory with either argument,
// and merging the same override into it again changes nothing.
func StatefulSet(base, override *appsv1.StatefulSet) (*appsv1.StatefulSet, error) {
	var m merger
	out := m.statefulSet(orZero(base.DeepCopy()), orZero(override.DeepCopy()))
	err := errors.Join(m.errs...)
	if err == nil {
		err = checkSelector(out.Spec.Selector, out.Spec.Template.Labels)
	}
	switch {
	case err == nil:
		return &out, nil
	case out.Name == "":
		return nil, fmt.Errorf("StatefulSet: %w", err)
	default:
		return nil, fmt.Errorf("StatefulSet %s: %w", out.Name, err)
	}
}

// merger collects the faults of an override. Its methods, like every function of this package below
// StatefulSet, work on private copies: they may change their arguments and return parts of them.
// Each starts from fields, so that a field without a rule is carried over, and then applies the rules.
type merger struct{ errs []error }

func (m *merger) statefulSet(base, over appsv1.StatefulSet) appsv1.StatefulSet {
	out := fields(base, over)
	out.ObjectMeta = metadata(base.ObjectMeta, over.ObjectMeta)
	out.Status = base.Status

	spec, b, o := &out.Spec, base.Spec, over.Spec
	spec.Selector = optional(b.Selector, o.Selector, selector)
	spec.PersistentVolumeClaimRetentionPolicy = optional(b.PersistentVolumeClaimRetentionPolicy, o.PersistentVolumeClaimRetentionPolicy, fields)
	if spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		spec.UpdateStrategy.RollingUpdate = nil
	}
	spec.VolumeClaimTemplates = keyed(m, "spec.volumeClaimTemplates", b.VolumeClaimTemplates, o.VolumeClaimTemplates,
		func(c corev1.PersistentVolumeClaim) string { return c.Name }, claim)
	slices.SortStableFunc(spec.VolumeClaimTemplates, func(a, b corev1.PersistentVolumeClaim) int { return cmp.Compare(a.Name, b.Name) })
	spec.Template.ObjectMeta = metadata(b.Template.ObjectMeta, o.Template.ObjectMeta)
	spec.Template.Spec = m.pod("spec.template.spec", b.Template.Spec, o.Template.Spec)
	return out
}

func metadata(base, over metav1.ObjectMeta) metav1.ObjectMeta {
	over.UID, over.ResourceVersion, over.Generation, over.ManagedFields = "", "", 0, nil
	over.CreationTimestamp, over.DeletionTimestamp, over.DeletionGracePeriodSeconds = metav1.Time{}, nil, nil
	over.SetSelfLink("")
	out := fields(base, over)
	out.Labels = perKey(base.Labels, over.Labels)
	out.Annotations = perKey(base.Annotations, over.Annotations)
	return out
}

func claim(base, over corev1.PersistentVolumeClaim) corev1.PersistentVolumeClaim {
	out := fields(base, over)
	out.ObjectMeta = metadata(base.ObjectMeta, over.ObjectMeta)
	out.Status = base.Status
	out.Spec.AccessModes = union(base.Spec.AccessModes, over.Spec.AccessModes)
	// The API server accepts ReadWriteOncePod only on its own.
	if slices.Contains(out.Spec.AccessModes, corev1.ReadWriteOncePod) {
		out.Spec.AccessModes = unlessEmpty(base.Spec.AccessModes, over.Spec.AccessModes)
	}
	return out
}
