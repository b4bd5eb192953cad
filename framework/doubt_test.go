package framework_test

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gstruct"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

func nothing(context.Context, ctrl.Request) (ctrl.Result, error) { return ctrl.Result{}, nil }

// failsOnBlue mirrors any other colour.
func failsOnBlue(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
	if src.Data["colour"] == "blue" {
		return ctrl.Result{}, reconcile.TerminalError(errNoLuck)
	}
	return mirror(ctx, c, src)
}

func TestAnExpectedErrorIsNoDoubt(t *testing.T) {
	t.Parallel()
	blue := func(trial *framework.Trial) {
		s := framework.Apply(trial, source())
		s.Update(withData("colour", "blue"))
		s.ConfigMap("mirror").Should(match.HaveData("colour", "red"))
		s.ConfigMap("mirror").ShouldStay(match.HaveData("colour", "red"))
		s.ConfigMap("other").ShouldBeAbsent()
	}
	blue(env.Trial(t, reconciling(failsOnBlue), framework.ExpectReconcileErrors("no luck")))

	g := NewWithT(t)
	g.Expect(failureOf(t, blue, reconciling(failsOnBlue), framework.ExpectReconcileErrors("no paint"))).To(HavePrefix(
		"ConfigMap \"mirror\" is as wanted, but that proves nothing\n  the reconciler keeps failing"))
	// These are in the report, but are seatrial's words.
	g.Expect(failureOf(t, blue, reconciling(failsOnBlue), framework.ExpectReconcileErrors("source", "reconciling"))).To(ContainSubstring("the reconciler keeps failing"))
	for text, want := range map[string]string{"no luck": `a reconcile error with "no luck" was expected, but there was none`, "": "an empty text"} {
		g.Expect(failureOf(t, func(trial *framework.Trial) { framework.Apply(trial, source()) },
			reconciling(mirror), framework.ExpectReconcileErrors(text))).To(ContainSubstring(want))
	}
}

func TestWhatAFailingReconcilerWroteCanBeWaitedFor(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, reconciling(func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		_, _ = mirror(ctx, c, src) // a failure is tried again
		return ctrl.Result{}, errNoLuck
	})), source())
	s.ConfigMap("mirror").Should(match.HaveData("colour", "red"))
	s.Update(withData("colour", "blue"))
	s.ConfigMap("mirror").Should(match.HaveData("colour", "blue"))
	s.ConfigMap("source").Should(match.HaveData("colour", "blue"))
}

func TestAWriteThroughTheClientIsAStep(t *testing.T) {
	t.Parallel()
	create := func(trial *framework.Trial) *framework.Trial {
		NewWithT(t).Expect(trial.Client().Create(t.Context(), source())).To(Succeed())
		return trial
	}
	for name, first := range map[string]func(*framework.Trial){
		"after a wait": func(trial *framework.Trial) { create(trial).ConfigMap("mirror").Should() },
		"after Settle": func(trial *framework.Trial) { create(trial).Settle() },
		"to a subject": func(trial *framework.Trial) { framework.Apply(trial, source()).Reconcile() },
	} {
		NewWithT(t).Expect(failureOf(t, func(trial *framework.Trial) {
			first(trial)
			live := read(t, trial, "source")
			live.Data["colour"] = "blue"
			NewWithT(t).Expect(trial.Client().Update(t.Context(), live)).To(Succeed())
			trial.ConfigMap("mirror").Should()
		}, reconciling(failsOnBlue))).To(ContainSubstring("the reconciler keeps failing"), name)
	}
}

func TestAnEmptyFieldProvesNothingWhileTheReconcilerFails(t *testing.T) {
	t.Parallel()
	s := framework.Apply(env.Trial(t, reconciling(failsOnBlue)), source(), withData("colour", "blue"))
	for name, matcher := range map[string]types.GomegaMatcher{
		"BeEmpty":        HaveField("Finalizers", BeEmpty()),
		"HaveLen":        HaveField("Annotations", HaveLen(0)),
		"a zero value":   HaveField("GenerateName", ""),
		"null":           match.HaveFields("metadata: {finalizers: null}"),
		"Not in gstruct": gstruct.PointTo(gstruct.MatchFields(gstruct.IgnoreExtras, gstruct.Fields{"Data": Not(HaveKey("shade"))})),
	} {
		_, err := s.ConfigMap("source").TryShould(t.Context(), matcher)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("the reconciler keeps failing")), name)
	}
	s.ConfigMap("source").Should(match.HaveData("colour", "blue"), HaveField("Finalizers", BeEmpty()))
}

