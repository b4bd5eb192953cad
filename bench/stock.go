package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/seatrial/seatrial/bench/store"
)

const kubebuilderPolling = 250 * time.Millisecond

// The controller manager and scheduler get the controllers for workloads and seatrial's rate limits: their own limits would throttle the baseline.
const (
	stockControllers = "garbagecollector,namespace,serviceaccount,clusterrole-aggregation,resourcequota," +
		"statefulset,deployment,replicaset,replicationcontroller,daemonset,job,cronjob,ttl-after-finished,disruption,podgc," +
		"persistentvolume-binder,pvc-protection,pv-protection,ephemeral-volume"
	stockQPS   = "--kube-api-qps=2000"
	stockBurst = "--kube-api-burst=4000"
)

func binary(name string) string { return filepath.Join(os.Getenv("SEATRIAL_ASSETS"), name) }

// stockEnvtest is envtest with its own flags, and with seatrial's binaries.
func stockEnvtest(crds ...*apiextensionsv1.CustomResourceDefinition) *envtest.Environment {
	return &envtest.Environment{
		CRDs:               crds,
		UseExistingCluster: new(false),
		ControlPlane: envtest.ControlPlane{
			Etcd:      &envtest.Etcd{Path: binary("etcd")},
			APIServer: &envtest.APIServer{Path: binary("kube-apiserver")},
		},
		ControlPlaneStartTimeout: time.Minute,
	}
}

func bareStartAndStop(context.Context) error {
	env := stockEnvtest()
	_, err := env.Start()
	return errors.Join(err, env.Stop())
}

// kubebuilderSuite runs the specs as a kubebuilder project would: one manager, serially, polling every 250 ms.
func kubebuilderSuite(ctx context.Context, specs int) (err error) {
	env := stockEnvtest(store.CRD())
	restConfig, err := env.Start()
	defer func() { err = errors.Join(err, env.Stop()) }()
	if err != nil {
		return err
	}
	stop, err := startComponents(ctx, env.KubeConfig)
	if err != nil {
		return err
	}
	defer stop()
	h, err := startHandwritten(ctx, restConfig)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, h.stop()) }()
	spec := h.spec(h.gomega(kubebuilderPolling))
	for i := range specs {
		if err := spec(ctx); err != nil {
			return fmt.Errorf("spec %d: %w", i, err)
		}
	}
	return nil
}

func startComponents(ctx context.Context, kubeconfig []byte) (stop func(), err error) {
	dir, err := os.MkdirTemp("", "seatrial-bench-")
	if err != nil {
		return nil, err
	}
	ctx, kill := context.WithCancel(ctx)
	var started []*exec.Cmd
	stop = func() {
		kill()
		for _, cmd := range started {
			_ = cmd.Wait() // it was killed
		}
		_ = os.RemoveAll(dir)
	}
	path := filepath.Join(dir, "kubeconfig")
	if err := os.WriteFile(path, kubeconfig, 0o600); err != nil {
		stop()
		return nil, err
	}
	flags := []string{"--kubeconfig=" + path, "--leader-elect=false", "--secure-port=0", stockQPS, stockBurst}
	for _, cmd := range []*exec.Cmd{
		exec.CommandContext(ctx, binary("kube-scheduler"), flags...),
		exec.CommandContext(ctx, binary("kube-controller-manager"), append(flags, "--controllers="+stockControllers)...),
	} {
		if err := cmd.Start(); err != nil {
			stop()
			return nil, err
		}
		started = append(started, cmd)
	}
	return stop, nil
}
