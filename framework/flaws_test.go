package framework_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/golden"
	"github.com/seatrial/seatrial/framework/match"
)

// views are the handles of a Shop's objects, with one limit.
type views struct {
	trial *framework.Trial
	limit time.Duration
}

func (v views) configMap(name string) framework.Handle[*corev1.ConfigMap] {
	return v.trial.ConfigMap(name).Within(v.limit)
}

func (v views) list(labels string) framework.Selection[*corev1.ConfigMap] {
	return framework.List[*corev1.ConfigMap](v.trial, labels).Within(v.limit)
}

func (v views) shop() framework.Handle[*unstructured.Unstructured] {
	return framework.GetUnstructured(v.trial, shopKind, "shop").Within(v.limit)
}

var (
	healthy   = match.HaveData("health", "good")
	unhealthy = match.HaveData("health", "bad")
	onWorkers = match.RunOn("worker-0", "worker-1", "worker-2")
)

// claims hold before the upgrade, and after a sound one. So a wait that passes early passes on a broken operator.
var claims = map[string]func(views){
	"Should":               func(v views) { v.configMap("settings").Should(healthy) },
	"Should, plain":        func(v views) { v.configMap("settings").Should(HaveField("Data", HaveKeyWithValue("health", "good"))) },
	"Should, golden":       func(v views) { v.configMap("settings").Should(And(golden.Match("testdata/settings.yaml"))) },
	"Should Not":           func(v views) { v.configMap("settings").Should(Not(unhealthy)) },
	"ShouldNot":            func(v views) { v.configMap("settings").ShouldNot(unhealthy) },
	"ShouldNot Not":        func(v views) { v.configMap("settings").ShouldNot(Not(healthy)) },
	"ShouldStay":           func(v views) { v.trial.ConfigMap("settings").ShouldStay(healthy) },
	"ShouldStay Not":       func(v views) { v.trial.ConfigMap("settings").ShouldStay(Not(unhealthy)) },
	"ShouldBeAbsent":       func(v views) { v.configMap("debris").ShouldBeAbsent() },
	"ShouldBeEmpty":        func(v views) { v.list("debris").ShouldBeEmpty() },
	"List Should":          func(v views) { v.list("of=shop").Should(HaveLen(1)) },
	"List Should Not":      func(v views) { v.list("of=shop").Should(Not(ContainElement(HaveField("Name", "debris")))) },
	"ShouldExist":          func(v views) { v.configMap("sign").ShouldExist() },
	"List ShouldExist":     func(v views) { v.list("sign").ShouldExist() },
	"List BeEmpty":         func(v views) { v.list("debris").Should(BeEmpty()) },
	"List HaveLen 0":       func(v views) { v.list("debris").Should(HaveLen(0)) },
	"List empty or":        func(v views) { v.list("debris").Should(Or(BeEmpty(), HaveLen(7))) },
	"List ShouldNot":       func(v views) { v.list("of=shop").ShouldNot(ContainElement(HaveField("Name", "debris"))) },
	"List ShouldNot, ours": func(v views) { v.list("of=shop").ShouldNot(unhealthy) },
	"List ShouldStay":      func(v views) { v.list("of=shop").Within(0).ShouldStay(HaveLen(1)) },
	"List stays empty":     func(v views) { v.list("debris").Within(0).ShouldStay(BeEmpty()) },
	"pods stay":            func(v views) { v.trial.StatefulSet("db").Pods().ShouldStay(onWorkers) },
	"pods ShouldNot": func(v views) {
		v.trial.StatefulSet("db").Within(v.limit).Pods().ShouldNot(match.HaveLabel("debris", "yes"))
	},
	"condition":           func(v views) { v.shop().Should(match.HaveCondition("Degraded", "False")) },
	"no condition":        func(v views) { v.shop().ShouldNot(match.HaveCondition("Degraded", "True")) },
	"StatefulSet ready":   func(v views) { v.trial.StatefulSet("db").Within(v.limit).Should(match.BeReady()) },
	"StatefulSet counted": func(v views) { v.trial.StatefulSet("db").Within(v.limit).Should(match.HaveReadyReplicas(3)) },
	"StatefulSet pods":    func(v views) { v.trial.StatefulSet("db").Within(v.limit).Pods().Should(onWorkers) },
	"one pod":             func(v views) { v.trial.Pod("db-2").Within(v.limit).Should(match.BeReady()) },
	"Deployment counted":  func(v views) { v.trial.Deployment("web").Within(v.limit).Should(match.HaveReadyReplicas(3)) },
	"Deployment, plain": func(v views) {
		v.trial.Deployment("web").Within(v.limit).Should(HaveField("Status.ReadyReplicas", int32(3)))
	},
	"Deployment available": func(v views) {
		v.trial.Deployment("web").Within(v.limit).Should(match.HaveCondition("Available", "True"))
	},
	"Deployment stays": func(v views) {
		v.trial.Deployment("web").ShouldStay(match.HaveReadyReplicas(BeNumerically(">=", 3)))
	},
	"Deployment pods": func(v views) { v.trial.Deployment("web").Within(v.limit).Pods().Should(onWorkers) },
}

