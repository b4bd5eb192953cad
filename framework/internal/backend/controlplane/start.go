package controlplane

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/backend/discover"
	"github.com/seatrial/seatrial/framework/internal/proc"
)

const (
	adminKubeconfig = "admin.kubeconfig"
	guestKubeconfig = "kubeconfig"
	// maxSocketPath is the longest path of a Unix socket that every supported system takes.
	maxSocketPath = 103
	// brisk is the interval of the waits that a start consists of.
	brisk = 10 * time.Millisecond
)

// badLuck matches the failures that say nothing of the next attempt. Anything may take the API server's port
// between its choice and its use, and on a starved machine the server's start-up hooks overrun their fixed limits.
var badLuck = regexp.MustCompile(`bind: address already in use|PostStartHook ".*" failed`)

// Start runs a control plane with the CRDs in place. The context bounds the call, not the control plane's life.
func Start(ctx context.Context, bin binaries.Set, crds []*apiextensionsv1.CustomResourceDefinition) (*Instance, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("not ready after %s", startTimeout))
	defer cancel()
	for attempt := 1; ; attempt++ {
		cp, err := start(ctx, bin, crds)
		if err == nil {
			return cp, nil
		}
		if ctx.Err() != nil || attempt == 3 || !badLuck.MatchString(err.Error()) {
			return nil, fmt.Errorf("start the control plane from %s: %w", bin.Dir, err)
		}
	}
}

func start(ctx context.Context, bin binaries.Set, crds []*apiextensionsv1.CustomResourceDefinition) (*Instance, error) {
	group, err := newGroup()
	if err != nil {
		return nil, err
	}
	if err := lackOfSpace(string(group.Dir), bytesToStart); err != nil {
		return nil, errors.Join(err, group.Close())
	}
	cp := &Instance{dir: group.Dir, group: group, info: info{Token: rand.Text(), Binaries: bin.Dir, Programs: bin.Programs, Setup: setup()}}
	cp.watch()
	if err := cp.Explain(cp.boot(ctx, bin, crds)); err != nil {
		return nil, errors.Join(err, cp.Stop())
	}
	return cp, nil
}

// newGroup makes a directory in TMPDIR, unless that would make the path of etcd's socket too long.
func newGroup() (*proc.Group, error) {
	name := dirPrefix + strings.ToLower(rand.Text()[:8])
	dir, err := filepath.Abs(filepath.Join(os.TempDir(), name))
	if err != nil {
		return nil, err
	}
	if len(filepath.Join(dir, etcdSocket)) > maxSocketPath {
		dir = filepath.Join("/tmp", name)
	}
	return proc.New(dir)
}

// boot overlaps what it can. The API server serves well over a second before it calls itself healthy,
// and only the controller manager insists on that.
func (cp *Instance) boot(ctx context.Context, bin binaries.Set, crds []*apiextensionsv1.CustomResourceDefinition) error {
	ctx, cancel := cp.Bound(ctx)
	defer cancel()
	if err := cp.run(bin, binaries.Etcd, etcdFlags); err != nil {
		return err
	}
	if err := cp.runAPIServer(bin); err != nil {
		return err
	}
	err := awaitAPIServer(ctx, 2*brisk, func() error {
		version, err := discover.Version(ctx, cp.client)
		if err == nil {
			cp.info.Version = version.GitVersion
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := bin.CheckVersion(cp.info.Version); err != nil {
		return err
	}
	if !cp.Bare() {
		if err := cp.run(bin, binaries.Scheduler, schedulerFlags); err != nil {
			return err
		}
	}
	if _, err := cp.installCRDs(ctx, crds); err != nil {
		return err
	}
	err = awaitAPIServer(ctx, 5*brisk, func() error { return cp.client.RESTClient().Get().AbsPath("/healthz").Do(ctx).Error() })
	if err != nil || cp.Bare() {
		return err
	}
	// The garbage collector looks for new kinds only every 30 s, so it starts after the CRDs.
	if err := cp.run(bin, binaries.ControllerManager, controllerManagerFlags); err != nil {
		return err
	}
	return cp.AwaitAccount(ctx, metav1.NamespaceSystem)
}

// run starts a program through a link in the directory, so that a process list shows which control plane it is part of.
func (cp *Instance) run(bin binaries.Set, name string, flags []string) error {
	link := filepath.Join(cp.dir.File("bin"), name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(bin.Path(name), link)); err != nil {
		return err
	}
	// The programs read variables such as ETCD_NAME and HTTPS_PROXY, so they get none of this process's.
	if err := cp.group.Start(proc.Program{Name: name, Path: link, Args: flags, Env: append([]string{proc.SystemPath()}, environment...)}); err != nil {
		return err
	}
	cp.mu.Lock()
	defer cp.mu.Unlock()
	cp.started = append(cp.started, name)
	return nil
}

// runAPIServer makes the credentials and the configuration files, starts the API server, and prepares the client.
func (cp *Instance) runAPIServer(bin binaries.Set) error {
	port, err := freePort()
	if err != nil {
		return err
	}
	cp.info.Host = serverURL(port)
	if cp.info.CA, err = cp.writeKeys(); err != nil {
		return err
	}
	guestToken := rand.Text()
	if err := errors.Join(cp.writeFiles(guestToken), cp.writeKubeconfig(adminKubeconfig, cp.info.Token), cp.writeKubeconfig(guestKubeconfig, guestToken)); err != nil {
		return err
	}
	if err := cp.run(bin, binaries.APIServer, apiServerFlags(port, cp.Bare())); err != nil {
		return err
	}
	return cp.connect()
}

// freePort returns a port that is free now. The API server cannot be told to choose one itself.
func freePort() (string, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return "", fmt.Errorf("find a free port: %w", err)
	}
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}

// awaitAPIServer repeats a request until it succeeds. If the context ends first, the error includes the last failure.
func awaitAPIServer(ctx context.Context, every time.Duration, request func() error) error {
	var last error
	err := poll(ctx, every, func() (bool, error) {
		err := request()
		if ctx.Err() == nil {
			last = err
		}
		return err == nil, nil
	})
	if err != nil {
		return fmt.Errorf("wait for the API server: %w", errors.Join(err, last))
	}
	return nil
}

// AwaitAccount waits for a namespace's default service account, which is also a sign that the controller manager is at work.
func (cp *Instance) AwaitAccount(ctx context.Context, namespace string) error {
	err := poll(ctx, brisk, func() (bool, error) {
		_, err := cp.client.CoreV1().ServiceAccounts(namespace).Get(ctx, "default", metav1.GetOptions{})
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

func (cp *Instance) writeKubeconfig(file, token string) error {
	const name = "seatrial"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: cp.info.Host, CertificateAuthorityData: cp.info.CA}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, cp.dir.File(file))
}
