// Package daemonsets gives a trial DaemonSet controllers that see only its own Nodes. They are Kubernetes' own,
// and no DaemonSet is changed for their sake.
//
// The shared controller manager runs no such controller, since it would make a pod for every Node of every trial.
// When a namespace gets its first DaemonSet, a controller manager with nothing but that controller is started for it.
// It reaches the API server through a proxy, which adds selectors to its lists and watches.
package daemonsets

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/proc"
)

// Scope is the DaemonSets of a namespace, or the one among them that has a name. The zero Scope is all there are.
type Scope struct{ Namespace, Name string }

// Controllers are those of one trial. Their methods may be called from many goroutines.
type Controllers struct {
	program string
	config  *rest.Config
	trial   string
	failed  func(error)

	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu     sync.Mutex
	served map[Scope]bool
}

// New returns a trial's Controllers, of which none runs yet. The program is a controller manager, and failed is told if one ends too soon.
func New(program string, config *rest.Config, trial string, failed func(error)) *Controllers {
	c := &Controllers{program: program, config: config, trial: trial, failed: failed, served: map[Scope]bool{}}
	c.life, c.end = context.WithCancel(context.Background())
	return c
}

// Serve starts a controller in the background, unless there is one for the scope.
func (c *Controllers) Serve(scope Scope) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.served[scope] || c.life.Err() != nil {
		return
	}
	c.served[scope] = true
	c.running.Go(func() {
		if err := c.run(scope); c.life.Err() == nil {
			c.failed(fmt.Errorf("run the trial's DaemonSet controller: %w", err))
		}
	})
}

// Stop returns once the controllers have ended.
func (c *Controllers) Stop() {
	c.mu.Lock()
	c.end()
	c.mu.Unlock()
	c.running.Wait()
}

func (c *Controllers) run(scope Scope) error {
	proxy, err := c.proxy(scope)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	// The proxy has full rights. A kubeconfig sends no token without TLS, so the path is the secret.
	secret := "/" + rand.Text()
	server := &http.Server{Handler: http.StripPrefix(secret, proxy), ReadHeaderTimeout: time.Minute}
	c.running.Go(func() { _ = server.Serve(listener) }) // it ends with Close
	defer server.Close()

	group, err := proc.New(filepath.Join(os.TempDir(), "seatrial-daemonsets-"+rand.Text()))
	if err != nil {
		return err
	}
	const name, kubeconfig = "kube-controller-manager", "kubeconfig"
	err = clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: "http://" + listener.Addr().String() + secret}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name}},
		CurrentContext: name,
	}, group.File(kubeconfig))
	if err == nil {
		err = group.Start(proc.Program{Name: name, Path: c.program, Env: []string{proc.SystemPath()}, Args: []string{
			"--kubeconfig=" + kubeconfig, "--controllers=daemonset", "--leader-elect=false", "--secure-port=0", "--kube-api-qps=2000", "--kube-api-burst=4000",
		}})
	}
	if err == nil {
		err = group.Wait(c.life, name)
	}
	return errors.Join(err, group.Close())
}

func (c *Controllers) proxy(scope Scope) (http.Handler, error) {
	server, err := url.Parse(c.config.Host)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(c.config)
	if err != nil {
		return nil, err
	}
	inNamespace := fields.Set{"metadata.namespace": scope.Namespace}
	inScope := fields.Set{"metadata.namespace": scope.Namespace}
	if scope.Name != "" {
		inScope["metadata.name"] = scope.Name
	}
	selectors := map[string][2]string{
		"/api/v1/nodes":                     {"labelSelector", trialname.Label + "=" + c.trial},
		"/api/v1/pods":                      {"fieldSelector", inNamespace.String()},
		"/apis/apps/v1/controllerrevisions": {"fieldSelector", inNamespace.String()},
		"/apis/apps/v1/daemonsets":          {"fieldSelector", inScope.String()},
	}
	if scope == (Scope{}) {
		selectors = nil
	}
	return &httputil.ReverseProxy{
		Transport: transport,
		ErrorLog:  log.New(io.Discard, "", 0), // every watch is cut off in the end
		Rewrite: func(r *httputil.ProxyRequest) {
			if selector, narrowed := selectors[r.In.URL.Path]; narrowed {
				query := r.Out.URL.Query()
				query.Set(selector[0], selector[1])
				r.Out.URL.RawQuery = query.Encode()
			}
			r.SetURL(server)
		},
	}, nil
}
