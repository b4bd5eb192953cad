package controller

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cachev1 "github.com/seatrial/seatrial/suites/operator/api/v1"
)

// Bugs lists what can be planted with [MemcachedReconciler.Bug].
func Bugs() []string { return slices.Sorted(maps.Keys(bugs)) }

func (r *MemcachedReconciler) plant() error {
	if bug, ok := bugs[r.Bug]; ok {
		bug(r)
	} else if r.Bug != "" {
		return fmt.Errorf("no bug %q; there are %s", r.Bug, strings.Join(Bugs(), ", "))
	}
	return nil
}

// Each bug replaces one part of the sound reconciler with something that passes a happy-path test.
var bugs = map[string]func(*MemcachedReconciler){
	"map-order": func(r *MemcachedReconciler) {
		r.plan.config = r.configWith(func(m *cachev1.Memcached, _ map[string]string) map[string]string {
			data := configData(m)
			data["options"] = strings.Join(slices.Collect(maps.Keys(m.Spec.Options)), ",")
			return data
		})
	},
	"removed-option-stays": func(r *MemcachedReconciler) {
		r.plan.config = r.configWith(func(m *cachev1.Memcached, live map[string]string) map[string]string {
			data := map[string]string{}
			maps.Copy(data, live)
			maps.Copy(data, configData(m))
			return data
		})
	},
	"nil-map": func(r *MemcachedReconciler) {
		r.plan.config = r.configWith(func(m *cachev1.Memcached, live map[string]string) map[string]string {
			for key, value := range configData(m) {
				live[key] = value
			}
			return live
		})
	},
	"status-timestamp": func(r *MemcachedReconciler) {
		r.plan.status = func(ctx context.Context, m *cachev1.Memcached) error {
			ready, err := r.readiness(ctx, m)
			if err != nil {
				return err
			}
			ready.LastTransitionTime = metav1.Now()
			m.Status.Conditions = []metav1.Condition{ready}
			return r.Status().Update(ctx, m)
		}
	},
	"hot-loop": func(r *MemcachedReconciler) {
		r.plan.servers = r.serversWith(func(set *appsv1.StatefulSet, m *cachev1.Memcached) {
			shapeServers(set, m)
			metav1.SetMetaDataAnnotation(&set.ObjectMeta, "cache.example.com/synced", strconv.FormatInt(time.Now().UnixNano(), 10))
		})
	},
	"image-set-once": func(r *MemcachedReconciler) {
		r.plan.servers = r.serversWith(func(set *appsv1.StatefulSet, m *cachev1.Memcached) {
			if m = m.DeepCopy(); !set.CreationTimestamp.IsZero() {
				m.Spec.Image = set.Spec.Template.Spec.Containers[0].Image
			}
			shapeServers(set, m)
		})
	},
	"missing-watch": func(r *MemcachedReconciler) { r.plan.owns = r.plan.owns[1:] },
	"budget-never-deleted": func(r *MemcachedReconciler) {
		r.plan.budget = func(ctx context.Context, m *cachev1.Memcached) error {
			if m.Spec.Size == 1 {
				return nil
			}
			return r.budget(ctx, m)
		}
	},
	"finalizer-cleans-nothing": func(r *MemcachedReconciler) {
		r.plan.cleanUp = func(context.Context, *cachev1.Memcached) error { return nil }
	},
	"finalizer-trips-on-not-found": func(r *MemcachedReconciler) {
		r.plan.cleanUp = func(ctx context.Context, m *cachev1.Memcached) error { return r.Delete(ctx, priorityClass(m)) }
	},
	"swallowed-error": func(r *MemcachedReconciler) {
		r.plan.cleanUp = func(ctx context.Context, m *cachev1.Memcached) error {
			if err := r.cleanUp(ctx, m); err != nil {
				ctrl.LoggerFrom(ctx).Error(err, "Cannot clean up")
			}
			return nil
		}
	},
	"verb-not-in-role": func(r *MemcachedReconciler) {
		r.plan.cleanUp = func(ctx context.Context, m *cachev1.Memcached) error {
			return r.DeleteAllOf(ctx, priorityClass(m), client.MatchingLabels{servesNamespace: m.Namespace, servesName: m.Name})
		}
	},
	// In https://github.com/rabbitmq/cluster-operator/issues/648, an operator that is shown a deletion
	// from the past removes what belongs to a newer resource of the same name.
	"finalizer-deletes-by-name": func(r *MemcachedReconciler) {
		r.plan.confirm = func(context.Context, *cachev1.Memcached) error { return nil }
	},
	"state-in-memory":        rememberWhatWasMade,
	"roll-on-change-only":    rollOnlyWhenConfigWasJustWritten,
	"generated-name-by-list": findBudgetInCache,
}

