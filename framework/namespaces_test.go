package framework_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/verify"
)

func namespaceNamed(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// secondNamespace creates one, with the objects in it.
func secondNamespace(t *testing.T, trial *framework.Trial, name string, objects ...client.Object) {
	t.Helper()
	NewWithT(t).Expect(trial.Client().Create(t.Context(), namespaceNamed(name))).To(Succeed())
	for _, obj := range objects {
		obj.SetNamespace(name)
		NewWithT(t).Expect(trial.Client().Create(t.Context(), obj)).To(Succeed())
	}
}

func TestANamespaceKeepsItsPodsOnItsTrialsNodesHoweverItIsWritten(t *testing.T) {
	t.Parallel()
	env.Trial(t).Nodes()
	created := func(ctx context.Context, trial *framework.Trial, name string) error {
		namespace := namespaceNamed(name)
		namespace.Annotations = map[string]string{"note": "theirs"}
		return trial.Client().Create(ctx, namespace)
	}
	for how, write := range map[string]func(context.Context, *framework.Trial, string) error{
		"by a client of the test's own": func(ctx context.Context, trial *framework.Trial, name string) error {
			_, err := kubernetes.NewForConfigOrDie(trial.RESTConfig()).CoreV1().Namespaces().Create(ctx, namespaceNamed(name), metav1.CreateOptions{})
			return err
		},
		"applied twice": func(ctx context.Context, trial *framework.Trial, name string) error {
			apply := func() error { return trial.Client().Apply(ctx, corev1ac.Namespace(name), client.FieldOwner("test")) }
			return errors.Join(apply(), apply())
		},
		"overwritten": func(ctx context.Context, trial *framework.Trial, name string) error {
			return errors.Join(created(ctx, trial, name), trial.Client().Update(ctx, namespaceNamed(name)))
		},
		"with a JSON patch": func(ctx context.Context, trial *framework.Trial, name string) error {
			anew := client.RawPatch(types.JSONPatchType, []byte(`[{"op":"add","path":"/metadata/annotations","value":{"a":"b"}},{"op":"remove","path":"/metadata/labels"}]`))
			return errors.Join(created(ctx, trial, name), trial.Client().Patch(ctx, namespaceNamed(name), anew))
		},
		"patched bare": func(ctx context.Context, trial *framework.Trial, name string) error {
			bare := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":null,"annotations":null}}`))
			return errors.Join(created(ctx, trial, name), trial.Client().Patch(ctx, namespaceNamed(name), bare))
		},
	} {
		t.Run(how, func(t *testing.T) {
			g, trial := NewWithT(t), env.Trial(t)
			name := trial.Namespace() + "-b"
			g.Expect(write(t.Context(), trial, name)).To(Succeed())
			g.Expect(framework.Get[*corev1.Namespace](trial, name).Should().Annotations).NotTo(HaveKey("note"))
			set := statefulSet("db", 1)
			set.Namespace = name
			g.Expect(trial.Client().Create(t.Context(), set)).To(Succeed())
			g.Expect(trial.Pod("db-0").In(name).Should()).To(And(match.BeReady(), HaveField("Spec.NodeSelector", HaveKeyWithValue("seatrial.test/trial", trial.Namespace()))))
		})
	}
}

func TestASecondNamespaceGetsVolumesOrdersAndDrains(t *testing.T) {
	t.Parallel()
	g, trial := NewWithT(t), env.Trial(t, framework.HoldPods("deployment/web"))
	name := trial.Namespace() + "-b"
	g.Expect(trial.Client().Create(t.Context(), &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Provisioner: "example.test/disks"})).To(Succeed())
	secondNamespace(t, trial, name, deploymentOf("web", 1), &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: corev1.PersistentVolumeClaimSpec{
		StorageClassName: &name, AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
	}})
	framework.Get[*corev1.PersistentVolumeClaim](trial, "data").In(name).Should(HaveField("Status.Phase", corev1.ClaimBound))
	pods := trial.Deployment("web").In(name).Pods()
	pods.ShouldNot(match.BeReady())
	trial.ReleasePods()
	first := pods.Should(match.BeReady())[0].Node.Hostname
	trial.DrainNode(first)
	g.Expect(pods.Should()).To(And(match.BeReady(), Not(match.RunOn(first))))
}

