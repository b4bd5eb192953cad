package check_test

import "github.com/seatrial/seatrial/fillers"

// member is an etcd cluster whose override gives its container the fields. spec ends in a comma, unless it is empty.
func member(spec, fields string, more ...string) fillers.Filler {
	return manifests(append(more, store(spec+"override: {"+inPod("containers: [{name: etcd, "+fields+"}]")+"}"))...)
}

const (
	ownArgs = `args: [--name=$(POD_NAME), --data-dir=/var/run/etcd/a, --peer-auto-tls, "--listen-metrics-urls=http://0.0.0.0:2381", "--listen-peer-urls=https://0.0.0.0:2380",
  "--listen-client-urls=http://0.0.0.0:2379", "--advertise-client-urls=http://a:2379", "--initial-advertise-peer-urls=https://a:2380"`
	tuning = `{apiVersion: v1, kind: Secret, metadata: {name: tuning}, stringData: {LOG_LEVEL: debug, QUOTA_BACKEND_BYTES: "3000000000"}}`
)

var etcdCases = []ruleCase{
	trips("etcd-variable", "--name, which the rendering has to set, and ETCD_NAME from the container's env", member("", "env: [{name: ETCD_NAME}]")),
	trips("etcd-variable", `--log-level, which is among the options, and ETCD_LOG_LEVEL from Secret "tuning"`,
		member("options: {log-level: info}, ", "envFrom: [{prefix: ETCD_, secretRef: {name: tuning}}]", tuning)),
	trips("etcd-variable", `ETCD_INITIAL_CLUSTER_STATE from ConfigMap "store-cluster-state"; remove the flag`, member("", ownArgs+", --initial-cluster-state, new]")),
	trips("etcd-variable", "ETCD_NAME from the container's command", member("", "command: [env, ETCD_NAME=a, etcd]")),
	holds("etcd-variable", member("", "envFrom: [{prefix: ETCD_, secretRef: {name: tuning}}]", tuning)),
	holds("etcd-variable", member("options: {log-level: info}, ", "envFrom: [{secretRef: {name: tuning}}]", tuning)),
	holds("etcd-variable", manifests(store(""), service("etcd", "ports: [{name: client, port: 2379}]"))),

	trips("etcd-flag", "--snapshot-cuont, which etcd 3.5 does not have; did you mean snapshot-count?", manifests(store(`options: {snapshot-cuont: "5"}`))),
	trips("etcd-flag", "--feature-gates, which etcd 3.5 does not have", manifests(store(`options: {feature-gates: A=true}`))),
	trips("etcd-flag", "which etcd does not have", manifests(store(`image: mine, options: {snapshot-cuont: "5"}`))).mildly(),
	trips("etcd-flag", "which etcd 3.6 does not have", manifests(store(`image: "etcd:v3.6.99", options: {brand-new: "5"}`))).mildly(),
	trips("etcd-flag", "a whole number without a unit", manifests(store(`options: {quota-backend-bytes: 2Gi}`))),
	trips("etcd-flag", "--max-wals no value", manifests(store(`options: {max-wals: ""}`))),
	trips("etcd-flag", "an argument that is no flag", member("", ownArgs+`, --enable-pprof, "true"]`)),
	trips("etcd-flag", "ETCD_MAX_WALS from the container's env has a value on which etcd exits", member("", "env: [{name: ETCD_MAX_WALS, value: many}]")),
	trips("etcd-flag", "did you mean ETCD_QUOTA_BACKEND_BYTES?", member("", `env: [{name: ETCD_QUOTA_BACKEND_BYTE, value: "1"}]`)).mildly(),
	trips("etcd-flag", "etcd 3.5 has no flag --log-format", member("", `env: [{name: ETCD_LOG_FORMAT, value: json}]`)).mildly(),
	trips("etcd-flag", "rename the Service", manifests(store(""), service("etcd-socket-reuse", "ports: [{port: 1}]"))),
	holds("etcd-flag", manifests(store(`image: "registry.k8s.io/etcd:3.6.4-0", options: {feature-gates: A=true, enable-pprof: "", corrupt-check-time: 5m}`))),
	holds("etcd-flag", manifests(store(`image: mine, options: {vendor-mode: fast}`))),
	holds("etcd-flag", member("", `env: [{name: ETCD_UNSUPPORTED_ARCH, value: arm64}, {name: ETCDCTL_API, value: "3"}, {name: ETCD_HOME, value: /}, {name: ETCD_VERSION, value: "3.5"}]`)),

	trips("etcd-args", "etcd does not get --name", member("", "args: [--log-level=debug]")),
	trips("etcd-args", "does not get --log-level;", member("options: {log-level: debug}, ", ownArgs+"]")).mildly(),
	trips("etcd-args", "replaces the command whole", member("options: {log-level: debug}, ", `command: [sh, -c, "exec etcd --name=$POD_NAME"]`)).mildly(),
	trips("etcd-args", "the args give it again", member("", "command: [etcd, --data-dir=/mine]")).mildly(),
	trips("etcd-args", "has a config file", member("", "env: [{name: ETCD_CONFIG_FILE, value: /etc/etcd.yaml}, {name: ETCD_NAME, value: a}]")).mildly(),
	trips("etcd-args", "the shell takes --name for $0", member("", `command: [sh, -c, 'exec etcd "$@"']`)).mildly(),
	trips("etcd-args", "replaces the command whole, so etcd does not get --name", member("", `command: [sh, -c, 'ulimit -n 9999; exec etcd --log-level=debug']`)).mildly(),
	trips("etcd-args", "replaces the command whole, so etcd does not get --name", member("", `command: [sh, -c, 'exec etcd']`)).mildly(),
	holds("etcd-args", member("", `command: [sh, -c, 'exec etcd "$0" "$@"']`)),
	holds("etcd-args", member("", `command: [sh, -c, 'exec etcd --name=$HOSTNAME "$@"']`)),
	holds("etcd-args", member("", `command: [sh, -c, '. /etc/etcd.env; exec etcd']`)),
	holds("etcd-args", member("", `command: [sh, -c, 'export $(cat /etc/etcd.env); exec etcd']`)),
	holds("etcd-args", member("", `command: [bash, -c, 'declare -x ETCD_NAME=a ETCD_DATA_DIR=/a ETCD_LISTEN_METRICS_URLS=a ETCD_LISTEN_PEER_URLS=a ETCD_LISTEN_CLIENT_URLS=a
  ETCD_ADVERTISE_CLIENT_URLS=a ETCD_INITIAL_ADVERTISE_PEER_URLS=a; exec etcd']`)),
	holds("etcd-args", member("", `command: [sh, -c, 'exec etcd $FLAGS']`)),
	holds("etcd-args", member("", `command: [sh, -c, 'exec etcd --log-outputs=${HOSTNAME##*-} --name=a']`)),
	holds("etcd-args", member("", `command: [sh, -c, 'etcd --version; exec /start.sh']`)),
	holds("etcd-args", member("", `command: [sh, -c, "etcd --version\nexec /start.sh"]`)),
	holds("etcd-args", member("", ownArgs+"]")),
	holds("etcd-args", member("", "args: [--config-file=/etc/etcd.yaml]")),
	holds("etcd-args", member("options: {log-level: debug}, ", `command: [sh, -c, 'ulimit -n 9999; exec etcd "$@"', --]`)),
	holds("etcd-args", member("", "command: [/usr/local/bin/etcd, --snapshot-count=5]")),

	trips("etcd-quota", "volume of 4Gi has no room for the 448 MB", manifests(store(`options: {quota-backend-bytes: "4080218931"}`))),
	trips("etcd-quota", "no room for the 1408 MB", member(`options: {max-wals: "20"}, `, "envFrom: [{prefix: ETCD_, secretRef: {name: tuning}}]", tuning)),
	trips("etcd-quota", "turns the quota off", manifests(store(`options: {quota-backend-bytes: "-1"}`))),
	trips("etcd-quota", "etcd's own default quota", member("storage: {emptyDir: {sizeLimit: 2Gi}}, ", ownArgs+"]")),
	trips("etcd-quota", "has 256Mi, which is too little", manifests(store("storage: {emptyDir: {sizeLimit: 256Mi}}"))),
	holds("etcd-quota", manifests(store("storage: {emptyDir: {sizeLimit: 512Mi}}"))),
	holds("etcd-quota", manifests(store(`storage: {emptyDir: {}}, options: {quota-backend-bytes: "8000000000"}`))),
	holds("etcd-quota", manifests(store(`options: {quota-backend-bytes: "2147483648"}`))),
}
