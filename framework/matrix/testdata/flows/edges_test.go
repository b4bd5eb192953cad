package flows

import (
	"errors"
	"os"
	"testing"

	"github.com/onsi/ginkgo/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/matrix"
	"github.com/seatrial/seatrial/framework/suite"
)

var (
	plain   = &config{ObjectMeta: metav1.ObjectMeta{Name: "sample"}, Data: map[string]string{"words": ""}}
	refusal = fill.Func(func(*config) error { return errors.New("a refusal") })
	later   = matrix.Update("later", fill.FromEnv("SAMPLE_LATER", withKey))
)

func failAtFirst() matrix.Step[config] {
	failed := false
	return matrix.Expect("fail at first", func(s state) {
		if !failed {
			failed = true
			s.T.Fatalf("a first failure")
		}
	})
}

var edges = matrix.New("edges", matrix.Axis("edge",
	matrix.Value[config]("no-steps"),
	matrix.Value("no-steps-chokes", withKey("poison")),
	matrix.Value[config]("options-unplayed").Options(framework.ExpectReconcileErrors("choked")),
	matrix.Value("broken", refusal).Then(later),
	matrix.Value("broken-for-lack", refusal).Requires("SAMPLE_NAMED"),
	matrix.Value[config]("update-panics").Requires("SAMPLE_NAMED").Then(
		matrix.UpdateFunc("panic", func(matrix.Case[config]) filler { panic("SAMPLE_NAMED is not set") }),
		later,
	),
	matrix.Value[config]("subtest-skips").Then(matrix.Expect("skip", func(s state) { s.T.Skipf("a reason") })),
	matrix.Value[config]("twice").Then(failAtFirst()),
)).Base(plain)

type resource = unstructured.Unstructured

// resources are of a kind that has no controller.
var resources = matrix.New("resources", matrix.Axis("edge",
	matrix.Value[resource]("untended"),
	matrix.Value[resource]("no-controllers").Options(framework.OnlyControllers()).Then(
		matrix.Update("label", fill.Set(func(r *resource) { r.SetLabels(map[string]string{"a": "b"}) })),
	),
)).Base(&resource{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map[string]any{"name": "sample"}}})

var numbers = matrix.New("numbers", matrix.OpenAxis("number", func(number string) filler {
	if number == "panic" {
		panic("not a number")
	}
	return withKey(number)
}, "1"))

func TestEdges(t *testing.T) {
	edges.Run(t, func(t matrix.T, c matrix.Case[config]) {
		t.Parallel()
		play := func(t *testing.T) { matrix.Play(t, env, c) }
		switch c.Value("edge") {
		case "options-unplayed":
		case "twice":
			t.Run("first", play)
			fallthrough
		case "subtest-skips":
			t.Run("last", play)
		default:
			matrix.Play(t, env, c)
		}
	})
	resources.Run(t, func(t matrix.T, c matrix.Case[resource]) { matrix.Play(t, env, c) })
	numbers.Run(t, func(matrix.T, matrix.Case[config]) {})
}

var byHand = matrix.New("by-hand", matrix.Axis("edge",
	matrix.Value[config]("by-hand").Then(unreachable, matrix.Update("later", fill.FromEnv("SAMPLE_BY_HAND", withKey))),
)).Base(plain)

func TestByHand(t *testing.T) {
	all, err := byHand.Cases()
	if err != nil {
		t.Fatal(err)
	}
	matrix.Play(t, env, all[0])
}

var retries = matrix.New("retries", matrix.Axis("edge", matrix.Value[config]("retried").Then(failAtFirst()))).Base(plain)

var _ = os.Getenv("SAMPLE_RETRY") != "" &&
	suite.DescribeMatrix("a retry", retries, func(c matrix.Case[config]) { matrix.Play(ginkgo.GinkgoTB(), env, c) }, ginkgo.FlakeAttempts(2))
