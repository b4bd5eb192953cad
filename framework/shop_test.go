package framework_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/fillers/fill"
)

// A Shop is the custom resource of an operator that can be sound or broken, sooner or later.
var shopKind = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Shop"}

func shopCRD() *apiextensionsv1.CustomResourceDefinition {
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: "shops.example.com"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: shopKind.Group, Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Plural: "shops", Kind: shopKind.Kind},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: shopKind.Version, Served: true, Storage: true,
				Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
				Schema:       &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}},
			}},
		},
	}
}

func shop() *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(shopKind)
	obj.SetName("shop")
	return obj
}

var upgrade = fill.Set(func(obj *unstructured.Unstructured) { obj.Object["spec"] = map[string]any{"release": "2"} })

// timing decides when the operator carries out the upgrade, by calling act.
type timing func(context.Context, *shopkeeper) (ctrl.Result, error)

// shopkeeper reconciles a Shop. Its first generation is always done right, and at once.
type shopkeeper struct {
	client.Client
	live   client.Reader
	timing timing
	broken bool

	shop  *unstructured.Unstructured
	tries int // at the upgrade
	since time.Time
	acted bool
}

func (k *shopkeeper) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	k.shop = shop()
	if err := k.live.Get(ctx, req.NamespacedName, k.shop); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if k.shop.GetGeneration() == 1 {
		return ctrl.Result{}, k.write(ctx, "1", false)
	}
	if k.tries++; k.tries == 1 {
		k.since = time.Now()
	}
	if k.acted {
		return ctrl.Result{}, nil
	}
	return k.timing(ctx, k)
}

// act upgrades. A broken upgrade harms all that the tests look at.
func (k *shopkeeper) act(ctx context.Context) (ctrl.Result, error) {
	err := k.write(ctx, "2", k.broken)
	k.acted = err == nil
	return ctrl.Result{}, err
}

func (k *shopkeeper) write(ctx context.Context, release string, harm bool) error {
	db := statefulSet("db", 3)
	db.Spec.Template.Spec.Containers[0].Image = "db:" + release
	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings", Labels: map[string]string{"of": "shop"}}, Data: map[string]string{"health": "good"}}
	objects, degraded := []client.Object{settings, db}, "False"
	sign := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: k.shop.GetNamespace(), Name: "sign", Labels: map[string]string{"sign": "open"}}}
	if !harm {
		objects = append(objects, sign)
	} else {
		if err := k.Delete(ctx, sign); client.IgnoreNotFound(err) != nil {
			return err
		}
		db.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "missing"}}}}
		settings.Data["health"], degraded = "bad", "True"
		objects = append(objects, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "debris", Labels: map[string]string{"of": "shop", "debris": "yes"}}})
	}
	for _, obj := range append(objects, deployment("web", db)) {
		if err := k.put(ctx, obj); err != nil {
			return err
		}
	}
	return k.setStatus(ctx, fmt.Sprintf(`{"conditions":[{"type":"Degraded","status":%q,"observedGeneration":%d}]}`, degraded, k.shop.GetGeneration()))
}

func (k *shopkeeper) put(ctx context.Context, obj client.Object) error {
	obj.SetNamespace(k.shop.GetNamespace())
	if err := ctrl.SetControllerReference(k.shop, obj, k.Scheme()); err != nil {
		return err
	}
	if err := k.Patch(ctx, obj, client.Merge); client.IgnoreNotFound(err) != nil || err == nil {
		return err
	}
	return k.Create(ctx, obj)
}

func (k *shopkeeper) setStatus(ctx context.Context, status string) error {
	return k.Status().Patch(ctx, k.shop, client.RawPatch(types.MergePatchType, []byte(`{"status":`+status+`}`)))
}

// deployment has the pods of a StatefulSet under another name.
func deployment(name string, like *appsv1.StatefulSet) *appsv1.Deployment {
	set := statefulSet(name, *like.Spec.Replicas)
	set.Spec.Template.Spec = like.Spec.Template.Spec
	return &appsv1.Deployment{ObjectMeta: set.ObjectMeta, Spec: appsv1.DeploymentSpec{Replicas: set.Spec.Replicas, Selector: set.Spec.Selector, Template: set.Spec.Template}}
}

func atOnce(ctx context.Context, k *shopkeeper) (ctrl.Result, error) { return k.act(ctx) }

func afterPolls(polls int, period time.Duration) timing {
	return func(ctx context.Context, k *shopkeeper) (ctrl.Result, error) {
		if k.tries <= polls {
			return ctrl.Result{RequeueAfter: period}, nil
		}
		return k.act(ctx)
	}
}

func afterStampedPolls(ctx context.Context, k *shopkeeper) (ctrl.Result, error) {
	if k.tries <= 10 {
		return ctrl.Result{RequeueAfter: time.Hour}, k.setStatus(ctx, fmt.Sprintf(`{"polls":%d}`, k.tries))
	}
	return k.act(ctx)
}

func byTheClock(ctx context.Context, k *shopkeeper) (ctrl.Result, error) {
	for _, phase := range []time.Duration{500 * time.Millisecond, time.Second} {
		if left := time.Until(k.since.Add(phase)); left > 0 {
			return ctrl.Result{RequeueAfter: left}, nil
		}
	}
	return k.act(ctx)
}

var errNoLuck = errors.New("no luck")

func afterTwoErrors(ctx context.Context, k *shopkeeper) (ctrl.Result, error) {
	if k.tries <= 2 {
		return ctrl.Result{}, errNoLuck
	}
	return k.act(ctx)
}

// neverIfBroken is an upgrade that the broken operator does not get to, because instead stops it.
func neverIfBroken(instead func(context.Context, *shopkeeper) error) timing {
	return func(ctx context.Context, k *shopkeeper) (ctrl.Result, error) {
		if k.broken {
			return ctrl.Result{}, instead(ctx, k)
		}
		return k.act(ctx)
	}
}

func fails(context.Context, *shopkeeper) error        { return errNoLuck }
func failsForGood(context.Context, *shopkeeper) error { return reconcile.TerminalError(errNoLuck) }

func changesAnImmutableField(ctx context.Context, k *shopkeeper) error {
	db := statefulSet("db", 3)
	db.Spec.ServiceName = "other"
	return k.put(ctx, db)
}
