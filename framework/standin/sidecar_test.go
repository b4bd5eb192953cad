package standin_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/standin"
)

// dawdle takes longer than a trial needs to settle.
func dawdle(ctx context.Context, pod standin.Pod) error {
	for range 60 {
		if _, err := pod.Get(ctx); err != nil {
			return err
		}
	}
	return nil
}

func TestASidecarLivesWithItsPod(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	var runs atomic.Int32
	stopped := make(chan bool, 2)
	trial := env.Trial(t, standin.Sidecar("app=db", func(ctx context.Context, pod standin.Pod) error {
		if err := dawdle(ctx, pod); err != nil {
			return err
		}
		name := fmt.Sprint(pod.Name(), "-run-", runs.Add(1))
		if err := pod.Client().Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}); err != nil {
			return err
		}
		<-ctx.Done()
		stopped <- true
		return ctx.Err()
	}))
	runDatabase(trial)
	g.Expect(trial.Client().Get(t.Context(), client.ObjectKey{Name: "db-0-run-1"}, &corev1.ConfigMap{})).To(Succeed())
	g.Expect(stopped).To(BeEmpty())
	trial.FailPods()
	<-stopped
	trial.ReleasePods()
	trial.Settle()
	g.Expect(trial.Client().Get(t.Context(), client.ObjectKey{Name: "db-0-run-2"}, &corev1.ConfigMap{})).To(Succeed())
}

func TestATrialWaitsForASidecarToFollowItsPod(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	follow := standin.Sidecar("app=db", func(ctx context.Context, pod standin.Pod) error {
		for {
			now, err := pod.Next(ctx)
			if err == nil && now.Annotations["wanted"] != now.Labels["role"] {
				err = errors.Join(dawdle(ctx, pod), pod.SetLabel(ctx, "role", now.Annotations["wanted"]))
			}
			if err != nil {
				return err
			}
		}
	})
	trial := env.Trial(t, sayName, follow, framework.WithObjects(service("leader", func(s *corev1.ServiceSpec) { s.Selector["role"] = "leader" })))
	framework.Apply(trial, database(2))
	promote := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":{"wanted":"leader"}}}`))
	g.Expect(trial.Client().Patch(t.Context(), podOf(t, trial, "db-1"), promote)).To(Succeed())
	trial.Settle()
	g.Expect(answer(trial, "leader")).To(Equal("db-1"))
}

func TestALookAtTheContextDoesNotEndTheWorkAfterNext(t *testing.T) {
	t.Parallel()
	trial := env.Trial(t, standin.Sidecar("app=db", func(ctx context.Context, pod standin.Pod) (err error) {
		for err == nil {
			if _, err = pod.Next(ctx); err != nil {
				break
			}
			select {
			case <-ctx.Done():
			default:
				err = errors.Join(dawdle(ctx, pod), dawdle(ctx, pod), pod.SetLabel(ctx, "role", "leader"))
			}
		}
		return err
	}))
	runDatabase(trial)
	NewWithT(t).Expect(podOf(t, trial, "db-0").Labels).To(HaveKeyWithValue("role", "leader"))
}

func TestASidecarStopsWhenItsPodNoLongerMatches(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	runs := make(chan context.Context, 2)
	trial := env.Trial(t, standin.Sidecar("app=db,!retired", func(ctx context.Context, _ standin.Pod) error {
		runs <- ctx
		<-ctx.Done()
		return ctx.Err()
	}))
	runDatabase(trial)
	retire := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"retired":"yes"}}}`))
	g.Expect(trial.Client().Patch(t.Context(), podOf(t, trial, "db-0"), retire)).To(Succeed())
	trial.Settle()
	g.Expect((<-runs).Err()).To(MatchError(context.Canceled))
}