// leaderless is how operators commonly wrap a controller.
type leaderless struct{ inner manager.Runnable }

func (l leaderless) Start(ctx context.Context) error { return l.inner.Start(ctx) }
func (leaderless) NeedLeaderElection() bool          { return false }

// wrappingManager wraps all that is added to it.
type wrappingManager struct {
	ctrl.Manager
	wrap func(manager.Runnable) manager.Runnable
}

func (m wrappingManager) Add(r manager.Runnable) error { return m.Manager.Add(m.wrap(r)) }

type flaw struct {
	timing timing
	wrap   func(manager.Runnable) manager.Runnable
	// cause is in the report of every wait on the broken operator.
	cause string
}

func (f flaw) operator(broken bool) framework.Option {
	return framework.OnlyControllers(func(mgr ctrl.Manager) error {
		if f.wrap != nil {
			mgr = wrappingManager{mgr, f.wrap}
		}
		return ctrl.NewControllerManagedBy(mgr).For(shop(), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
			Complete(&shopkeeper{Client: mgr.GetClient(), live: mgr.GetAPIReader(), timing: f.timing, broken: broken})
	})
}

const harmed = `secret "missing" not found`

var flaws = map[string]flaw{
	"at once":                {timing: atOnce, cause: harmed},
	"after a nanosecond":     {timing: afterPolls(1, time.Nanosecond), cause: harmed},
	"after a second":         {timing: afterPolls(1, time.Second), cause: harmed},
	"after three long polls": {timing: afterPolls(3, time.Hour), cause: harmed},
	"after stamped polls":    {timing: afterStampedPolls, cause: harmed},
	"by the clock":           {timing: byTheClock, cause: harmed},
	"after two errors":       {timing: afterTwoErrors, cause: harmed},
	"wrapped":                {timing: afterPolls(1, time.Hour), cause: harmed, wrap: func(r manager.Runnable) manager.Runnable { return leaderless{r} }},
	"always failing":         {timing: neverIfBroken(fails), cause: "no luck"},
	"failing for good":       {timing: neverIfBroken(failsForGood), cause: "no luck"},
	"refused":                {timing: neverIfBroken(changesAnImmutableField), cause: "is invalid"},
}

// flawsOfThisRun returns every flaw. Under -short it returns three: one that does its harm at once,
// one that does it behind requeues, and one that never gets that far.
func flawsOfThisRun() map[string]flaw {
	if !testing.Short() {
		return flaws
	}
	few := map[string]flaw{}
	for _, name := range []string{"at once", "after three long polls", "always failing"} {
		few[name] = flaws[name]
	}
	return few
}

// upgradeUnder upgrades a Shop under ShouldStayDuring, and makes each claim as soon as the update
// has returned. It returns the failure of each wait, or "" for one that has passed.
func upgradeUnder(t *testing.T, operator framework.Option, limit time.Duration) map[string]string {
	t.Helper()
	var mu sync.Mutex
	var waits sync.WaitGroup
	failures := map[string]string{}
	trial := env.Trial(fatalPanics{t}, operator)
	try := func(name string, wait func()) {
		failure := fatalOf(wait)
		mu.Lock()
		defer mu.Unlock()
		failures[name] = failure
	}
	s := framework.Apply(trial, shop())
	try("ShouldStayDuring", func() {
		trial.ConfigMap("settings").ShouldStayDuring(func() {
			s.Update(upgrade)
			for name, claim := range claims {
				waits.Go(func() { try(name, func() { claim(views{trial, limit}) }) })
			}
		}, healthy)
	})
	waits.Wait()
	NewWithT(t).Expect(failures).To(HaveLen(len(claims)+1), failures["ShouldStayDuring"])
	return failures
}

func TestEveryWaitIsRedOnABrokenOperator(t *testing.T) {
	t.Parallel()
	for name, flaw := range flawsOfThisRun() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for wait, failure := range upgradeUnder(t, flaw.operator(true), time.Second) {
				if failure == "" {
					t.Errorf("%s has passed", wait)
				} else if !strings.Contains(failure, flaw.cause) {
					t.Errorf("%s does not name the cause, %s:\n%s", wait, flaw.cause, failure)
				}
			}
		})
	}
}

func TestEveryWaitIsGreenOnItsSoundTwin(t *testing.T) {
	t.Parallel()
	for name, flaw := range flawsOfThisRun() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for wait, failure := range upgradeUnder(t, flaw.operator(false), 0) {
				if failure != "" {
					t.Errorf("%s: %s", wait, failure)
				}
			}
		})
	}
}

// fatalPanics lets a test go on after a call that would end it.
type fatalPanics struct{ *testing.T }

type fatal string

func (fatalPanics) Fatalf(format string, args ...any) { panic(fatal(fmt.Sprintf(format, args...))) }

// fatalOf returns the text with which a call on a trial of fatalPanics would have ended the test.
func fatalOf(call func()) (text string) {
	defer func() {
		if value := recover(); value != nil {
			text = string(value.(fatal))
		}
	}()
	call()
	return ""
}
