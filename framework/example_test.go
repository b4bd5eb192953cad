package framework_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/match"
)

// database stands for any object or config that tests start from.
var database = &appsv1.StatefulSet{
	ObjectMeta: metav1.ObjectMeta{Name: "db"},
	Spec: appsv1.StatefulSetSpec{
		Replicas: new(int32(3)),
		Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "db"}},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "db"}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "db:1"}}},
		},
	},
}

func withDatabaseImage(image string) fill.Filler[appsv1.StatefulSet] {
	return fill.Set(func(s *appsv1.StatefulSet) { s.Spec.Template.Spec.Containers[0].Image = image })
}

// Inside a test, a call that goes wrong fails the test with a report.
func ExampleRun() {
	env := framework.NewEnv(envtest.Backend()) // in a real suite, a package variable that all tests share

	_ = func(t *testing.T) { // the body of a Test function
		db := framework.Run(t, env, database, withDatabaseImage("db:2"))
		db.StatefulSet("db").Should(match.BeReady())

		// Two of the three replicas stay ready all through the upgrade.
		upgrade := func() { db.Update(withDatabaseImage("db:3")) }
		db.StatefulSet("db").ShouldStayDuring(upgrade, match.HaveReadyReplicas(gomega.BeNumerically(">=", 2)))
		db.StatefulSet("db").Pods().Should(match.HaveContainer("main", match.HaveImage("db:3")))
	}
}

// Outside a test, use the calls that take a context. They return their errors.
func ExampleEnv_Open() {
	ctx := context.Background()
	env := framework.NewEnv(envtest.Backend())
	defer func() { _ = env.Stop(ctx) }() // closes the trial too

	trial, err := env.Open(ctx, framework.WithNodes(framework.Node{Hostname: "only"}))
	if err != nil {
		log.Fatal(err)
	}
	db, err := framework.TryApply(ctx, trial, database, withDatabaseImage("db:2"))
	if err != nil {
		log.Fatal(err)
	}
	pods, err := db.StatefulSet("db").Pods().TryShould(ctx, match.BeReady())
	if err != nil {
		log.Fatal(err)
	}
	for _, pod := range pods {
		fmt.Println(pod.Name, "runs on", pod.Node.Hostname) // "db-0 runs on only", and so on
	}
}
