package controlplane

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
)

const (
	adminKubeconfig = "admin.kubeconfig"
	guestKubeconfig = "kubeconfig"
	// usedFile is the audit log, which records only the guest. Its time is when the plane was last in use.
	usedFile = "used"
	brisk    = 10 * time.Millisecond
)

// badLuck matches the failures that say nothing of the next attempt. Anything may take the API server's port
// between its choice and its use, and on a starved machine the server's start-up hooks overrun their fixed limits.
var badLuck = regexp.MustCompile(`bind: address already in use|PostStartHook ".*" failed`)

// Start runs a control plane with the CRDs in place. The context bounds the call, not the plane's life.
func Start(ctx context.Context, bin binaries.Set, crds []*apiextensionsv1.CustomResourceDefinition) (*Plane, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("not ready after %s", startTimeout))
	defer cancel()
	for attempt := 1; ; attempt++ {
		p, err := start(ctx, bin, crds)
		if err == nil {
			return p, nil
		}
		if ctx.Err() != nil || attempt == 3 || !badLuck.MatchString(err.Error()) {
			return nil, fmt.Errorf("start the control plane from %s: %w", bin.Dir, err)
		}
	}
}

func start(ctx context.Context, bin binaries.Set, crds []*apiextensionsv1.CustomResourceDefinition) (*Plane, error) {
	lines, err := newLifelines()
	if err != nil {
		return nil, err
	}
	if err := lackOfSpace(lines.dir, bytesToStart); err != nil {
		lines.release()
		<-lines.warden.Done
		return nil, err
	}
	p := &Plane{dir: lines.dir, lines: lines, info: info{
		Token: rand.Text(), Binaries: bin.Dir, Programs: []string{binaries.Etcd, binaries.APIServer},
	}}
	if bin.Bare() == "" {
		p.info.Programs = append(p.info.Programs, binaries.ControllerManager, binaries.Scheduler)
	}
	for _, name := range p.info.Programs {
		err = errors.Join(err, lines.add(name, bin.Path(name)))
	}
	p.watch()
	if err == nil {
		err = p.boot(ctx, bin, crds)
	}
	if err != nil {
		return nil, errors.Join(err, p.Stop())
	}
	return p, nil
}

// boot overlaps what it can. The API server serves well over a second before it calls itself healthy,
// and only the controller manager insists on that.
func (p *Plane) boot(ctx context.Context, bin binaries.Set, crds []*apiextensionsv1.CustomResourceDefinition) (err error) {
	ctx, cancel := p.Bound(ctx)
	defer cancel()
	guestToken := rand.Text()
	if err := p.writeFiles(guestToken); err != nil {
		return err
	}
	if err := p.lines.run(binaries.Etcd, nil, etcdFlags...); err != nil {
		return err
	}

	server, prepared := p.apiServer()
	healthy := make(chan struct{})
	var serverErr error
	go func() {
		defer close(healthy)
		if serverErr = server.Start(); serverErr != nil {
			p.die(p.Explain(serverErr))
		}
	}()
	defer func() {
		if err != nil {
			err = p.Explain(err)
			p.lines.cut() // envtest's Start takes no context; it returns when its process ends
		}
		<-healthy
	}()
	select {
	case at := <-prepared:
		p.info.Host, p.info.CA = at.Host, at.CAData
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := errors.Join(p.connect(), p.writeKubeconfig(adminKubeconfig, p.info.Token), p.writeKubeconfig(guestKubeconfig, guestToken)); err != nil {
		return err
	}

	if err := p.awaitServing(ctx); err != nil {
		return err
	}
	if err := bin.CheckVersion(p.info.Version); err != nil {
		return err
	}
	if !p.Bare() {
		if err := p.lines.run(binaries.Scheduler, nil, schedulerFlags...); err != nil {
			return err
		}
	}
	if _, err := p.installCRDs(ctx, crds); err != nil {
		return err
	}
	select {
	case <-healthy:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if serverErr != nil || p.Bare() {
		return serverErr
	}
	// The garbage collector looks for new kinds only every 30 s, so it starts after the CRDs.
	if err := p.lines.run(binaries.ControllerManager, nil, controllerManagerFlags...); err != nil {
		return err
	}
	return p.awaitControllers(ctx)
}

func (p *Plane) apiServer() (*envtest.APIServer, <-chan *rest.Config) {
	server := &envtest.APIServer{
		Path:         p.lines.wrapper(binaries.APIServer),
		CertDir:      p.dir,
		EtcdURL:      &url.URL{Scheme: "unix", Host: etcdSocket},
		StartTimeout: startTimeout,
		Out:          p.lines.warden.Pipe,
	}
	auth := tokenAuth{server: server, prepared: make(chan *rest.Config, 1)}
	server.Authn = auth
	for flag, value := range apiServerFlags {
		server.Configure().Set(flag, value)
	}
	return server, auth.prepared
}

// tokenAuth has the API server read static tokens, which cost less per request than client certificates.
// envtest starts it just before the process, which is the first moment that the address and the CA are known.
type tokenAuth struct {
	server   *envtest.APIServer
	prepared chan *rest.Config
}

func (tokenAuth) Configure(_ string, args *envtest.Arguments) error {
	args.Set("token-auth-file", tokenFile)
	return nil
}

func (a tokenAuth) Start() error {

	for _, key := range []string{"apiserver.key", "sa-signer.key"} {
		if err := os.Chmod(filepath.Join(a.server.CertDir, key), 0o600); err != nil {
			return err
		}
	}
	a.prepared <- &rest.Config{
		Host:            a.server.SecureServing.URL("https", "").String(),
		TLSClientConfig: rest.TLSClientConfig{CAData: a.server.CA},
	}
	return nil
}

func (tokenAuth) AddUser(envtest.User, *rest.Config) (*rest.Config, error) {
	return nil, errors.ErrUnsupported
}

func (tokenAuth) Stop() error { return nil }

func (p *Plane) awaitServing(ctx context.Context) error {
	var last error
	err := poll(ctx, 2*brisk, func() (bool, error) {
		version, err := p.client.ServerVersionWithContext(ctx)
		if err == nil {
			p.info.Version = version.GitVersion
		} else if ctx.Err() == nil {
			last = err
		}
		return err == nil, nil
	})
	if err != nil {
		return fmt.Errorf("wait for the API server: %w", errors.Join(err, last))
	}
	return nil
}

// awaitControllers waits for a sign that the controller manager is at work: the default service account.
func (p *Plane) awaitControllers(ctx context.Context) error {
	err := poll(ctx, brisk, func() (bool, error) {
		_, err := p.client.CoreV1().ServiceAccounts(metav1.NamespaceSystem).Get(ctx, "default", metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return false, nil
		}
		return true, err
	})
	if err != nil {
		return fmt.Errorf("wait for %s: %w", binaries.ControllerManager, err)
	}
	return nil
}

func (p *Plane) writeKubeconfig(file, token string) error {
	const name = "seatrial"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: p.info.Host, CertificateAuthorityData: p.info.CA}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, filepath.Join(p.dir, file))
}
