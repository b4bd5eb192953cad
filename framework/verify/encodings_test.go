package verify_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/verify"
)

// senders are the ways to create a Secret other than with the manager's client and a whole object.
var senders = map[string]func(context.Context, ctrl.Manager, *corev1.Secret) error{
	"protobuf": func(ctx context.Context, mgr ctrl.Manager, secret *corev1.Secret) error {
		config := rest.CopyConfig(mgr.GetConfig())
		config.ContentType, config.AcceptContentTypes = runtime.ContentTypeProtobuf, runtime.ContentTypeProtobuf
		_, err := kubernetes.NewForConfigOrDie(config).CoreV1().Secrets(secret.Namespace).Create(ctx, secret, metav1.CreateOptions{})
		return err
	},
	"a body that can be read once": func(ctx context.Context, mgr ctrl.Manager, secret *corev1.Secret) error {
		body := io.MultiReader(bytes.NewBufferString(`{"metadata":{"name":"` + secret.Name + `"}}`))
		return kubernetes.NewForConfigOrDie(mgr.GetConfig()).CoreV1().RESTClient().Verb(http.MethodPost).
			Namespace(secret.Namespace).Resource("secrets").Body(body).Do(ctx).Error()
	},
	"metadata": func(ctx context.Context, mgr ctrl.Manager, secret *corev1.Secret) error {
		partial := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: secret.ObjectMeta}
		return mgr.GetClient().Patch(ctx, partial, client.RawPatch(types.ApplyPatchType, []byte("apiVersion: v1\nkind: Secret\nmetadata: {name: "+secret.Name+"}")), client.FieldOwner("us"))
	},
}

func TestWritesAreSeenHoweverTheyAreSent(t *testing.T) {
	t.Parallel()
	for name, send := range senders {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			leaky := func(mgr ctrl.Manager) error {
				return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
					secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: "leak"}}
					return ctrl.Result{}, client.IgnoreAlreadyExists(send(ctx, mgr, secret))
				}))
			}
			// The trial fails unless the fault finds its write by name.
			trial := env.Trial(t, framework.OnlyControllers(leaky), framework.WithFaults(framework.Fault{Kind: "Secret", Name: "leak", Effect: framework.ServerError}))
			s := framework.Apply(trial, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "source"}})
			NewWithT(t).Expect(s.TryVerify(t.Context(), verify.LeavesNothing())).To(MatchError(MatchRegexp(`leak.*it has no owner`)))
		})
	}
}
