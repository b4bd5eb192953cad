package etcd_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters/internal/desired"
	"github.com/seatrial/seatrial/clusters/render/etcd"
)

const hidden = "hunter2"

var tuned = etcd.Live{Sources: desired.Neighbours{
	ConfigMaps: []*corev1.ConfigMap{{ObjectMeta: metav1.ObjectMeta{Name: "tuning"}, Data: map[string]string{"ETCD_SNAPSHOT_COUNT": "5", "MAX_WALS": "10"}}},
	Secrets:    []*corev1.Secret{{ObjectMeta: metav1.ObjectMeta{Name: "keys"}, Data: map[string][]byte{"KEY_FILE": []byte(hidden)}}},
}}

func inContainer(fields string) string {
	return "override: {spec: {template: {spec: {containers: [{name: etcd, " + fields + "}]}}}}"
}

func TestADefaultYieldsToTheOverride(t *testing.T) {
	const retention, count, quota = "--auto-compaction-retention=5m", "--snapshot-count=10000", "--quota-backend-bytes=1891483648"
	for fields, want := range map[string][]string{
		`env: [{name: ETCD_QUOTA_BACKEND_BYTES, value: "3000000000"}]`:                                             {retention, count},
		`env: [{name: ETCD_AUTO_COMPACTION_RETENTION}]`:                                                            {count, quota},
		`env: [{name: ETCD_SNAPSHOT_COUNT, valueFrom: {secretKeyRef: {name: elsewhere, key: a}}}]`:                 {retention, quota},
		`env: [{name: ETCD_SNAPSHOT_COUNT, valueFrom: {secretKeyRef: {name: keys, key: a, optional: true}}}]`:      {retention, count, quota},
		`envFrom: [{configMapRef: {name: tuning}}]`:                                                                {retention, quota},
		`envFrom: [{configMapRef: {name: tuning}, prefix: ETCD_}]`:                                                 {retention, count, "--quota-backend-bytes=1731483648"},
		`command: [env, ETCD_SNAPSHOT_COUNT=5, etcd]`:                                                              {retention, quota},
		`command: [sh, -c, 'export A=b ETCD_SNAPSHOT_COUNT="5"; exec etcd "$@"', sh]`:                              {retention, quota},
		`command: [sh, -c, 'ETCD_SNAPSHOT_COUNT=5; export ETCD_SNAPSHOT_COUNT; etcd "$@"', sh]`:                    {retention, quota},
		`command: [sh, -c, 'ETCD_SNAPSHOT_COUNT=$(cat /n) ETCD_MAX_WALS=10 exec etcd "$@"', sh]`:                   {retention, "--quota-backend-bytes=1731483648"},
		`command: [sh, -c, 'ETCD_SNAPSHOT_COUNT=5; ETCD_SNAPSHOT_COUNT=5 etcdctl version; etcd "$@"', sh]`:         {retention, count, quota},
		`command: [sh, -c, "# export ETCD_SNAPSHOT_COUNT=5\netcd $@", sh]`:                                         {retention, count, quota},
		`command: [etcd, -snapshot-count, "5"]`:                                                                    {retention, quota},
		`command: [sh, -c, 'unset ETCD_SNAPSHOT_COUNT; etcd "$@"', sh], envFrom: [{configMapRef: {name: tuning}}]`: {retention, count, quota},
	} {
		args := container(render(t, demo(t, inContainer(fields)), tuned)).Args
		if got := args[slices.Index(args, "--peer-auto-tls")+1:]; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}

func TestAClashNamesTheFlagAndTheVariable(t *testing.T) {
	for _, c := range []struct{ spec, fields, want string }{
		{"", `env: [{name: ETCD_DATA_DIR, value: ` + hidden + `}]`, "--data-dir, which the rendering has to set, and ETCD_DATA_DIR from the container's env"},
		{`options: {snapshot-count: "5"}`, `envFrom: [{configMapRef: {name: tuning}}]`, `--snapshot-count, which is among the options, and ETCD_SNAPSHOT_COUNT from ConfigMap "tuning"`},
		{"tls: {serverSecret: s}", `envFrom: [{secretRef: {name: keys}, prefix: ETCD_}]`, `--key-file, which comes from the field tls, and ETCD_KEY_FILE from Secret "keys"`},
		{"", `args: [--initial-cluster-token=` + hidden + `]`, `--initial-cluster-token, which the override gives, and ETCD_INITIAL_CLUSTER_TOKEN from ConfigMap "demo-cluster-state"`},
		{"", `command: [tini, --, /bin/etcd, -log-level, debug], env: [{name: ETCD_LOG_LEVEL}]`, "--log-level, which the override gives"},
		{"", `command: [/bin/sh, -ec], args: ["cd /\nexec etcd \\\n --name=$HOSTNAME \\\n --initial-cluster-state new"]`, "--initial-cluster-state, which the override gives"},
		{`{clientServiceName: etcd-socket-reuse, options: {socket-reuse-port: ""}}`, "", `ETCD_SOCKET_REUSE_PORT from Kubernetes' link to Service "etcd-socket-reuse"`},
	} {
		cluster := demo(t, c.spec)
		cluster.Spec.Override = demo(t, inContainer(c.fields)).Spec.Override
		_, err := etcd.Render(cluster, tuned)
		if !errors.Is(err, etcd.ErrInvalid) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), hidden) {
			t.Errorf("%s: got %v, want ErrInvalid with %q and no value", c.fields, err, c.want)
		}
	}
}

func TestVariablesThatDoNotReachEtcdDoNotClash(t *testing.T) {
	for _, spec := range []string{
		"override: {spec: {template: {spec: {containers: [{name: backup, image: b, env: [{name: ETCD_NAME, value: a}]}]}}}}",
		inContainer(`env: [{name: ETCD_CONFIG_FILE, value: /etcd.yaml}, {name: ETCD_NAME, value: a}]`),
		inContainer(`command: [env, -u, ETCD_NAME, etcd], env: [{name: ETCD_NAME, value: a}]`),
		inContainer(`command: [sh, -c, "exec etcd"], env: [{name: ETCD_NAME, value: a}]`),
	} {
		if _, err := etcd.Render(demo(t, spec), etcd.Live{}); err != nil {
			t.Errorf("%s: %v", spec, err)
		}
	}
}

func TestTheQuotaLeavesRoom(t *testing.T) {
	sized := func(size string) string { return "storage: {emptyDir: {sizeLimit: " + size + "}}" }
	for spec, want := range map[string]string{
		sized("1"):                              "1",
		sized("512Mi"):                          "67108864",
		sized("1Gi"):                            "280870912",
		sized("16Gi"):                           "8333934592",
		sized("1Ti"):                            "8589934592",
		`options: {max-wals: "99999999999999"}`: "536870912",
		`{options: {wal-dir: /wal/a}, override: {spec: {template: {spec: {volumes: [{name: wal, emptyDir: {}}],
			containers: [{name: etcd, volumeMounts: [{name: wal, mountPath: /wal}]}]}}}}}`: "2115483648",
		`override: {spec: {template: {spec: {volumes: [{name: fast, emptyDir: {sizeLimit: 1G}}],
			containers: [{name: etcd, volumeMounts: [{name: fast, mountPath: /var/run/etcd}]}]}}}}`: "244000000",
	} {
		args := container(render(t, demo(t, strings.ReplaceAll(spec, "\n\t\t\t", " ")), etcd.Live{})).Args
		if !slices.Contains(args, "--quota-backend-bytes="+want) {
			t.Errorf("%s: got %q, want a quota of %s", spec, args, want)
		}
	}
}
