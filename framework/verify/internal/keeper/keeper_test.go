package keeper_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/process"
	"github.com/seatrial/seatrial/framework/verify"
	"github.com/seatrial/seatrial/framework/verify/internal/keeper"
)

var env = framework.NewEnv(envtest.Backend(), framework.WithManagerOptions(keeper.Options), process.Operator(process.Build("cmd"), process.Install("testdata")))

func TestMain(m *testing.M) { os.Exit(env.Main(m)) }

// runner chooses the keeper with some quirks.
type runner func(quirks string) framework.Option

func inProcess(quirks string) framework.Option {
	return framework.OnlyControllers(keeper.Setup(quirks))
}
func asProcess(quirks string) framework.Option { return process.WithEnv("QUIRKS", quirks) }

type (
	subject = framework.Subject[unstructured.Unstructured]
	filler  = fill.Filler[unstructured.Unstructured]
)

func spec(claims int64, note string) filler {
	return fill.Chain(fill.Field("spec.claims", claims), fill.Field("spec.note", note))
}

func play(t *testing.T, operator framework.Option, history ...filler) *subject {
	t.Helper()
	store := keeper.NewStore()
	store.SetName("store")
	s := framework.Apply(env.Trial(t, operator), store, history[0])
	for _, update := range history[1:] {
		s.Update(update)
	}
	return s
}

// trial is one verdict that a check must come to.
type trial struct {
	name, quirks string
	history      []filler
	// want matches the report, and is empty for a pass.
	want string
	// quick keeps it in the quick run, in the test process.
	quick bool
}

func judge(t *testing.T, check func(runner) framework.Check, trials ...trial) {
	t.Helper()
	for way, run := range map[string]runner{"in process": inProcess, "as a process": asProcess} {
		for _, c := range trials {
			t.Run(way+"/"+c.name, func(t *testing.T) {
				if testing.Short() && (!c.quick || way != "in process") {
					t.Skip("it is left to the full run")
				}
				t.Parallel()
				expect(t, play(t, run(c.quirks), c.history...).TryVerify(t.Context(), check(run)), c.want)
			})
		}
	}
}

func expect(t *testing.T, err error, want string) {
	t.Helper()
	if want == "" {
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		return
	}
	t.Log(err)
	NewWithT(t).Expect(err).To(MatchError(MatchRegexp("(?s)" + want)))
	NewWithT(t).Expect(verify.ResultOf(err).Findings).NotTo(BeEmpty())
}

var (
	once      = []filler{spec(1, "a")}
	reworded  = []filler{spec(1, "a"), spec(1, "b")}
	shrunk    = []filler{spec(2, "a"), spec(1, "b")}
	converted = []filler{fill.Chain(spec(2, "a"), fill.Field("spec.format", 1)), fill.Chain(spec(1, "b"), fill.Field("spec.format", 2))}
)

func TestRewindSafe(t *testing.T) {
	judge(t, func(runner) framework.Check { return verify.RewindSafe() },
		trial{name: "preconditions", history: shrunk},
		trial{name: "a live read before deletes by name", quirks: "by-name asks-first", history: shrunk},
		trial{name: "an update that cannot be rolled back", history: converted},
		trial{name: "a successor's claim", quirks: "by-name", history: once, quick: true,
			want: `deleted and made again.*PersistentVolumeClaim "store-0": the reconciler has deleted it for the earlier.*delete PersistentVolumeClaim.*rewindsafe:deletion:start`},
		trial{name: "a claim that is wanted again", quirks: "by-name", history: shrunk,
			want: `update 1 has been rolled back.*PersistentVolumeClaim "store-1": the reconciler has deleted it by an earlier spec`},
		trial{name: "an old spec for good", quirks: "trusts-status", history: reworded, want: `ConfigMap "store" data\[note\]: wanted "b", got "a"`},
	)
}

func TestMissedEventSafe(t *testing.T) {
	judge(t, func(runner) framework.Check { return verify.MissedEventSafe() },
		trial{name: "a finalizer", history: shrunk},
		trial{name: "owners alone", quirks: "no-finalizer", history: []filler{spec(0, "a"), spec(0, "b"), spec(0, "c")}},
		trial{name: "an update that cannot be undone", history: converted},
		trial{name: "no finalizer", quirks: "no-finalizer cleans-up-when-gone", history: once,
			want: `is down during the deletion.*PersistentVolumeClaim "store-0": wanted nothing`},
		trial{name: "memory by name", quirks: "no-finalizer remembers", history: []filler{spec(0, "a")},
			want: `cut off during the deletion and the creation of another.*ConfigMap "store": wanted it to exist`},
		trial{name: "the last spec alone", quirks: "cleans-up-by-spec", history: shrunk, quick: true,
			want: `down during update 1 and the deletion.*PersistentVolumeClaim "store-1": wanted nothing`},
	)
}

func TestUpgradeSafe(t *testing.T) {
	for _, c := range []struct {
		name, older, want string
		quick             bool
	}{
		{name: "a new label", older: "unlabelled"},
		{name: "a roll", older: "signs-pods", want: `upgrade after the creation.*StatefulSet "store" spec.template.metadata.annotations.*the pods restart`},
		{name: "an immutable field", older: "other-selector", want: `upgrade after the creation.*keeps failing.*StatefulSet.apps "store" is invalid`},
		{name: "an orphan", older: "other-note", want: `ConfigMap "store-note": wanted nothing`, quick: true},
		{name: "an old finalizer", older: "other-finalizer", want: `Store "store" metadata.finalizers`},
	} {
		judge(t, func(run runner) framework.Check { return verify.UpgradeSafe(run(c.older)) }, trial{name: c.name, history: reworded, want: c.want, quick: c.quick})
	}
}

func TestAnOlderReleaseHasItsOwnManifest(t *testing.T) {
	if testing.Short() {
		t.Skip("it is left to the full run")
	}
	t.Parallel()
	g := NewWithT(t)
	manifest, err := os.ReadFile("testdata/install.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	older := func(old, changed string) framework.Check {
		path := filepath.Join(t.TempDir(), "install.yaml")
		g.Expect(os.WriteFile(path, []byte(strings.Replace(string(manifest), old, changed, 1)), 0o600)).To(Succeed())
		return verify.UpgradeSafe(process.Older(process.Build("cmd"), process.Install(path)))
	}
	s := play(t, framework.Needs(), once...)
	expect(t, s.TryVerify(t.Context(), older("command:", "env: [{name: QUIRKS, value: other-note}], command:")), `ConfigMap "store-note": wanted nothing`)

	err = s.TryVerify(t.Context(), older("verbs: [list, watch, create, update]", "verbs: [list, watch]"))
	g.Expect(err).To(MatchError(MatchRegexp(`older operator does not come through the creation.*does not let it create statefulsets`)))
	g.Expect(verify.ResultOf(err).Findings).To(BeEmpty())
}

func TestAnOptionThatNamesNoOlderOperatorIsRefused(t *testing.T) {
	t.Parallel()
	s := play(t, inProcess(""), spec(0, "a"))
	for want, older := range map[string]framework.Option{
		"names no older operator":                  nil,
		"is a process, but the trial's own is not": asProcess(""),
		"process.Older has no option":              process.Older(),
		"the older operator does not come through": framework.OnlyControllers(),
	} {
		NewWithT(t).Expect(s.TryVerify(t.Context(), verify.UpgradeSafe(older))).To(MatchError(ContainSubstring(want)))
	}
}