func TestAnErrorThatGomegaTakesForANoDoesNotPass(t *testing.T) {
	t.Parallel()
	s := framework.Run(t, env, source())
	all, cannotTell := framework.List[*corev1.ConfigMap](s.Trial, "").Within(time.Second), match.HaveCondition("Degraded", "True")
	for _, matcher := range []types.GomegaMatcher{ContainElements(cannotTell), ConsistOf(cannotTell)} {
		NewWithT(t).Expect(all.TryShould(t.Context(), Not(matcher))).Error().To(MatchError(ContainSubstring("cannot have a condition")))
	}
	all.Should(Not(ContainElements(match.HaveData("colour", "blue"))))
}

func TestAReconcilerThatRecoversIsNoDoubt(t *testing.T) {
	t.Parallel()
	var tries atomic.Int32
	framework.Apply(env.Trial(t, reconciling(func(context.Context, client.Client, *corev1.ConfigMap) (ctrl.Result, error) {
		if tries.Add(1) <= 6 {
			return ctrl.Result{}, errNoLuck
		}
		return ctrl.Result{}, nil
	})), source()).ConfigMap("mirror").ShouldBeAbsent()
}

func TestASwallowedRefusalIsADoubt(t *testing.T) {
	t.Parallel()
	swallows := reconciling(func(_ context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		_ = c.Create(context.TODO(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: src.Namespace, Name: "mirror"}, Data: map[string]string{"no key": ""}})
		return ctrl.Result{}, nil
	})
	absent := func(trial *framework.Trial) { framework.Apply(trial, source()).ConfigMap("mirror").ShouldBeAbsent() }
	NewWithT(t).Expect(failureOf(t, absent, swallows)).To(MatchRegexp(`the API server refuses the reconciler's write .*data\[no key\]`))
	absent(env.Trial(t, swallows, framework.ExpectReconcileErrors("Invalid value")))
}

func TestAReconcilerThatRequeuesOnARefusalIsStuck(t *testing.T) {
	t.Parallel()
	conflicts := reconciling(func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		src.ResourceVersion = "1"
		if apierrors.IsConflict(c.Update(ctx, src)) {
			return ctrl.Result{RequeueAfter: time.Minute}, nil
		}
		return mirror(ctx, c, src)
	})
	NewWithT(t).Expect(failureOf(t, func(trial *framework.Trial) {
		framework.Apply(trial, source()).ConfigMap("mirror").ShouldBeAbsent()
	}, conflicts)).To(MatchRegexp(`the API server refuses the reconciler's write .*the object has been modified`))
}

func TestAReconcilerThatRequeuesOnAMissingObjectIsStuck(t *testing.T) {
	t.Parallel()
	updates := reconciling(func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		if apierrors.IsNotFound(c.Update(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: src.Namespace, Name: "never-made"}})) {
			return ctrl.Result{RequeueAfter: time.Minute}, nil
		}
		return mirror(ctx, c, src)
	})
	NewWithT(t).Expect(failureOf(t, func(trial *framework.Trial) {
		framework.Apply(trial, source()).ConfigMap("mirror").ShouldBeAbsent()
	}, updates)).To(MatchRegexp(`the API server refuses the reconciler's write .*"never-made" not found`))
}

func TestAProbeThatTheReconcilerDoesWithoutIsNoDoubt(t *testing.T) {
	t.Parallel()
	framework.Apply(env.Trial(t, reconciling(func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		optional := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: src.Namespace, Name: "optional"}}
		_ = c.Update(ctx, optional)
		optional.Name = "Not a name"
		_ = c.Create(ctx, optional, client.DryRunAll)
		_, err := mirror(ctx, c, src)
		return ctrl.Result{RequeueAfter: time.Hour}, err
	})), source()).ConfigMap("other").ShouldBeAbsent()
}

func TestAResourceThatNobodyReconciledProvesNothing(t *testing.T) {
	t.Parallel()
	never := predicate.NewPredicateFuncs(func(client.Object) bool { return false })
	for name, opts := range map[string][]framework.Option{
		"no controller":            nil,
		"none, on purpose":         {framework.OnlyControllers()},
		"one for a different kind": {reconciling(mirror)},
		"a predicate that is wrong": {framework.OnlyControllers(func(mgr ctrl.Manager) error {
			return ctrl.NewControllerManagedBy(mgr).For(shop(), builder.WithPredicates(never)).Complete(reconcile.Func(nothing))
		})},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			trial := env.Trial(fatalPanics{t}, opts...)
			framework.Apply(trial, source())
			framework.Apply(trial, shop())
			v := views{trial: trial}
			for _, wait := range []func(){
				v.configMap("debris").ShouldBeAbsent, v.list("debris").ShouldBeEmpty,
				func() { v.configMap("source").Should(Not(unhealthy)) }, func() { v.configMap("source").ShouldStay() },
			} {
				NewWithT(t).Expect(fatalOf(wait)).To(ContainSubstring(`no controller has reconciled Shop "shop"`))
			}
		})
	}
	t.Run("a fixture", func(t *testing.T) {
		t.Parallel()
		trial := env.Trial(fatalPanics{t}, framework.WithObjects(shop()))
		NewWithT(t).Expect(fatalOf(trial.ConfigMap("debris").ShouldBeAbsent)).To(ContainSubstring(`no controller has reconciled Shop "shop"`))
	})
	t.Run("the resource itself can be tested alone", func(t *testing.T) {
		t.Parallel()
		s := framework.Apply(env.Trial(t, framework.OnlyControllers()), shop())
		views{trial: s.Trial}.shop().ShouldStay()
		s.Delete()
		views{trial: s.Trial}.shop().ShouldBeAbsent()
	})
}

