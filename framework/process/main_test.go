package process_test

import (
	"context"
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/process"
)

var env = framework.NewEnv(envtest.Backend(),
	process.Operator(process.Build("internal/painter"), process.Install("testdata"), process.Quiet(300*time.Millisecond)))

func TestMain(m *testing.M) { os.Exit(env.Main(m)) }

var paint = &unstructured.Unstructured{Object: map[string]any{
	"apiVersion": "paints.example.com/v1", "kind": "Paint", "metadata": map[string]any{"name": "wall"}, "spec": map[string]any{},
}}

type subject = framework.Subject[unstructured.Unstructured]

func colour(name string) fill.Filler[unstructured.Unstructured] {
	return fill.Field("spec.colour", name)
}

func quirks(names string) framework.Option { return process.WithEnv("QUIRKS", names) }

func wall(s *subject) framework.Handle[*corev1.ConfigMap] { return s.ConfigMap("wall") }

// open is for a trial that is meant to fail. Its calls return their errors.
func open(t *testing.T, first string, opts ...framework.Option) *subject {
	t.Helper()
	g := NewWithT(t)
	trial, err := env.Open(t.Context(), opts...)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = trial.Close(context.WithoutCancel(t.Context())) }) // it repeats what the test has seen
	s, err := framework.TryApply(t.Context(), trial, paint, colour(first))
	g.Expect(err).NotTo(HaveOccurred())
	return s
}
