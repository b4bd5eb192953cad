package controlplane

import (
	"errors"
	"os"

	"k8s.io/client-go/util/keyutil"

	"github.com/seatrial/seatrial/framework/internal/backend/certs"
)

// writeKeys makes the API server's certificate and the key that signs service account tokens.
// It returns the certificate of the authority that clients must trust, whose own key is thrown away.
func (cp *Instance) writeKeys() (authority []byte, err error) {
	serving, err := certs.Issue("localhost", loopback)
	if err != nil {
		return nil, err
	}
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return nil, err
	}
	return serving.Authority, errors.Join(
		os.WriteFile(cp.dir.File(servingCertFile), serving.Cert, 0o600),
		keyutil.WriteKey(cp.dir.File(servingKeyFile), serving.Key),
		keyutil.WriteKey(cp.dir.File(signingKeyFile), signingKey))
}
