// Package flows plays one matrix of flows, most of them broken on purpose, under go test and under Ginkgo.
package flows

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/matrix"
	"github.com/seatrial/seatrial/framework/suite"
)

type (
	config = corev1.ConfigMap
	filler = fill.Filler[config]
	state  = matrix.State[config]
)

var env = framework.NewEnv(envtest.Backend(), framework.WithControllers(choking), framework.WithCRDPaths(widgets()))

// widgets is the path of a CRD. The tests run in this folder and in that of package matrix.
func widgets() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "widgets.yaml")
}

func TestMain(m *testing.M) { os.Exit(env.Main(m)) }

// choking is a controller that fails on a ConfigMap with the key "poison".
func choking(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&config{}).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		var c config
		if err := mgr.GetClient().Get(ctx, req.NamespacedName, &c); err != nil || c.Data["poison"] == "" {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		return ctrl.Result{}, errors.New("choked")
	}))
}

func withWord(word string) filler { return fill.Set(func(c *config) { c.Data["words"] += word }) }
func withKey(key string) filler   { return fill.Set(func(c *config) { c.Data[key] = "set" }) }

// withImage reads a variable whose name depends on the config.
func withImage() filler {
	return fill.Func(func(c *config) error {
		if name := "SAMPLE_IMAGE_" + c.Data["version"]; c.Data["version"] != "" && os.Getenv(name) == "" {
			return &fill.MissingEnvError{Names: []string{name}}
		}
		return nil
	})
}

func withVersion(version string) filler {
	return fill.Set(func(c *config) { c.Data["version"] = version })
}

// final spares a wait that fails the time that it would give the object to change.
type final struct{ gomega.OmegaMatcher }

func (final) MatchMayChangeInTheFuture(any) bool { return false }

func has(key, value string) matrix.Step[config] {
	data := match.HaveData(key, value)
	return matrix.Expect(key+" is "+value, func(s state) { s.ConfigMap("sample").Should(data, final{data}) })
}

var unreachable = matrix.Expect("unreachable", func(state) { fmt.Println("an unreachable step was played") })

var flows = matrix.New("flows",
	matrix.OpenAxisFunc("first", func(word string) matrix.Choice[config] {
		return matrix.Value(word, withWord("1")).Then(matrix.Update("write "+word, withWord(word)))
	}, "a"),
	matrix.Axis("flow",
		matrix.Value("sound", withWord("2")).Then(
			matrix.UpdateFunc("repeat", func(c matrix.Case[config]) filler { return withWord(c.Value("first")) }),
			matrix.Expect("all is in order", func(s state) {
				word := s.Case.Value("first")
				s.ConfigMap("sample").Should(match.HaveData("words", "012."+word+"."+word+"."))
				gomega.NewWithT(s.T).Expect(s.Previous.Data["words"]).To(gomega.Equal("012." + word + "."))
			}),
		),
		matrix.Value[config]("deleted").Options(framework.WithObjects(&config{ObjectMeta: metav1.ObjectMeta{Name: "fixture"}})).Then(
			matrix.Delete("delete", func(s state) {
				s.ConfigMap("sample").ShouldBeAbsent()
				s.ConfigMap("fixture").ShouldExist()
			}),
		),
		matrix.Value[config]("lingers").Then(matrix.Delete("delete", func(s state) { s.T.Fatalf("a leftover") })),
		matrix.Value("wrong", withKey("idle")).Then(
			matrix.Update("harmless", withKey("other")),
			matrix.Update("harmful", withKey("spare"), withVersion("")),
			has("version", "2"),
			unreachable,
		),
		matrix.Value[config]("goes-on").Then(matrix.Expect("complain", func(s state) { s.T.Errorf("a complaint") }), unreachable),
		matrix.Value[config]("panics").Then(matrix.Expect("panic", func(state) { panic("a panic") }), unreachable),
		matrix.Value[config]("skips").Then(matrix.Expect("skip", func(s state) { s.T.Skipf("a reason") }), unreachable),
		matrix.Value("refused", fill.Func(func(*config) error { return errors.New("a refusal") })).Then(unreachable),
		matrix.Value[config]("poisoned").Then(matrix.Update("poison", withKey("poison"))),
		matrix.Value[config]("unplayed"),
		matrix.Value("lab", withVersion("1")).Requires("SAMPLE_NAMED").Then(
			matrix.Update("upgrade", withVersion("2"), fill.FromEnv("SAMPLE_LATER", withKey), fill.FromEnvOr("SAMPLE_OPTIONAL", "x", withKey)),
			has("later", "set"),
		),
	),
).
	ExtraValue(nil, matrix.Value[config]("longer").Then(matrix.Update("go on", withWord("z")), has("words", "012.a.a.z."))).
	Base(&config{ObjectMeta: metav1.ObjectMeta{Name: "sample"}, Data: map[string]string{"words": ""}}, withWord("0")).
	Last(func(matrix.Case[config]) filler { return fill.Chain(withWord("."), withImage()) })

func body(tb framework.TB, c matrix.Case[config]) {
	fmt.Println("the body of", c.Name(), "has begun")
	if c.Value("flow") != "unplayed" {
		matrix.Play(tb, env, c)
	} else if _, err := fill.Apply(&config{Data: map[string]string{}}, c.Filler()); err != nil {
		tb.Fatalf("%v", err)
	}
}

func TestPlain(t *testing.T) {
	flows.Run(t, func(t matrix.T, c matrix.Case[config]) {
		t.Parallel()
		body(t, c)
	})
}

var _ = suite.DescribeMatrix("a flow", flows, func(c matrix.Case[config]) { body(ginkgo.GinkgoTB(), c) })

func TestSpecs(t *testing.T) { ginkgo.RunSpecs(t, "flows") }
