package watch_test

import (
	"io"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/seatrial/seatrial/framework/internal/backend/controlplane"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/watch"
	"github.com/seatrial/seatrial/internal/settings"
)

func TestAWatchThatHasMissedAVisitorHasNotCaughtUp(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	s, err := settings.Load()
	g.Expect(err).NotTo(HaveOccurred())
	bin, err := binaries.Find(ctx, s, binaries.Bare, io.Discard)
	g.Expect(err).NotTo(HaveOccurred())
	server, err := controlplane.Start(ctx, bin, nil)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(server.Stop()).To(Succeed()) })

	sources := []watch.Source{{
		Resource: dynamic.NewForConfigOrDie(server.Config()).Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace("default"),
		Options:  metav1.ListOptions{LabelSelector: "member"},
	}}
	now := func() watch.Moment {
		moment, err := watch.Now(ctx, sources)
		g.Expect(err).NotTo(HaveOccurred())
		return moment
	}
	visit := func(label string) {
		api := server.Client().CoreV1().ConfigMaps("default")
		visitor := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "visitor", Labels: map[string]string{label: ""}}}
		g.Expect(api.Create(ctx, visitor, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
		g.Expect(api.Delete(ctx, "visitor", metav1.DeleteOptions{})).To(Succeed())
	}

	start := now()
	visit("stranger")
	g.Expect(watch.Reached(ctx, sources, start, now())).To(BeTrue())

	var goal watch.Moment
	var verdicts []bool
	g.Expect(watch.Follow(ctx, sources, func(seen watch.Moment) (bool, error) {
		if verdicts == nil {
			visit("member")
			goal = now()
		}
		reached, err := watch.Reached(ctx, sources, seen, goal)
		verdicts = append(verdicts, reached)
		return reached, err
	})).To(Succeed())
	g.Expect(verdicts).To(Equal([]bool{false, false, true}), "before the visitor, with it, and after it")
}