func TestAControllerThatCannotBeTrackedIsFlagged(t *testing.T) {
	t.Parallel()
	inClosure := func(derive bool) func(ctrl.Manager) error {
		return func(mgr ctrl.Manager) error {
			return controller(failsOnBlue)(wrappingManager{mgr, func(r manager.Runnable) manager.Runnable {
				return manager.RunnableFunc(func(ctx context.Context) error {
					if derive {
						var cancel context.CancelFunc
						ctx, cancel = context.WithCancel(ctx)
						defer cancel()
					}
					return r.Start(ctx)
				})
			}})
		}
	}
	for name, c := range map[string]struct {
		setup func(ctrl.Manager) error
		want  string
	}{
		"in a closure":              {inClosure(false), "so seatrial cannot tell when it has settled"},
		"with a context of its own": {inClosure(true), "so seatrial cannot tell when it has settled"},
		"with its own request type": {func(mgr ctrl.Manager) error {
			key := func(_ context.Context, obj client.Object) []client.ObjectKey {
				return []client.ObjectKey{{Namespace: obj.GetNamespace(), Name: "source"}}
			}
			return builder.TypedControllerManagedBy[client.ObjectKey](mgr).Named("custom").Watches(&corev1.ConfigMap{}, handler.TypedEnqueueRequestsFromMapFunc(key)).
				Complete(reconcile.TypedFunc[client.ObjectKey](func(ctx context.Context, key client.ObjectKey) (ctrl.Result, error) {
					var src corev1.ConfigMap
					if err := mgr.GetClient().Get(ctx, key, &src); err != nil {
						return ctrl.Result{}, err
					}
					return failsOnBlue(ctx, mgr.GetClient(), &src)
				}))
		}, "only if it takes reconcile.Request"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			s := framework.Apply(env.Trial(fatalPanics{t}, framework.OnlyControllers(c.setup)), source())
			s.ConfigMap("mirror").Should(match.HaveData("colour", "red"))
			g.Expect(fatalOf(s.ConfigMap("other").ShouldBeAbsent)).To(ContainSubstring(c.want))

			s.Update(withData("colour", "green"))
			s.ConfigMap("mirror").Should(match.HaveData("colour", "green"))
			s.Update(withData("colour", "blue"))
			_, err := s.ConfigMap("mirror").Within(time.Second).TryShould(t.Context())
			g.Expect(err).To(MatchError(And(ContainSubstring("has not been written since the last step"), ContainSubstring(c.want))))
		})
	}
}

func TestAnOrdinaryRunnableIsNotFlagged(t *testing.T) {
	t.Parallel()
	framework.Apply(env.Trial(t, reconciling(mirror), framework.OnlyControllers(func(mgr ctrl.Manager) error {
		return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			<-ctx.Done()
			return nil
		}))
	})), source()).ConfigMap("other").ShouldBeAbsent()
}

func TestEveryReportNamesAHangingReconcile(t *testing.T) {
	t.Parallel()
	hanging := make(chan struct{})
	s := framework.Apply(env.Trial(t, reconciling(func(ctx context.Context, _ client.Client, _ *corev1.ConfigMap) (ctrl.Result, error) {
		close(hanging)
		<-ctx.Done()
		return ctrl.Result{}, nil
	})), source())
	<-hanging
	for _, h := range []framework.Handle[*corev1.ConfigMap]{s.ConfigMap("source"), s.ConfigMap("mirror"), s.ConfigMap("mirror").Midway()} {
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		_, err := h.TryShould(ctx)
		cancel()
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("Reconciles that have not returned:\n  controller configmap is still reconciling \"source\"")))
	}
}

