package engine_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/engine"
)

func TestAnUpdateMayChangeAListThatIsNewerThanTheGoTypes(t *testing.T) {
	t.Parallel()
	revision := func(colour string) engine.Revision[string] {
		return engine.Revision[string]{Config: colour, Plan: engine.Plan{Objects: []client.Object{&unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "a"},
			"data": map[string]any{"colour": colour}, "ofNextYear": []any{colour},
		}}}}}
	}
	g, ctx, trial := NewWithT(t), t.Context(), open(t, engine.Options{})
	s, err := engine.Apply(ctx, trial, revision("red"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(s.Update(ctx, revision("blue"))).To(Succeed())
	g.Expect(trial.Waits.Assert(ctx, hasColour("a", "blue"))).To(Succeed())
}
