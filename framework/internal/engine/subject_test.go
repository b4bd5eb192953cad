package engine_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

func TestAnUpdateCreatesPatchesAndDeletes(t *testing.T) {
	t.Parallel()
	g, ctx, trial := NewWithT(t), t.Context(), open(t, engine.Options{})
	s, err := engine.Apply(ctx, trial, paint("red", "kept", "dropped"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(s.Update(ctx, paint("blue", "kept", "added"))).To(Succeed())

	var live corev1.ConfigMapList
	g.Expect(trial.Objects.Client().List(ctx, &live)).To(Succeed())
	colours := map[string]string{}
	for _, item := range live.Items {
		colours[item.Name] = item.Data["colour"]
	}
	g.Expect(colours).To(Equal(map[string]string{"kept": "blue", "added": "blue", "kube-root-ca.crt": ""}))
	g.Expect(s.Current().Config).To(Equal("blue"))
}

func TestARefusedUpdateIsNoPartOfTheHistory(t *testing.T) {
	t.Parallel()
	g, ctx, trial := NewWithT(t), t.Context(), open(t, engine.Options{})
	s, err := engine.Apply(ctx, trial, paint("red", "a"))
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(s.Update(ctx, paint("blue", "a", "b", "Not A Name"))).To(MatchError(ContainSubstring("Not A Name")))
	g.Expect(s.Current().Config).To(Equal("red"))
	g.Expect(s.ForChecks().Inputs().Revisions).To(HaveLen(1))

	// The next update starts from what the refused one has left.
	g.Expect(s.Update(ctx, paint("red", "a"))).To(Succeed())
	g.Expect(trial.Waits.Assert(ctx, hasColour("a", "red"))).To(Succeed())
	g.Expect(s.Objects()).To(HaveLen(1))
}

func TestAForkHasTheOtherSubjectsAndPlaysAnyRevision(t *testing.T) {
	t.Parallel()
	g, ctx, trial := NewWithT(t), t.Context(), open(t, engine.Options{})
	_, err := engine.Apply(ctx, trial, paint("grey", "other"))
	g.Expect(err).NotTo(HaveOccurred())
	s, err := engine.Apply(ctx, trial, paint("red", "a"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(s.Update(ctx, paint("blue", "a"))).To(Succeed())

	played := false
	g.Expect(s.ForChecks().Fork(ctx, traffic.Sabotage{}, func(f checks.Fork) error {
		played = true
		g.Expect(f.Subject()).To(BeNil())
		g.Expect(f.Play(ctx, 1)).To(Succeed())
		in := f.Subject().Inputs()
		g.Expect(in.Others).To(ConsistOf(HaveField("GetName()", "other")))
		g.Expect(in.Current).To(ConsistOf(HaveField("Object", HaveKeyWithValue("data", HaveKeyWithValue("colour", "blue")))))
		g.Expect(in.Current[0].GetNamespace()).NotTo(Equal(trial.Namespace))
		return nil
	})).To(Succeed())
	g.Expect(played).To(BeTrue())
}

func TestNodesFollowTheSubjectsThatWantThem(t *testing.T) {
	t.Parallel()
	g, ctx, trial := NewWithT(t), t.Context(), open(t, engine.Options{})
	on := func(name string, hostnames ...string) engine.Revision[string] {
		r := paint("red", name)
		for _, hostname := range hostnames {
			r.Nodes = append(r.Nodes, backend.Node{Hostname: hostname})
		}
		return r
	}
	first, err := engine.Apply(ctx, trial, on("first", "own", "shared"))
	g.Expect(err).NotTo(HaveOccurred())
	_, err = engine.Apply(ctx, trial, on("second", "shared"))
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(first.Update(ctx, on("first", "new"))).To(Succeed())
	g.Expect(trial.Nodes.All()).To(HaveExactElements(HaveField("Hostname", "new"), HaveField("Hostname", "shared")))
}
