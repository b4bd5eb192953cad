package verify_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/verify"
)

var env = framework.NewEnv(envtest.Backend(), framework.WithPlanner(planStocked))

func TestMain(m *testing.M) { os.Exit(env.Main(m)) }

// copier keeps a ConfigMap's data in a Secret. Each field breaks it in one way.
type copier struct {
	unwatched, unowned, idle bool
	// content replaces the copying.
	content func(src *corev1.ConfigMap, data map[string][]byte) map[string][]byte
	// generated finds its Secret by label in the cache, and makes it under a generated name.
	generated bool
	// draws chooses that name itself.
	draws bool
	// marks notes on the source that the Secret is made, before it makes it.
	marks bool
	// before can fail a reconcile before it begins.
	before func(ctrl.Request) error
}

func (c copier) setup(mgr ctrl.Manager) error {
	b := ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{})
	if !c.unwatched {
		b = b.Owns(&corev1.Secret{})
	}
	return b.Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		if c.before != nil {
			if err := c.before(req); err != nil {
				return ctrl.Result{}, err
			}
		}
		var src corev1.ConfigMap
		if err := mgr.GetClient().Get(ctx, req.NamespacedName, &src); err != nil || c.idle {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		return ctrl.Result{}, c.reconcile(ctx, mgr.GetClient(), &src)
	}))
}

func (c copier) reconcile(ctx context.Context, kube client.Client, src *corev1.ConfigMap) error {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: src.Namespace, Name: src.Name}}
	shape := func() error {
		if c.content != nil {
			secret.Data = c.content(src, secret.Data)
		} else {
			secret.Data = bytesOf(src.Data)
		}
		if c.unowned {
			return nil
		}
		return ctrl.SetControllerReference(src, secret, kube.Scheme())
	}
	if c.generated {
		var list corev1.SecretList
		if err := kube.List(ctx, &list); err != nil || len(list.Items) > 0 {
			return err
		}
		secret.Name, secret.GenerateName = "", "copy-"
		if c.draws {
			secret.Name, secret.GenerateName = "copy-"+rand.String(10), ""
		}
		if err := shape(); err != nil {
			return err
		}
		return kube.Create(ctx, secret)
	}
	if c.marks {
		if src.Annotations["copied"] != "" {
			return nil
		}
		src.Annotations = map[string]string{"copied": "yes"}
		if err := kube.Update(ctx, src); err != nil {
			return err
		}
	}
	_, err := ctrl.CreateOrUpdate(ctx, kube, secret, shape)
	return err
}

func bytesOf(data map[string]string) map[string][]byte {
	out := map[string][]byte{}
	for key, value := range data {
		out[key] = []byte(value)
	}
	return out
}

func withData(data map[string]string) fill.Filler[corev1.ConfigMap] {
	return fill.Set(func(c *corev1.ConfigMap) { c.Data = data })
}

func (c copier) apply(t *testing.T, env *framework.Env) *framework.Subject[corev1.ConfigMap] {
	t.Helper()
	base := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "source"}}
	return framework.Apply(env.Trial(t, framework.OnlyControllers(c.setup)), base, withData(map[string]string{"a": "1", "b": "2"}))
}

func TestASoundReconcilerPassesAll(t *testing.T) {
	t.Parallel()
	s := copier{}.apply(t, env)
	s.Update(withData(map[string]string{"a": "3", "c": "4"}))
	s.Verify(verify.Idempotent(), verify.SelfHealing(), verify.PathIndependent(), verify.CrashSafe(), verify.StaleSafe(), verify.LeavesNothing())
}

func TestAnErrorDoesNotOutliveARestart(t *testing.T) {
	t.Parallel()
	var tried sync.Map
	stumbling := copier{before: func(req ctrl.Request) error {
		if _, again := tried.LoadOrStore(req, true); !again {
			return errors.New("not yet")
		}
		return nil
	}}
	stumbling.apply(t, env).Verify(verify.CrashSafe())
}

func TestClaimsAloneLeaveNothingToHeal(t *testing.T) {
	t.Parallel()
	claiming := func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			return ctrl.Result{}, client.IgnoreAlreadyExists(mgr.GetClient().Create(ctx, &corev1.PersistentVolumeClaim{
				ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: req.Name},
				Spec: corev1.PersistentVolumeClaimSpec{
					AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
					Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
				},
			}))
		}))
	}
	s := framework.Apply(env.Trial(t, framework.OnlyControllers(claiming)), named("source"))
	framework.Get[*corev1.PersistentVolumeClaim](s.Trial, "source").Should()
	NewWithT(t).Expect(s.TryVerify(t.Context(), verify.SelfHealing())).To(MatchError(ContainSubstring("nothing to check")))
}

