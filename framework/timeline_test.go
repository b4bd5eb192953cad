package framework_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// onlooker notes what its informer is told of the label "step", and what a consistent list says at that time.
type onlooker struct {
	example client.Object
	mu      sync.Mutex
	told    map[string][]string // by namespace
}

func (o *onlooker) setup(mgr ctrl.Manager) error {
	note := func(what string, obj any) {
		if lost, ok := obj.(toolscache.DeletedFinalStateUnknown); ok {
			what, obj = "lost", lost.Obj
		}
		seen := obj.(client.Object)
		var live corev1.ConfigMapList
		if seen.GetName() != "watched" || mgr.GetAPIReader().List(context.Background(), &live, client.InNamespace(seen.GetNamespace()), client.HasLabels{"step"}) != nil {
			return
		}
		text := fmt.Sprint(what, " ", seen.GetLabels()["step"])
		for _, item := range live.Items {
			text += " at " + item.Labels["step"]
		}
		o.mu.Lock()
		defer o.mu.Unlock()
		o.told[seen.GetNamespace()] = append(o.told[seen.GetNamespace()], text)
	}
	informer, err := mgr.GetCache().GetInformer(context.Background(), o.example)
	if err != nil {
		return err
	}
	if _, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) { note("added", obj) }, UpdateFunc: func(_, obj any) { note("changed", obj) }, DeleteFunc: func(obj any) { note("deleted", obj) },
	}); err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}, builder.OnlyMetadata).
		Complete(reconcile.Func(func(context.Context, ctrl.Request) (ctrl.Result, error) { return ctrl.Result{}, nil }))
}

func TestAViewDecidesWhatAnInformerIsTold(t *testing.T) {
	t.Parallel()
	at := func(m *traffic.Moment) traffic.View {
		return traffic.View{At: func(schema.GroupKind) *traffic.Moment { return m }}
	}
	step := func(name string) fill.Filler[corev1.ConfigMap] {
		return fill.Set(func(c *corev1.ConfigMap) { c.Labels = map[string]string{"step": name} })
	}
	for name, example := range map[string]client.Object{
		"whole objects": &corev1.ConfigMap{},
		"metadata":      &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, o := NewWithT(t), &onlooker{example: example, told: map[string][]string{}}
			s := framework.Apply(env.Trial(t, framework.OnlyControllers(o.setup)), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "watched"}}, step("a"))
			s.Update(step("b"))
			s.Update(step("c"))
			s.Verify(func(ctx context.Context, s checks.Subject) ([]checks.Finding, error) {
				return nil, s.Fork(ctx, traffic.Sabotage{}, func(f checks.Fork) error {
					mark := func() *traffic.Moment {
						m, err := f.Mark(ctx)
						g.Expect(err).NotTo(HaveOccurred())
						return m
					}
					g.Expect(f.Play(ctx, 0)).To(Succeed())
					first := mark()
					g.Expect(f.Show(ctx, at(first))).To(Succeed())
					g.Expect(f.Play(ctx, 1)).To(Succeed())
					g.Expect(f.Play(ctx, 2)).To(Succeed())
					g.Expect(f.Show(ctx, traffic.View{Relist: true})).To(Succeed())

					g.Expect(f.RestartOn(ctx, at(first))).To(Succeed())
					g.Expect(f.Show(ctx, traffic.View{})).To(Succeed())

					g.Expect(f.Show(ctx, at(mark()))).To(Succeed())
					g.Expect(f.Subject().Delete(ctx)).To(Succeed())
					g.Expect(f.Show(ctx, traffic.View{Relist: true})).To(Succeed())

					o.mu.Lock()
					defer o.mu.Unlock()
					g.Expect(o.told[f.Subject().Inputs().Revisions[0][0].GetNamespace()]).
						To(Equal([]string{"added a at a", "changed c at c", "added a at c", "changed c at c", "lost c"}))
					return nil
				})
			})
		})
	}
}
