package framework_test

import (
	"context"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

// briefly is the limit of a wait that is meant to fail on a state that will not change.
const briefly = 500 * time.Millisecond

func fruit(name, colour string) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"fruit": name}},
		Data:       map[string]string{"colour": colour, "size": "small"},
	}
}

// orchard opens a trial with a red and a green fruit.
func orchard(t *testing.T) (trial *framework.Trial, fruits, none framework.Selection[*corev1.ConfigMap]) {
	t.Helper()
	trial = env.Trial(fatalPanics{t})
	framework.Apply(trial, fruit("cherry", "red"))
	framework.Apply(trial, fruit("lime", "green"))
	return trial, framework.List[*corev1.ConfigMap](trial, "fruit"), framework.List[*corev1.ConfigMap](trial, "vegetable")
}

func TestAnEmptySelectionPassesOnlyAWaitThatAsksForIt(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	_, fruits, none := orchard(t)
	for _, matcher := range []types.GomegaMatcher{
		BeEmpty(), HaveLen(0), ConsistOf(), Not(Not(BeEmpty())), Or(BeEmpty(), match.BeReady()), And(BeEmpty(), Not(HaveLen(1))),
	} {
		g.Expect(fatalOf(func() { g.Expect(none.Should(matcher)).To(BeEmpty()) })).To(BeEmpty(), "%#v", matcher)
	}
	none = none.Within(briefly)
	for name, wait := range map[string]func(){
		"ShouldExist":       func() { none.ShouldExist() },
		"HaveEach":          func() { none.Should(HaveEach(HaveField("Name", "x"))) },
		"ours":              func() { none.Should(match.HaveData("colour", "red")) },
		"Not":               func() { none.Should(Not(ContainElement(HaveField("Name", "x")))) },
		"Not HaveLen":       func() { none.Should(Not(HaveLen(2))) },
		"Or":                func() { none.Should(Or(HaveLen(1), Not(HaveLen(2)))) },
		"ShouldNot":         func() { none.ShouldNot(HaveLen(2)) },
		"ShouldNot BeEmpty": func() { none.ShouldNot(BeEmpty()) },
		"ShouldStay":        func() { none.ShouldStay(Not(HaveLen(2))) },
	} {
		g.Expect(fatalOf(wait)).To(HavePrefix("The list of ConfigMap objects vegetable is empty"), name)
	}
	g.Expect(fruits.ShouldExist()).To(HaveLen(2))
	g.Expect(fatalOf(func() { fruits.Within(briefly).Should(BeEmpty()) })).To(MatchRegexp("is not empty\n.*cherry, lime"))
}

func TestAClaimThatASelectionIsEmptyIsNegative(t *testing.T) {
	t.Parallel()
	trial := env.Trial(fatalPanics{t}, reconciling(func(ctx context.Context, _ client.Client, _ *corev1.ConfigMap) (ctrl.Result, error) {
		return ctrl.Result{}, failsForGood(ctx, nil)
	}))
	framework.Apply(trial, source())
	none := framework.List[*corev1.ConfigMap](trial, "vegetable")
	for _, matcher := range []types.GomegaMatcher{BeEmpty(), HaveLen(0), ConsistOf(), Or(BeEmpty(), HaveLen(3))} {
		NewWithT(t).Expect(fatalOf(func() { none.Should(matcher) })).To(MatchRegexp("proves nothing\n.*no luck"), "%#v", matcher)
	}
}

