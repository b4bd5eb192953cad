package controlplane

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/backend/testnet"
	"github.com/seatrial/seatrial/framework/internal/proc"
)

// The programs run in the control plane's directory, so that is where these files are.
const (
	tokenFile     = "tokens.csv"
	auditFile     = "audit.yaml"
	egressFile    = "egress.yaml"
	schedulerFile = "scheduler.yaml"

	servingCertFile = "apiserver.crt"
	servingKeyFile  = "apiserver.key"
	signingKeyFile  = "sa-signer.key"
)

const loopback = "127.0.0.1"

// environment is that of all the programs. Their clients cost less per request and per event over HTTP/1.1.
var environment = []string{"GOGC=200", "DISABLE_HTTP2=true"}

var etcdFlags = []string{
	"--data-dir=etcd",
	"--listen-client-urls=unix://" + etcdSocket,
	"--advertise-client-urls=unix://" + etcdSocket,
	"--listen-peer-urls=unix://etcd-peer:0",
	"--unsafe-no-fsync",
	// A lone member still waits out an election timeout before it leads. This one ends while the
	// API server is still loading; a faster heartbeat would only burn processor time.
	"--heartbeat-interval=40",
	"--election-timeout=200",
	// The entries since the last snapshot stay in memory.
	"--snapshot-count=5000",
	"--max-wals=1",
	"--logger=zap",
}

func apiServerFlags(port string, bare bool) []string {
	// The not-ready taint on a new Node would cost a write to lift, and hold the first pods up.
	disabled := "TaintNodesByCondition"
	if bare {
		disabled += ",ServiceAccount" // nothing makes a namespace's default account
	}
	return []string{
		"--bind-address=" + loopback,
		"--secure-port=" + port,
		"--etcd-servers=unix://" + etcdSocket,
		"--cert-dir=.",
		"--tls-cert-file=" + servingCertFile,
		"--tls-private-key-file=" + servingKeyFile,
		"--service-account-issuer=" + serverURL(port),
		"--service-account-key-file=" + signingKeyFile,
		"--service-account-signing-key-file=" + signingKeyFile,
		// Static tokens cost less per request than client certificates.
		"--token-auth-file=" + tokenFile,
		"--authorization-mode=RBAC",
		"--allow-privileged=true",
		"--advertise-address=" + loopback,
		"--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=" + testnet.Services.String(),
		"--egress-selector-config-file=" + egressFile,
		// By default a Node's host name comes first, and would be looked up in DNS.
		"--kubelet-preferred-address-types=InternalIP",
		// With the cache, a consistent list can wait 100 ms for etcd's next progress report.
		"--watch-cache=false",
		"--etcd-compaction-interval=15s",
		"--etcd-healthcheck-timeout=30s",
		"--enable-priority-and-fairness=false",
		"--enable-admission-plugins=PodNodeSelector",
		"--disable-admission-plugins=" + disabled,
		"--profiling=false",
		// The audit log records only the guest, so that a person's requests count as use of a kept control plane.
		"--audit-policy-file=" + auditFile,
		"--audit-log-path=" + proc.UsedFile,
		"--audit-log-maxsize=10",
		"--audit-log-maxbackup=1",
	}
}

func serverURL(port string) string { return "https://" + net.JoinHostPort(loopback, port) + "/" }

const endpointBatch = "250ms"

var controllerManagerFlags = []string{
	"--kubeconfig=" + adminKubeconfig,
	"--leader-elect=false",
	"--secure-port=0",
	"--kube-api-qps=2000",
	"--kube-api-burst=4000",
	"--service-account-private-key-file=" + signingKeyFile,
	// The pods of a workload start within moments of each other here, and each would cost two more writes.
	"--endpoint-updates-batch-period=" + endpointBatch,
	"--endpointslice-updates-batch-period=" + endpointBatch,
	// Simulated Nodes send no heartbeats, so the node controller never looks for them. It still turns conditions
	// into taints, and the controller for taint eviction cannot work without its index of pods.
	"--node-monitor-period=87600h",
	// Package daemonsets runs the DaemonSet controller.
	"--controllers=" + strings.Join([]string{
		"garbagecollector", "namespace", "serviceaccount", "clusterrole-aggregation", "resourcequota",
		"statefulset", "deployment", "replicaset", "replicationcontroller",
		"job", "cronjob", "ttl-after-finished", "disruption", "podgc", "nodelifecycle", "taint-eviction-controller",
		"persistentvolume-binder", "pvc-protection", "pv-protection", "ephemeral-volume",
		"serviceaccount-token", "root-ca-cert-publisher", "endpoint", "endpointslice", "endpointslicemirroring",
	}, ","),
}

var schedulerFlags = []string{"--secure-port=0", "--config=" + schedulerFile}

// The scheduler still filters nodes by volumes, but leaves binding them to us: it would poll once a second.
const schedulerConfig = `apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
leaderElection: {leaderElect: false}
clientConnection: {kubeconfig: ` + adminKubeconfig + `, qps: 2000, burst: 4000}
podInitialBackoffSeconds: 1
podMaxBackoffSeconds: 1
profiles:
- plugins:
    reserve: {disabled: [{name: VolumeBinding}]}
    preBind: {disabled: [{name: VolumeBinding}]}
`

// egressConfig sends every connection of the API server to a Node, a pod or a Service to a socket, since a Node may
// carry the address of a real machine. Only [Instance.ServeKubelets] listens there. Without it, the socket's name is the reason
// that the caller reads in the error, and must fit in maxSocketPath. Webhooks that are given by URL are still called.
const egressConfig = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
- name: cluster
  connection:
    proxyProtocol: HTTPConnect
    transport:
      uds: {udsName: "` + NeverDials + `"}
`

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules: [{level: Metadata, users: [seatrial-guest]}]
`

// setup is a digest of how the programs are run. A warm control plane that another release has started may have another.
func setup() string {
	all := fmt.Sprint(environment, etcdFlags, apiServerFlags("", false), controllerManagerFlags, schedulerFlags, schedulerConfig, egressConfig, auditPolicy)
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(all)))
}

func (cp *Instance) writeFiles(guestToken string) error {
	tokens := fmt.Sprintf("%s,seatrial-admin,admin,system:masters\n%s,seatrial-guest,guest,system:masters\n", cp.info.Token, guestToken)
	var errs []error
	for name, text := range map[string]string{tokenFile: tokens, auditFile: auditPolicy, egressFile: egressConfig, schedulerFile: schedulerConfig} {
		errs = append(errs, os.WriteFile(cp.dir.File(name), []byte(text), 0o600))
	}
	return errors.Join(errs...)
}
