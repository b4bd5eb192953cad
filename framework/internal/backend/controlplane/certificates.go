package controlplane

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net"
	"os"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// writeKeys makes the API server's certificate and the key that signs service account tokens.
// It returns the certificate of the authority that clients must trust, whose own key is thrown away.
func (cp *Instance) writeKeys() (authority []byte, err error) {
	authority, serving, key, err := servingCertificate()
	if err != nil {
		return nil, err
	}
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return nil, err
	}
	return authority, errors.Join(
		os.WriteFile(cp.dir.File(servingCertFile), serving, 0o600),
		keyutil.WriteKey(cp.dir.File(servingKeyFile), key),
		keyutil.WriteKey(cp.dir.File(signingKeyFile), signingKey))
}

// servingCertificate returns PEM. It stands in for cert.GenerateSelfSignedCertKey,
// which makes two RSA keys and so would delay every start by a tenth of a second or more.
func servingCertificate() (authorityPEM, certPEM, keyPEM []byte, err error) {
	authorityKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, nil, err
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, nil, err
	}
	authority, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "seatrial", NotBefore: time.Now().Add(-time.Hour)}, authorityKey)
	if err != nil {
		return nil, nil, nil, err
	}
	serving, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject:     pkix.Name{CommonName: "localhost"},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.ParseIP(loopback)},
		NotBefore:   authority.NotBefore,
		NotAfter:    authority.NotBefore.AddDate(1, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, authority, key.Public(), authorityKey)
	if err != nil {
		return nil, nil, nil, err
	}
	if authorityPEM, err = cert.EncodeCertificates(authority); err != nil {
		return nil, nil, nil, err
	}
	if certPEM, err = cert.EncodeCertificates(&x509.Certificate{Raw: serving}); err != nil {
		return nil, nil, nil, err
	}
	keyPEM, err = keyutil.MarshalPrivateKeyToPEM(key)
	return authorityPEM, certPEM, keyPEM, err
}