func TestShouldNotOnASelectionMeansThatNoMemberMatches(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	_, fruits, _ := orchard(t)
	red := match.HaveData("colour", "red")
	g.Expect(fruits.ShouldNot(match.HaveData("colour", "blue"))).To(HaveLen(2))
	g.Expect(fruits.Should(Not(red))).To(HaveLen(2), "not every member is red")
	lime, small := match.HaveLabel("fruit", "lime"), match.HaveData("size", "small")
	same := func(all []*corev1.ConfigMap) []*corev1.ConfigMap { return all }
	pointer := func(all []*corev1.ConfigMap) *[]*corev1.ConfigMap { return &all }
	fruits = fruits.Within(briefly)
	for i, matcher := range []types.GomegaMatcher{
		red, Or(red, HaveLen(5)), And(red, small), And(red, Not(lime)), ContainElement(red), ContainElements(red),
		WithTransform(same, red), WithTransform(pointer, HaveValue(red)),
	} {
		if message := fatalOf(func() { fruits.ShouldNot(matcher) }); !strings.Contains(message, `"cherry" not to`) || strings.Contains(message, `"lime" not to`) {
			t.Errorf("matcher %d: %q", i, message)
		}
	}
	for i, matcher := range []types.GomegaMatcher{And(red, lime), And(red, lime, HaveLen(2)), WithTransform(same, And(red, lime))} {
		if message := fatalOf(func() { fruits.Within(10 * time.Second).ShouldNot(matcher) }); message != "" {
			t.Errorf("no member is a red lime, but matcher %d: %s", i, message)
		}
	}
}

func TestAMisspeltFieldDoesNotPassForAMissingMember(t *testing.T) {
	t.Parallel()
	trial := env.Trial(fatalPanics{t})
	framework.Apply(trial, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "login", Finalizers: []string{"a.io/b"}},
		Data:       map[string][]byte{"key": []byte("\x00LEAK")},
	})
	secrets, typo := framework.List[*corev1.Secret](trial, "").Within(briefly), HaveField("Nme", "a")
	for i, matcher := range []types.GomegaMatcher{
		ContainElements(typo), ConsistOf([]types.GomegaMatcher{typo}), HaveExactElements(typo), And(HaveLen(1), ContainElements(typo)),
		ContainElement(HaveField("Finalizers", ContainElements(typo))),
	} {
		message := fatalOf(func() { secrets.ShouldNot(matcher) })
		if ok, _ := And(MatchRegexp("field named 'Nme'|not a struct"), Not(MatchRegexp("LEAK|76, 69"))).Match(message); !ok {
			t.Errorf("matcher %d: %q", i, message)
		}
	}
}

func TestAMemberIsNotComparedWithAValueOfAnotherType(t *testing.T) {
	t.Parallel()
	g, trial := NewWithT(t), env.Trial(fatalPanics{t})
	framework.Apply(trial, source())
	all, never := framework.List[*corev1.ConfigMap](trial, "").Within(briefly), HaveField("Generation", 0)
	first := func(list []*corev1.ConfigMap) int64 { return list[0].Generation }
	for i, matcher := range []types.GomegaMatcher{ContainElement(never), ContainElements(never), ConsistOf(never), HaveEach(never), WithTransform(first, Equal(0))} {
		g.Expect(fatalOf(func() { all.ShouldNot(matcher) })).To(ContainSubstring("can never equal"), "matcher %d", i)
	}
	g.Expect(fatalOf(func() { all.ShouldNot(ContainElement(HaveField("Generation", int64(7)))) })).To(BeEmpty())
}

func TestAStayingSelectionSeesAMemberComeAndGo(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	trial, fruits, none := orchard(t)
	visit := func(labels map[string]string) func() {
		return func() {
			visitor := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "visitor", Labels: labels}}
			g.Expect(trial.Client().Create(t.Context(), visitor)).To(Succeed())
			g.Expect(trial.Client().Delete(t.Context(), visitor)).To(Succeed())
		}
	}
	g.Expect(fruits.ShouldStayDuring(visit(nil), HaveLen(2))).To(HaveLen(2))
	g.Expect(fatalOf(func() { fruits.ShouldStayDuring(visit(map[string]string{"fruit": ""}), HaveLen(2)) })).
		To(MatchRegexp("a later version does not match\n.*length of 2, but it is 3: cherry, lime, visitor"))
	g.Expect(fatalOf(func() { none.ShouldStayDuring(visit(map[string]string{"vegetable": ""}), BeEmpty()) })).
		To(MatchRegexp("a later version is not empty\n.*visitor"))
	g.Expect(fatalOf(func() { fruits.ShouldStayDuring(nil) })).To(ContainSubstring("has no action"))
}