func TestTheNextTrialCanTakeANamespacesName(t *testing.T) {
	t.Parallel()
	g, name := NewWithT(t), "trial" // with which the name of every trial's Nodes begins
	bystander := env.Trial(t)
	bystander.Nodes()
	for range 2 {
		trial, err := env.Open(t.Context())
		g.Expect(err).NotTo(HaveOccurred())
		stuck := source()
		stuck.Finalizers = []string{"example.test/held"}
		secondNamespace(t, trial, name, stuck)

		passing, err := env.Open(t.Context()) // whose teardown looks once more for what earlier trials have left
		g.Expect(err).NotTo(HaveOccurred())
		passing.Nodes()
		g.Expect(passing.Close(t.Context())).To(Succeed())
		trial.ConfigMap("source").In(name).ShouldExist()
		g.Expect(trial.Close(t.Context())).To(Succeed())
	}
	g.Expect(bystander.Client().Get(t.Context(), client.ObjectKey{Name: name}, namespaceNamed(""))).To(Satisfy(apierrors.IsNotFound))
	bystander.Node("worker-0").ShouldExist()
}

func TestAWaitSaysWhenItLooksInTheWrongNamespace(t *testing.T) {
	t.Parallel()
	for want, wait := range map[string]func(*framework.Trial){
		`there has been no namespace "trial-\w+-tenatn"; did you mean trial-\w+-tenant\?`: func(trial *framework.Trial) {
			trial.ConfigMap("source").In(trial.Namespace() + "-tenatn").Within(time.Second).ShouldBeAbsent()
		},
		`the namespace trial-\w+-tenant is being deleted`: func(trial *framework.Trial) {
			trial.Settle()
			NewWithT(t).Expect(trial.Client().Delete(t.Context(), namespaceNamed(trial.Namespace()+"-tenant"))).To(Succeed())
			trial.ConfigMap("source").In(trial.Namespace() + "-tenant").Within(time.Second).ShouldExist()
		},
		`there is one in namespace trial-\w+-tenant; name that with In`: func(trial *framework.Trial) { trial.ConfigMap("source").Within(time.Second).ShouldExist() },
		`trial-\w+-tenant/db-0: Held`: func(trial *framework.Trial) {
			trial.StatefulSet("db").In(trial.Namespace() + "-tenant").Within(time.Second).Should(match.BeReady())
		},
	} {
		NewWithT(t).Expect(failureOf(t, func(trial *framework.Trial) {
			secondNamespace(t, trial, trial.Namespace()+"-tenant", source(), statefulSet("db", 1))
			wait(trial)
		}, framework.HoldPods())).To(MatchRegexp(want))
	}
}

func TestTheChecksCoverANamespaceThatTheReconcilerCreates(t *testing.T) {
	t.Parallel()
	for _, watches := range []bool{true, false} {
		setup := func(mgr ctrl.Manager) error {
			toSource := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, obj client.Object) []ctrl.Request {
				if !watches {
					return nil
				}
				return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: strings.TrimSuffix(obj.GetNamespace(), "-b"), Name: "source"}}}
			})
			return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Watches(&corev1.Secret{}, toSource).
				Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
					secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace + "-b", Name: "copy"}}
					err := client.IgnoreAlreadyExists(mgr.GetClient().Create(ctx, namespaceNamed(secret.Namespace)))
					if err == nil {
						_, err = ctrl.CreateOrUpdate(ctx, mgr.GetClient(), secret, func() error { secret.Labels = map[string]string{"of": "source"}; return nil })
					}
					return ctrl.Result{}, err
				}))
		}
		err := framework.Apply(env.Trial(t, framework.OnlyControllers(setup)), source()).TryVerify(t.Context(), verify.SelfHealing())
		if watches {
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
		} else {
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(`Secret "copy" did not come back`)))
		}
	}
}

func TestAClientThatOutlastsItsTrialCreatesNamespacesOfNobodys(t *testing.T) {
	t.Parallel()
	g, trial := NewWithT(t), env.Trial(t)
	namespaces := kubernetes.NewForConfigOrDie(trial.RESTConfig()).CoreV1().Namespaces()
	g.Expect(trial.Close(t.Context())).To(Succeed())
	made, err := namespaces.Create(t.Context(), namespaceNamed(trial.Namespace()+"-late"), metav1.CreateOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(made.Annotations).To(BeEmpty())
	g.Expect(namespaces.Delete(t.Context(), made.Name, metav1.DeleteOptions{})).To(Succeed())
}
