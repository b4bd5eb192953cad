// Package remote holds what the kind and existing backends share. It works through a cluster's API alone,
// and its teardown deletes only what a trial made.
//
// A [Cluster] is a connection, made from one context of one kubeconfig file. It installs CRDs, and probes the API
// server to notice when that is lost. A [Namespace] is removed by listing every kind and deleting the trial's
// objects, again and again until none is left. The trial's own finalizers are taken off, and those under
// which a controller of the cluster has work to do, such as releasing a disk, stay.
package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/internal/suggest"
)

// PollInterval paces the waits of set-up and teardown, which are short next to a real cluster's own delays.
const PollInterval = 100 * time.Millisecond

// RoleLabelPrefix starts the label that gives a node's role.
const RoleLabelPrefix = "node-role.kubernetes.io/"

// Cluster is a connection to an API server.
type Cluster struct {
	Config *rest.Config
	Client kubernetes.Interface

	extensions apiextensions.Interface
	metadata   metadata.Interface
	http       *http.Client
}

// Connect reads one context of one kubeconfig file, and consults nothing else. It sends no request.
func Connect(kubeconfig, contextName string) (*Cluster, error) {
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}).Load()
	if err != nil {
		return nil, fmt.Errorf("read kubeconfig: %w", err)
	}
	if file.Contexts[contextName] == nil {
		return nil, fmt.Errorf("kubeconfig %s has no context %q%s", kubeconfig, contextName, choices(contextName, file.Contexts))
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, contextName, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		// client-go's text for this advises a variable that has no effect here.
		return nil, fmt.Errorf("kubeconfig %s: context %q leads to no server", kubeconfig, contextName)
	}
	if err != nil {
		return nil, fmt.Errorf("kubeconfig %s: %w", kubeconfig, err)
	}
	config.QPS = -1
	if err := hideGatewayPath(config); err != nil {
		return nil, fmt.Errorf("kubeconfig %s: %w", kubeconfig, err)
	}

	quiet := rest.CopyConfig(config)
	quiet.WarningHandler = rest.NoWarnings{} // teardown lists deprecated types too
	c := &Cluster{Config: config}
	if c.http, err = rest.HTTPClientFor(quiet); err != nil {
		return nil, fmt.Errorf("kubeconfig %s: %w", kubeconfig, err)
	}
	if c.Client, err = kubernetes.NewForConfigAndClient(quiet, c.http); err != nil {
		return nil, err
	}
	if c.extensions, err = apiextensions.NewForConfigAndClient(quiet, c.http); err != nil {
		return nil, err
	}
	if c.metadata, err = metadata.NewForConfigAndClient(quiet, c.http); err != nil {
		return nil, err
	}
	return c, nil
}

func choices[V any](name string, known map[string]V) string {
	if len(known) == 0 {
		return "; it has none"
	}
	names := slices.Sorted(maps.Keys(known))
	return fmt.Sprintf("; it has %s%s", strings.Join(names, ", "), suggest.Hint(name, names))
}

// Disconnect closes the connections that are not in use.
func (c *Cluster) Disconnect() { utilnet.CloseIdleConnectionsFor(c.http.Transport) }

// CheckVersion fails unless the server answers and runs want: "1.34", "1.34.3", or "" for any version.
func (c *Cluster) CheckVersion(ctx context.Context, want string) error {
	body, err := c.Client.Discovery().RESTClient().Get().AbsPath("/version").DoRaw(ctx)
	if err != nil {
		return fmt.Errorf("reach the API server at %s: %w", c.Config.Host, err)
	}
	var info version.Info
	if err := json.Unmarshal(body, &info); err != nil {
		return fmt.Errorf("%s does not answer like an API server: %w", c.Config.Host, err)
	}
	if !isVersion(info.GitVersion, want) {
		return fmt.Errorf("the API server runs Kubernetes %s, but SEATRIAL_K8S_VERSION asks for %s", info.GitVersion, want)
	}
	return nil
}

// isVersion compares whole numbers, and allows a vendor's suffix as in v1.34.3-eks-1.
func isVersion(gitVersion, want string) bool {
	tail, ok := strings.CutPrefix(gitVersion, "v"+want)
	return want == "" || ok && strings.IndexAny(tail, "0123456789") != 0
}
