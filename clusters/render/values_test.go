package render_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/render"
	"github.com/seatrial/seatrial/clusters/render/configfile"
)

// expanded returns what a Workload with those values makes of a template.
func expanded(t *testing.T, values, source string) (string, error) {
	t.Helper()
	objects, err := render.Objects(load(t, &clusters.Config{},
		fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: base}, data: {f: %q}}`, source),
		`{OURS, kind: Workload, metadata: {name: db}, spec: {clusterName: prod,
  configs: [{name: conf, templateRef: base, values: {`+values+`}}],
  override: {spec: {replicas: 3, volumeClaimTemplates: [{metadata: {name: log}, spec: {resources: {requests: {storage: 2Gi}}}}]}},
  statefulSet: {spec: {
    template: {spec: {containers: [{name: db, image: db, resources: {limits: {cpu: 2}}, env: [{name: HOST, value: $(KB_CLUSTER_COMP_NAME)-0}]}]}},
    volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}]}}}}`), "shop")
	if err != nil {
		return "", err
	}
	text, _, err := unstructured.NestedString(objects[1].Object, "data", "f")
	return text, err
}

func TestWhatAWorkloadGivesItsTemplates(t *testing.T) {
	for _, c := range []struct{ values, source, want string }{
		{`A: x, EMPTY: "", "a-b.c": z`, `{{ .A }}{{ .EMPTY }} {{ index . "a-b.c" }}`, "x z"},
		{`size: 1073741824, tls: false, ratio: 0.5`, `{{ .size }} {{ add .size 1 }} {{ not .tls }} {{ .ratio }}`, "1073741824 1073741825 true 0.5"},
		{`peers: [a, b], log: {level: info}`, `{{ join "," .peers }} {{ .log.level }}`, "a,b info"},
		{`A: "{{ .B }}"`, `{{ .A }}`, "{{ .B }}"},
		{`A: null`, `{{ hasKey . "A" }}`, "false"},
		{``, `{{ with .component }}{{ .clusterName }} {{ .fullCompName }} {{ .namespace }} {{ .replicas }} {{ .resources.limits.cpu }}{{ end }}`, "prod prod-db shop 3 2"},
		{``, `{{ .KB_CLUSTER_NAME }} {{ .KB_NAMESPACE }} {{ .KB_COMP_NAME }} {{ eq .KB_COMP_REPLICAS "3" }}`, "prod shop db true"},
		{`KB_NAMESPACE: mine`, `{{ .KB_NAMESPACE }}`, "mine"},
		{``, `{{ getEnvByName (index .podSpec.containers 0) "HOST" }}`, "prod-db-0"},
		{``, `{{ getComponentPVCSizeByName .component "log" }} {{ getPVCSize (index .component.volumeClaimTemplates 0) }} {{ getComponentPVCSizeByName .component "x" }}`, "2147483648 1073741824 -1"},
		{``, `{{ empty .component.tlsConfig }} {{ len .cluster.metadata.annotations }}`, "true 0"},
		{`component.tlsConfig: {enable: true}, cluster.metadata.annotations: {a: b}`, `{{ .component.tlsConfig.enable }} {{ .cluster.metadata.annotations.a }}`, "true b"},
		{`cluster.spec.componentSpecs: [{name: proxy}]`, `{{ range .cluster.spec.componentSpecs }}{{ .name }}{{ end }} {{ .cluster.metadata.name }}`, "proxy prod"},
	} {
		if got, err := expanded(t, c.values, c.source); got != c.want || err != nil {
			t.Errorf("%s with {%s}\ngot  %q, %v\nwant %q", c.source, c.values, got, err, c.want)
		}
	}
}

func TestFaultsOfValues(t *testing.T) {
	for _, c := range []struct{ values, source, want string }{
		{`podSpec: x`, ``, `Workload db: config conf: value "podSpec" has the name of a built-in object; rename it`},
		{`componentResource: {coreNum: 9}`, ``, "built-in object; rename it"},
		{`clusterDomain: example.org`, ``, "set the workload's spec.clusterDomain instead"},
		{`component: {a: b}`, ``, "a value called component.FIELD"},
		{`component.replicas: 9`, ``, "a value can only add a field"},
		{`cluster.metadata: {name: x}`, ``, "a value can only add a field"},
		{`component.name.first: x`, ``, "a value can only add a field"},
		{`SHARD_NAME: x`, `{{ .SHARD_NAEM }}`, `no entry for key "SHARD_NAEM"; did you mean SHARD_NAME?`},
		{`log: {level: info}`, `{{ with .log }}{{ .lveel }}{{ end }}`, "did you mean level?"},
		{``, `{{ $.component.replica }}`, "did you mean replicas?"},
		{``, `{{ .TIMEOUT }}`, "add TIMEOUT to the values of config conf of Workload db"},
		{``, `{{ .CLUSTER_NAME }}`, "add CLUSTER_NAME to the values of config conf of Workload db"},
		{``, `{{ $.cluster.spec.componentSpecs }}`, "add cluster.spec.componentSpecs to the values of config conf of Workload db"},
		{`DB_PASSWORD: tr0ub4dor, USER: admin`, `{{ failed "%s of %s is weak" .DB_PASSWORD .USER }}`, "[redacted] of admin is weak"},
		{`db: {passwords: {root: tr0ub4dor}}`, `{{ range .db.passwords.root }}{{ end }}`, "can't iterate over [redacted]"},
	} {
		_, err := expanded(t, c.values, c.source)
		NewWithT(t).Expect(err).To(MatchError(configfile.ErrRender), c.want)
		if !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with {%s}\ngot  %v\nwant %s", c.source, c.values, err, c.want)
		}
	}
}
