// Package certs issues the certificates of servers that last no longer than a test run.
//
// It stands in for client-go's cert.GenerateSelfSignedCertKey, which makes two RSA keys and so takes a tenth of a second or more.
package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Serving is a server's certificate and key, and the certificate of the authority that its clients must trust, all as PEM.
type Serving struct{ Authority, Cert, Key []byte }

// Issue returns a certificate for host names and IP addresses, from a new authority whose own key is thrown away.
func Issue(hosts ...string) (s Serving, err error) {
	authorityKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return s, err
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return s, err
	}
	authority, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "seatrial", NotBefore: time.Now().Add(-time.Hour)}, authorityKey)
	if err != nil {
		return s, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: hosts[0]},
		NotBefore:   authority.NotBefore,
		NotAfter:    authority.NotBefore.AddDate(1, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, authority, key.Public(), authorityKey)
	if err != nil {
		return s, err
	}
	if s.Authority, err = cert.EncodeCertificates(authority); err != nil {
		return s, err
	}
	if s.Cert, err = cert.EncodeCertificates(&x509.Certificate{Raw: signed}); err != nil {
		return s, err
	}
	s.Key, err = keyutil.MarshalPrivateKeyToPEM(key)
	return s, err
}

// TLS returns the configuration of a server with the certificate.
func (s Serving) TLS() (*tls.Config, error) {
	pair, err := tls.X509KeyPair(s.Cert, s.Key)
	return &tls.Config{Certificates: []tls.Certificate{pair}}, err
}
