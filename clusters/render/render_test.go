package render_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/render"
	"github.com/seatrial/seatrial/clusters/render/configfile"
	"github.com/seatrial/seatrial/clusters/render/etcd"
)

// load reads documents into a config. OURS stands for the apiVersion of seatrial's own kinds.
func load(t *testing.T, into *clusters.Config, documents ...string) *clusters.Config {
	t.Helper()
	text := strings.ReplaceAll(strings.Join(documents, "\n---\n"), "OURS", "apiVersion: seatrial.test/v1alpha1")
	if err := (clusters.Loader{Strict: true}).Load(into, clusters.Source{Name: "test.yaml", Reader: strings.NewReader(text)}); err != nil {
		t.Fatal(err)
	}
	return into
}

// rendered returns the objects as YAML, by "Kind namespace/name".
func rendered(t *testing.T, config *clusters.Config, namespace string) map[string]string {
	t.Helper()
	objects, err := render.Objects(config, namespace)
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, o := range objects {
		text, err := yaml.Marshal(o)
		if err != nil {
			t.Fatal(err)
		}
		texts[fmt.Sprintf("%s %s/%s", o.GetKind(), o.GetNamespace(), o.GetName())] = string(text)
	}
	return texts
}

const template = `{apiVersion: v1, kind: ConfigMap, metadata: {name: base}, data: {app.env: "HOST={{.component.name}}.{{.cluster.namespace}}.svc.{{.clusterDomain}}\nOLD=1\n"}}`

func workload(configs string) string {
	return `{OURS, kind: Workload, metadata: {name: db}, spec: {configs: ` + configs + `,
  statefulSet: {spec: {template: {spec: {volumes: [{name: tmp, emptyDir: {}}],
    containers: [{name: db, image: "db:1", volumeMounts: [{name: tmp, mountPath: /tmp}]}]}}}}}}`
}

func TestMachines(t *testing.T) {
	config := clusters.New("prod")
	config.Datacenter.Spec.IsoBoot = true
	objects, err := render.Objects(config, "")
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	data, _, _ := unstructured.NestedStringMap(objects[0].Object, "data")
	worker := config.Hardware[1]
	g.Expect(data).To(HaveLen(2))
	g.Expect(data[worker.Hostname]).To(MatchYAML(fmt.Sprintf(`{role: worker, group: md-0, machineConfig: prod, address: %s, disk: %s,
  kubernetesVersion: "1.34", os: ubuntu, image: %q, bootMode: iso}`, worker.IPAddress, worker.Disk, config.Datacenter.Spec.OSImageURL)))
	g.Expect(config.Assignments).To(BeNil(), "the input must not change")
}

func TestWorkload(t *testing.T) {
	g := NewWithT(t)
	config := load(t, clusters.New("prod"), template, `{OURS, kind: ConfigConstraint, metadata: {name: env}, spec: {format: dotenv}}`,
		workload(`[{name: conf, templateRef: base, constraintRef: env, mountPath: /etc/db, updates: {app.env: {set: {NEW: "2"}, remove: [OLD]}}}]`))
	objects := rendered(t, config, "shop")
	g.Expect(objects["ConfigMap shop/prod-db-conf"]).To(ContainSubstring("|\n    HOST=db.shop.svc.cluster.local\n    NEW=2\nkind"))
	g.Expect(objects["StatefulSet shop/db"]).To(And(
		ContainSubstring("- mountPath: /etc/db\n          name: conf"),
		ContainSubstring("- configMap:\n          name: prod-db-conf\n        name: conf"),
		ContainSubstring("matchLabels:\n      seatrial.test/workload: db"),
		ContainSubstring("restart.seatrial.test/conf: "),
	))
	elsewhere := rendered(t, config, "elsewhere")["StatefulSet elsewhere/db"]
	g.Expect(strings.ReplaceAll(elsewhere, "elsewhere", "shop")).To(Equal(objects["StatefulSet shop/db"]), "digests must not depend on the namespace")
}

func TestNamespaces(t *testing.T) {
	config := load(t, &clusters.Config{},
		`{apiVersion: v1, kind: Namespace, metadata: {name: own}}`,
		`{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: own}}`,
		`{apiVersion: v1, kind: Secret, metadata: {name: b}}`,
		`{OURS, kind: ComponentSet, metadata: {name: set, namespace: own}, spec: {manifests: [
  {apiVersion: v1, kind: Namespace, metadata: {name: shipped}},
  {apiVersion: v1, kind: ServiceAccount, metadata: {name: sa, namespace: shipped}},
  {apiVersion: batch/v1, kind: Job, metadata: {generateName: migrate-, namespace: shipped}},
  {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: rights},
   subjects: [{kind: ServiceAccount, name: sa, namespace: shipped}, {kind: ServiceAccount, name: sa, namespace: foreign}]}]}}`)
	for namespace, want := range map[string][]string{
		"":    {"Namespace /own", "Secret own/a", "Secret default/b", "ServiceAccount own/sa", "Job own/migrate-set", "ClusterRoleBinding /rights"},
		"one": {"Secret one/a", "Secret one/b", "ServiceAccount one/sa", "Job one/migrate-set", "ClusterRoleBinding /rights"},
	} {
		g, objects := NewWithT(t), rendered(t, config, namespace)
		g.Expect(slices.Collect(maps.Keys(objects))).To(ConsistOf(want))
		g.Expect(objects["ClusterRoleBinding /rights"]).To(And(ContainSubstring("namespace: foreign"), Not(ContainSubstring("shipped"))))
	}
}

