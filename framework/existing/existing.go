// Package existing runs trials on a cluster that is already there. Pass [Backend] to
// [framework.NewEnv] to use it.
//
// The cluster is named by SEATRIAL_KUBECONFIG and SEATRIAL_CONTEXT, and both are required:
// KUBECONFIG, ~/.kube/config and a file's current context are never consulted.
//
// Each trial gets a new namespace, which is removed afterwards. Missing CRDs are created and
// stay. The reconciler is told only of the trial's objects, and a write to any other
// object is refused before it is sent, and fails the test.
package existing

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/remote"
	"github.com/seatrial/seatrial/framework/internal/engine/setup"
)

const (
	connectTimeout = 30 * time.Second
	// patience outlasts the restart of one API server behind a load balancer.
	patience = 20 * time.Second
)

// Backend lets a suite run on an existing cluster, with SEATRIAL_BACKEND=existing.
func Backend() framework.EnvOption {
	return func(env *setup.Env) error {
		env.Backends = append(env.Backends, existing{})
		return nil
	}
}

type existing struct{}

func (existing) Name() string { return "existing" }

func (existing) Start(ctx context.Context, opts backend.Options) (backend.Started, error) {
	var missing []string
	if opts.Settings.Kubeconfig == "" {
		missing = append(missing, "SEATRIAL_KUBECONFIG")
	}
	if opts.Settings.Context == "" {
		missing = append(missing, "SEATRIAL_CONTEXT")
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("set %s: the existing backend never guesses which cluster to write to", strings.Join(missing, " and "))
	}
	if opts.Private {
		return nil, &backend.UnsupportedError{Reason: "the suite has webhooks or other cluster-wide objects, and an existing cluster has other users"}
	}
	kubeconfig, err := filepath.Abs(opts.Settings.Kubeconfig)
	if err != nil {
		return nil, err
	}
	cluster, err := remote.Connect(kubeconfig, opts.Settings.Context)
	if err != nil {
		return nil, err
	}
	if err := prepare(ctx, cluster, opts); err != nil {
		cluster.Disconnect()
		return nil, err
	}
	s := &started{cluster: cluster, kubeconfig: kubeconfig, context: opts.Settings.Context}
	s.alive, s.stopMonitor = cluster.Monitor(patience, nil)
	return s, nil
}

func prepare(ctx context.Context, cluster *remote.Cluster, opts backend.Options) error {
	connecting, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if err := cluster.CheckVersion(connecting, opts.Settings.K8sVersion); err != nil {
		return err
	}
	report, err := cluster.AddCRDs(ctx, opts.CRDs)
	if len(report.Created) > 0 {
		fmt.Fprintf(opts.Progress, "seatrial: created these CRDs, which stay in the cluster: %s\n", strings.Join(report.Created, ", "))
	}
	if len(report.Different) > 0 {
		fmt.Fprintf(opts.Progress, "seatrial: the cluster's CRDs differ from the suite's, and are used as they are: %s\n", strings.Join(report.Different, ", "))
	}
	return err
}

// started implements [backend.Started].
type started struct {
	cluster             *remote.Cluster
	kubeconfig, context string
	alive               context.Context
	stopMonitor         func()
}

var (
	errNodesFixed = &backend.UnsupportedError{Reason: "the nodes of an existing cluster are never changed"}

	lacks = map[backend.Feature]string{
		backend.WholeCluster: "only the envtest backend makes a new cluster for each trial",
		backend.PodControl:   "an existing cluster has real kubelets, which cannot be told to hold or fail a pod",
		backend.NodeLayout:   "trials run on the nodes that an existing cluster has, whatever their config asks for",
		backend.NodeChanges:  errNodesFixed.Reason,
		backend.NodeFailures: errNodesFixed.Reason,
		backend.OwnCluster:   "an existing cluster has other users",
		backend.Webhooks:     "the API server of an existing cluster cannot reach a webhook in the test process",
	}
)

func (*started) Lacks(feature backend.Feature) string { return lacks[feature] }

func (s *started) Open(ctx context.Context, req backend.Request) (backend.Place, error) {
	if req.Exclusive {
		return nil, &backend.UnsupportedError{Reason: "the trial needs a control plane to itself, and an existing cluster has other users"}
	}
	nodes, err := s.nodes(ctx)
	if err != nil {
		return nil, err
	}
	namespace, err := s.cluster.CreateNamespace(ctx, req.Namespace)
	if err != nil {
		return nil, err
	}
	namespace.Owner = req.Owner
	return &place{started: s, name: req.Namespace, namespace: namespace, nodes: nodes}, nil
}

func (s *started) Stop(context.Context) error {
	s.stopMonitor()
	s.cluster.Disconnect()
	return nil
}