func adding(key string, value func(*corev1.ConfigMap, []byte) string) copier {
	return copier{content: func(src *corev1.ConfigMap, old map[string][]byte) map[string][]byte {
		data := bytesOf(src.Data)
		data[key] = []byte(value(src, old[key]))
		return data
	}}
}

var (
	inMapOrder = adding("keys", func(src *corev1.ConfigMap, _ []byte) string {
		return strings.Join(slices.Collect(maps.Keys(src.Data)), ",")
	})
	stamping   = adding("at", func(*corev1.ConfigMap, []byte) string { return time.Now().Format(time.RFC3339) })
	generating = adding("password", func(_ *corev1.ConfigMap, old []byte) string {
		if old != nil {
			return string(old)
		}
		return rand.String(12)
	})
	merging = copier{content: func(src *corev1.ConfigMap, old map[string][]byte) map[string][]byte {
		data := bytesOf(src.Data)
		for key, value := range old {
			if data[key] == nil {
				data[key] = value
			}
		}
		return data
	}}
	creatingOnly = copier{content: func(src *corev1.ConfigMap, old map[string][]byte) map[string][]byte {
		if old != nil {
			return old
		}
		return bytesOf(src.Data)
	}}
)

func TestEachCheckFails(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reconciler copier
		check      framework.Check
		update     map[string]string
		want       string
	}{
		"an order from a map":         {inMapOrder, verify.Idempotent(), nil, `Secret "source" data\[keys\]: was \[redacted\]`},
		"a time stamp":                {stamping, verify.Idempotent(), nil, `Secret "source" data\[at\]`},
		"no writes":                   {copier{idle: true}, verify.Idempotent(), nil, `written nothing`},
		"a missing watch":             {copier{unwatched: true}, verify.SelfHealing(), nil, `(?s)after it was deleted.*does the controller watch Secret`},
		"drift":                       {creatingOnly, verify.SelfHealing(), nil, `(?s)after it was edited.*data\[a\].*verify.Ignoring`},
		"nothing made":                {copier{idle: true}, verify.SelfHealing(), nil, `created nothing`},
		"no owner":                    {copier{unowned: true}, verify.LeavesNothing(), nil, `Secret "source": it has no owner`},
		"a key that stays":            {merging, verify.PathIndependent(), map[string]string{"a": "1"}, `(?s)by update.*data\[b\]: wanted nothing`},
		"a key that stays going back": {merging, verify.PathIndependent(), map[string]string{"a": "1", "b": "2", "c": "3"}, `(?s)rolling back.*data\[c\]`},
		"no path":                     {copier{}, verify.PathIndependent(), nil, `has had no Update`},
		"marking before doing":        {copier{marks: true}, verify.CrashSafe(), nil, `(?s)reply is lost to write 1 of 2, update ConfigMap "source".*Secret "source": wanted it to exist`},
		"trusting the cache":          {copier{generated: true}, verify.StaleSafe(), nil, `(?s)cache lags behind write 1 of 1.*Secret "copy-": wanted nothing, got one more.*SEATRIAL_REPLAY=stale-cache:create:Secret:copy-:1 go test`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := c.reconciler.apply(t, env)
			if c.update != nil {
				s.Update(withData(c.update))
			}
			NewWithT(t).Expect(s.TryVerify(t.Context(), c.check)).To(MatchError(MatchRegexp(c.want)))
		})
	}
}

func TestFieldsThatRightlyDiffer(t *testing.T) {
	t.Parallel()
	password := verify.Ignoring("Secret/source", "data[password]")
	generating.apply(t, env).Verify(verify.SelfHealing(password), verify.CrashSafe(password))

	s := merging.apply(t, env)
	s.Update(withData(map[string]string{"a": "1", "b": "2", "c": "3"}))
	s.Verify(verify.PathIndependent(verify.WithoutRollback()))
}

func TestOneRunCanBeReplayed(t *testing.T) {
	g := NewWithT(t)
	err := copier{marks: true}.apply(t, env).TryVerify(t.Context(), verify.CrashSafe())
	g.Expect(verify.ResultOf(err).Findings).To(ConsistOf(HaveField("Replay", "lost-reply:update:ConfigMap:source:1")))

	replaying := envWith(t, "SEATRIAL_REPLAY", "restart:update:ConfigMap:source:1")
	g.Expect(copier{marks: true}.apply(t, replaying).TryVerify(t.Context(), verify.StaleSafe(), verify.CrashSafe())).
		To(MatchError(HavePrefix("CrashSafe: when the reconciler is restarted after write 1 of 2")))
	g.Expect(copier{}.apply(t, replaying).TryVerify(t.Context(), verify.CrashSafe())).To(MatchError(ContainSubstring("names no write")))
}