func (r *MemcachedReconciler) configWith(data func(m *cachev1.Memcached, live map[string]string) map[string]string) step {
	return func(ctx context.Context, m *cachev1.Memcached) error {
		config := &corev1.ConfigMap{ObjectMeta: named(m)}
		return r.own(ctx, m, config, func() { config.Data = data(m, config.Data) })
	}
}

func (r *MemcachedReconciler) serversWith(shape func(*appsv1.StatefulSet, *cachev1.Memcached)) step {
	return func(ctx context.Context, m *cachev1.Memcached) error {
		set := &appsv1.StatefulSet{ObjectMeta: named(m)}
		return r.own(ctx, m, set, func() { shape(set, m) })
	}
}

// rememberWhatWasMade cleans up only what this process has seen itself make.
func rememberWhatWasMade(r *MemcachedReconciler) {
	made := map[string]bool{}
	r.plan.priority = func(ctx context.Context, m *cachev1.Memcached) error {
		class := priorityClass(m)
		if apierrors.IsNotFound(r.Get(ctx, client.ObjectKeyFromObject(class), class)) {
			made[m.Name] = true
		}
		return r.priority(ctx, m)
	}
	r.plan.cleanUp = func(ctx context.Context, m *cachev1.Memcached) error {
		if !made[m.Name] {
			return nil
		}
		return r.cleanUp(ctx, m)
	}
}

// rollOnlyWhenConfigWasJustWritten acts on a change and not on the state, so an interruption loses the roll.
func rollOnlyWhenConfigWasJustWritten(r *MemcachedReconciler) {
	var owed bool
	r.plan.config = r.configWith(func(m *cachev1.Memcached, live map[string]string) map[string]string {
		owed = owed || !maps.Equal(live, configData(m))
		return configData(m)
	})
	servers := r.serversWith(func(set *appsv1.StatefulSet, m *cachev1.Memcached) {
		before := set.Spec.Template.Annotations
		if shapeServers(set, m); !owed && before != nil {
			set.Spec.Template.Annotations = before
		}
	})
	r.plan.servers = func(ctx context.Context, m *cachev1.Memcached) error {
		err := servers(ctx, m)
		owed = owed && err != nil
		return err
	}
}

// findBudgetInCache makes the budget under a generated name whenever the cache shows none.
func findBudgetInCache(r *MemcachedReconciler) {
	r.plan.budget = func(ctx context.Context, m *cachev1.Memcached) error {
		var list policyv1.PodDisruptionBudgetList
		if err := r.List(ctx, &list, client.InNamespace(m.Namespace)); err != nil {
			return err
		}
		switch {
		case len(list.Items) > 0 && m.Spec.Size == 1:
			return client.IgnoreNotFound(r.Delete(ctx, &list.Items[0]))
		case len(list.Items) > 0:
			return r.own(ctx, m, &list.Items[0], func() { list.Items[0].Spec = budgetSpec(m) })
		case m.Spec.Size == 1:
			return nil
		}
		budget := &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Namespace: m.Namespace, GenerateName: m.Name + "-"}, Spec: budgetSpec(m)}
		if err := ctrl.SetControllerReference(m, budget, r.Scheme()); err != nil {
			return err
		}
		return r.Create(ctx, budget)
	}
}
