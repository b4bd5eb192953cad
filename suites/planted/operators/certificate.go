package operators

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

// It makes both Secrets when the first is missing. After a crash between the two, the second is never
// made. https://github.com/percona/percona-xtradb-cluster-operator/pull/1043 mends such a pair.
const secondSecretNeverMade = "second-secret-never-made"

var certificateStyle = style{
	bugs: []string{secondSecretNeverMade},
	build: func(k kit, b *builder.Builder) reconciler {
		b.Owns(&corev1.Secret{}).Owns(&corev1.ConfigMap{})
		return once(issuer{k}.sync)
	},
}

// issuer keeps two self-signed certificates, one for clients and one for peers, and issues another when
// one is damaged. It publishes the first in a ConfigMap, and reports when that expires.
type issuer struct{ kit }

func (i issuer) sync(ctx context.Context, app *appv1.App) error {
	public := &corev1.Secret{ObjectMeta: named(app, "-tls")}
	leaf, err := i.keep(ctx, app, public)
	if err != nil {
		return err
	}
	if i.bug != secondSecretNeverMade || leaf.new {
		if _, err := i.keep(ctx, app, &corev1.Secret{ObjectMeta: named(app, "-peer-tls")}); err != nil {
			return err
		}
	}
	bundle := &corev1.ConfigMap{ObjectMeta: named(app, "-ca")}
	if err := i.own(ctx, app, bundle, func() { bundle.Data = map[string]string{"ca.crt": string(public.Data[corev1.TLSCertKey])} }); err != nil {
		return err
	}
	return i.report(ctx, app, func(app *appv1.App) { app.Status.Expires = &metav1.Time{Time: leaf.NotAfter} })
}

type kept struct {
	*x509.Certificate
	new bool
}

func (i issuer) keep(ctx context.Context, app *appv1.App, secret *corev1.Secret) (leaf kept, err error) {
	done, err := ctrl.CreateOrUpdate(ctx, i.Client, secret, func() error {
		pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
		if leaf.Certificate = pair.Leaf; err != nil {
			if leaf.Certificate, err = issue(secret, app.Name+"."+app.Namespace+".svc"); err != nil {
				return err
			}
		}
		return i.adopt(app, secret)
	})
	leaf.new = done == controllerutil.OperationResultCreated
	return leaf, err
}

func issue(secret *corev1.Secret, host string) (*x509.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	leaf, err := cert.NewSelfSignedCACert(cert.Config{CommonName: host}, key)
	if err != nil {
		return nil, err
	}
	keyPEM, keyErr := keyutil.MarshalPrivateKeyToPEM(key)
	certPEM, certErr := cert.EncodeCertificates(leaf)
	secret.Type, secret.Data = corev1.SecretTypeTLS, map[string][]byte{corev1.TLSCertKey: certPEM, corev1.TLSPrivateKeyKey: keyPEM}
	return leaf, errors.Join(keyErr, certErr)
}