func TestCompanionsAndBMCLoginsAreLeftOut(t *testing.T) {
	objects := rendered(t, load(t, &clusters.Config{},
		`{apiVersion: anywhere.eks.amazonaws.com/v1alpha1, kind: OIDCConfig, metadata: {name: login}}`,
		`{apiVersion: tinkerbell.org/v1alpha1, kind: Hardware, metadata: {name: cp-1}}`,
		`{apiVersion: bmc.tinkerbell.org/v1alpha1, kind: Machine, metadata: {name: bmc-cp-1}, spec: {connection: {authSecretRef: {name: ipmi}}}}`,
		`{apiVersion: v1, kind: Secret, metadata: {name: ipmi}}`,
		`{apiVersion: v1, kind: Secret, metadata: {name: bmc-cp-2-auth}}`,
		`{apiVersion: v1, kind: Secret, metadata: {name: app, uid: saved, resourceVersion: "7"}}`), "")
	NewWithT(t).Expect(objects).To(Equal(map[string]string{"Secret default/app": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: app\n  namespace: default\n"}))
}

func TestRefusals(t *testing.T) {
	set := func(manifests string) string {
		return `{OURS, kind: ComponentSet, metadata: {name: set}, spec: {manifests: ` + manifests + `}}`
	}
	for want, document := range map[string]string{
		`Workload db refers to ConfigMap "gone", which does not exist`: workload(`[{name: a, templateRef: gone}]`),
		`refers to ConfigMap "tuned"`:                                  workload(`[{name: a, templateRef: base, overlay: {templateRef: tuned}}]`),
		`refers to ConfigConstraint "gone"`:                            workload(`[{name: a, templateRef: base, constraintRef: gone}]`),
		`config "my.cnf": a name has`:                                  workload(`[{name: my.cnf, templateRef: base}]`),
		`configs a and b share a name or a volume`:                     workload(`[{name: a, templateRef: base}, {name: b, templateRef: base, volumeName: a}]`),
		`volume tmp is no ConfigMap volume`:                            workload(`[{name: tmp, templateRef: base}]`),
		`container db already mounts volume tmp at /tmp`:               workload(`[{name: a, templateRef: base, mountPath: /tmp}]`),
		`parameter "X" is both set and removed`:                        workload(`[{name: a, templateRef: base, updates: {app.env: {set: {X: ""}, remove: [X]}}}]`),
		`StatefulSet db has no container`:                              `{OURS, kind: Workload, metadata: {name: db}}`,
		`two of Secret s`:                                              set(`[{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: a}}, {apiVersion: v1, kind: Secret, metadata: {name: s}}]`),
		`two of ConfigMap base`:                                        set(`[{apiVersion: v1, kind: ConfigMap, metadata: {name: base}}]`),
	} {
		objects, err := render.Objects(load(t, &clusters.Config{}, template, document), "")
		if objects != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %d objects and %v, want none and %q", len(objects), err, want)
		}
	}
}

func TestAManifestFromGoNeedsAName(t *testing.T) {
	config := load(t, &clusters.Config{}, `{OURS, kind: ComponentSet, metadata: {name: set}, spec: {manifests: [{apiVersion: v1, kind: Secret, metadata: {name: s}}]}}`)
	config.ComponentSets[0].Spec.Manifests[0].SetName("")
	NewWithT(t).Expect(render.Objects(config, "")).Error().To(MatchError(ContainSubstring("manifest 1 lacks an apiVersion, a kind or a name")))
}

func TestEveryFailingPartIsReportedWithItsClass(t *testing.T) {
	config := load(t, &clusters.Config{}, workload(`[{name: a, templateRef: gone}]`), `{OURS, kind: EtcdCluster, metadata: {name: store}, spec: {replicas: 0}}`)
	NewWithT(t).Expect(render.Objects(config, "")).Error().To(And(MatchError(etcd.ErrInvalid), MatchError(configfile.ErrRender)))
}

func TestTooLittleHardware(t *testing.T) {
	config := clusters.New("prod")
	config.Hardware = config.Hardware[:1]
	NewWithT(t).Expect(render.Objects(config, "")).Error().To(MatchError(ContainSubstring("[hw-count]")))
}