func TestAnImpossibleNameIsNotAbsent(t *testing.T) {
	t.Parallel()
	trial := env.Trial(fatalPanics{t})
	g := NewWithT(t)
	for _, name := range []string{"ns/name", "Mirror", "a b", "mirror ", "a_b", "mirror-*", ""} {
		g.Expect(fatalOf(trial.ConfigMap(name).ShouldBeAbsent)).To(MatchRegexp("no ConfigMap can have the name|is empty"), name)
		g.Expect(fatalOf(trial.Node(name).ShouldBeAbsent)).To(MatchRegexp("no Node can have the name|is empty"), name)
	}
	g.Expect(fatalOf(trial.Service("db.local").ShouldBeAbsent)).To(ContainSubstring("no Service can have the name"))
	g.Expect(fatalOf(framework.Get[*corev1.Node](trial, "worker-0").Within(100 * time.Millisecond).ShouldBeAbsent)).NotTo(BeEmpty())
	g.Expect(fatalOf(trial.Node("workr-0").ShouldBeAbsent)).To(ContainSubstring(`did you mean "worker-0"?`))
	trial.Node("worker-10").ShouldBeAbsent()
	trial.ConfigMap("db.local").ShouldBeAbsent()
	framework.Get[*rbacv1.Role](trial, "system:Reader").ShouldBeAbsent()
}

func TestAPodNameThatMatchesNothingFails(t *testing.T) {
	t.Parallel()
	for name, steer := range map[string]func(*framework.Trial, ...string){
		"FailPods": (*framework.Trial).FailPods, "HoldPods": (*framework.Trial).HoldPods, "ReleasePods": (*framework.Trial).ReleasePods,
	} {
		NewWithT(t).Expect(failureOf(t, func(trial *framework.Trial) {
			steer(framework.Apply(trial, statefulSet("db", 1)).Trial, "db-0", "db0")
		})).To(HavePrefix(`HoldPods, FailPods, SteerPods or ReleasePods names the pod "db0", but the trial has had no such pod; did you mean db-0?`), name)
	}
	ordered := statefulSet("db", 2)
	ordered.Spec.PodManagementPolicy = ""
	framework.Apply(env.Trial(t, framework.HoldPods("db-0", "db-1")), ordered)
}

func TestAnOperatorThatStampsEachPollSettles(t *testing.T) {
	t.Parallel()
	for name, outcome := range map[string]struct {
		period time.Duration
		err    error
	}{"soon": {period: time.Nanosecond}, "later": {period: time.Hour}, "after an error": {err: errNoLuck}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var polls atomic.Int32
			framework.Apply(env.Trial(t, framework.OnlyControllers(func(mgr ctrl.Manager) error {
				k := &shopkeeper{Client: mgr.GetClient(), shop: shop()}
				return ctrl.NewControllerManagedBy(mgr).For(shop(), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
					Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
						k.shop.SetNamespace(req.Namespace)
						err := k.setStatus(ctx, `{"polls":`+strconv.Itoa(int(polls.Add(1)))+`}`)
						return ctrl.Result{RequeueAfter: outcome.period}, errors.Join(err, outcome.err)
					}))
			})), shop()).Settle()
			NewWithT(t).Expect(polls.Load()).To(BeNumerically(">", 30))
		})
	}
}

func TestSettleRunsPendingRequeues(t *testing.T) {
	t.Parallel()
	for _, again := range []ctrl.Result{{RequeueAfter: 100 * time.Millisecond}, {Requeue: true}} {
		var first time.Time
		s := framework.Apply(env.Trial(t, reconciling(func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
			if first.IsZero() {
				first = time.Now()
			}
			if time.Since(first) < time.Second {
				return again, nil
			}
			return mirror(ctx, c, src)
		})), source())
		s.Settle()
		NewWithT(t).Expect(read(t, s.Trial, "mirror")).To(match.HaveData("colour", "red"))
	}
}

func TestAComparisonThatCannotFailDoesNotPass(t *testing.T) {
	t.Parallel()
	db := framework.Run(t, env, statefulSet("db", 1)).StatefulSet("db")
	db.ShouldNot(HaveField("Status.ReadyReplicas", int32(2)))
	_, err := db.Within(time.Second).TryShould(t.Context(), Not(HaveField("Status.ReadyReplicas", 1)))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("Status.ReadyReplicas: the value is a int32, so it can never equal a int")))
}

func TestAResourceThatIsOnlyReadIsTended(t *testing.T) {
	t.Parallel()
	trial := env.Trial(t, reconciling(func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		return ctrl.Result{}, c.Get(ctx, client.ObjectKey{Namespace: src.Namespace, Name: "shop"}, shop())
	}))
	framework.Apply(trial, shop())
	framework.Apply(trial, source()).ConfigMap("debris").ShouldBeAbsent()
}