func TestPodsStayThroughARollout(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	db := framework.Run(fatalPanics{t}, env, statefulSet("db", 3), withOnePerNode())
	pods := db.StatefulSet("db").Pods()
	g.Expect(pods.ShouldStayDuring(func() { db.Update(withImage("db:2")) }, match.RunOnDistinctNodes(), onWorkers)).
		To(HaveEach(HaveField("Spec.Containers", ConsistOf(HaveField("Image", "db:2")))))
	g.Expect(fatalOf(func() { pods.ShouldStayDuring(func() { db.Update(withImage("db:3")) }, HaveLen(3)) })).
		To(ContainSubstring("Expected a length of 3, but it is 2: db-0, db-1"))
}

func TestTheOnlyPodMayBeMissingOnTheWay(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	db := framework.Run(fatalPanics{t}, env, statefulSet("db", 1))
	pods, distinct := db.StatefulSet("db").Pods(), match.RunOnDistinctNodes()
	atMostOne := WithTransform(func(pods []framework.Pod) int { return len(pods) }, BeNumerically("<=", 1))
	g.Expect(fatalOf(func() {
		pods.ShouldStayDuring(func() { db.Update(withImage("db:2")) }, distinct, atMostOne, And(distinct, atMostOne),
			HaveEach(HaveField("Name", "db-0")), Not(match.HaveLabel("a", "b")))
	})).To(BeEmpty())
	g.Expect(fatalOf(func() { pods.ShouldStayDuring(func() { db.Update(withImage("db:3")) }, And(distinct, HaveLen(1))) })).
		To(ContainSubstring("Expected a length of 1, but it is 0"))
	g.Expect(fatalOf(func() {
		pods.Midway().Within(briefly).ShouldStayDuring(func() { db.Update(withReplicas(0)) }, distinct)
	})).
		To(ContainSubstring("is empty"))
}

func TestAWrongLengthIsReportedWithCountsAndNames(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	trial, fruits, none := orchard(t)
	framework.Apply(trial, statefulSet("db", 1))
	fruits = fruits.Within(briefly)
	db := trial.StatefulSet("db").Within(briefly)
	for _, c := range []struct {
		wait func()
		want string
	}{
		{func() { fruits.Should(HaveLen(3)) }, "Expected a length of 3, but it is 2: cherry, lime"},
		{func() { fruits.Should(Not(HaveLen(2))) }, "Expected a length other than 2, but it is 2: cherry, lime"},
		{func() { fruits.ShouldNot(HaveLen(2)) }, "Expected a length other than 2, but it is 2: cherry, lime"},
		{func() { fruits.Should(And(HaveLen(2), HaveLen(1))) }, "Expected a length of 1, but it is 2: cherry, lime"},
		{func() { fruits.Should(Or(BeEmpty(), HaveLen(1))) }, "Expected a length of 0, but it is 2: cherry, lime"},
		{func() { none.Within(briefly).Should(HaveLen(3)) }, "Expected a length of 3, but it is 0\n"},
		{func() { db.Pods().Should(HaveLen(2)) }, "Expected a length of 2, but it is 1: db-0"},
		{func() { db.Should(HaveField("Spec.Template.Spec.Containers", HaveLen(2))) }, "Expected a length of 2, but it is 1: main"},
		{func() { db.ShouldNot(HaveField("Spec.Template.Spec.Volumes", BeEmpty())) }, "Expected a length of at least 1, but it is 0\n"},
		{func() { trial.ConfigMap("lime").Within(briefly).Should(HaveField("Data", HaveLen(1))) }, "Expected a length of 1, but it is 2: colour, size"},
	} {
		g.Expect(fatalOf(c.wait)).To(And(ContainSubstring(c.want), Not(ContainSubstring("len:"))))
	}
}
