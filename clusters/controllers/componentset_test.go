package controllers_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/framework"
)

func shipped(manifests ...string) fillers.Filler {
	return documents(`{OURS, kind: ComponentSet, metadata: {name: app}, spec: {manifests: [` + strings.Join(manifests, ",\n") + `]}}`)
}

func appOf(c *subject) framework.Handle[*v1alpha1.ComponentSet] {
	return framework.Get[*v1alpha1.ComponentSet](c.Trial, "app")
}

func clusterRole(name string) string {
	return `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: ` + name + `}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`
}

const (
	account = `{apiVersion: v1, kind: ServiceAccount, metadata: {name: runner, namespace: elsewhere}}`
	job     = `{apiVersion: batch/v1, kind: Job, metadata: {generateName: migrate-}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: "c:1"}]}}}}`
)

func TestObjectsOfAnyKindAndScopeHealAndArePruned(t *testing.T) {
	t.Parallel()
	g, trial := NewWithT(t), env.Trial(t, framework.Needs(framework.Pods))
	first, second := trial.Namespace()+"-1", trial.Namespace()+"-2"
	role := func(name string) framework.Handle[*rbacv1.ClusterRole] {
		return framework.Get[*rbacv1.ClusterRole](trial, name)
	}
	c := framework.Apply(trial, &clusters.Config{}, shipped(account, job, clusterRole(first), clusterRole(second)))
	appOf(c).Should(report(v1alpha1.ReasonComponentsReady))
	framework.Get[*corev1.ServiceAccount](trial, "runner").Should()
	framework.Get[*batchv1.Job](trial, "migrate-app").Should()

	live := role(first).Should()
	g.Expect(c.Client().Delete(t.Context(), live)).To(Succeed())
	role(first).Should(Not(HaveField("UID", live.UID)))

	c.Update(shipped(clusterRole(second)))
	role(first).ShouldBeAbsent()
	framework.Get[*corev1.ServiceAccount](trial, "runner").ShouldBeAbsent()
	framework.List[*corev1.Pod](trial, "").ShouldBeEmpty()
	appOf(c).Should(HaveField("Status.Objects", ConsistOf(HaveField("Name", second))))

	c.Delete()
	role(second).ShouldBeAbsent()
}

func TestAClusterScopedObjectOfAnotherTrialIsLeftAlone(t *testing.T) {
	t.Parallel()
	first, second := env.Trial(t), env.Trial(t)
	set := shipped(clusterRole(first.Namespace()))
	appOf(framework.Apply(first, &clusters.Config{}, set)).Should(report(v1alpha1.ReasonComponentsReady))
	role := framework.Get[*rbacv1.ClusterRole](first, first.Namespace())
	before := role.Should()

	intruder := framework.Apply(second, &clusters.Config{}, set)
	appOf(intruder).Should(report(v1alpha1.ReasonRefused, "framework.Exclusive()"))
	intruder.Delete()
	role.Should(unchanged(before))
}

func TestASetMayDefineTheKindsThatItUses(t *testing.T) {
	t.Parallel()
	trial := env.Trial(t)
	group := trial.Namespace() + ".example.com"
	c := framework.Apply(trial, &clusters.Config{}, shipped(
		`{apiVersion: `+group+`/v1, kind: Widget, metadata: {name: one}}`,
		`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.`+group+`},
  spec: {group: `+group+`, scope: Namespaced, names: {kind: Widget, plural: widgets},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`))
	appOf(c).Should(report(v1alpha1.ReasonComponentsReady))
	framework.GetUnstructured(trial, schema.GroupVersionKind{Group: group, Version: "v1", Kind: "Widget"}, "one").Should()

	c.Update(shipped(account))
	framework.GetUnstructured(trial, apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"), "widgets."+group).ShouldBeAbsent()
	appOf(c).ShouldStay(report(v1alpha1.ReasonComponentsReady), HaveField("Finalizers", BeEmpty()))
}

func TestAKeyThatLeavesStringDataLeavesTheSecret(t *testing.T) {
	c, _ := run(t, shipped(`{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: "1", b: "2"}}`))
	c.Secret("s").Should(HaveField("Data", HaveLen(2)))
	c.Update(shipped(`{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: "1"}}`))
	c.Secret("s").Should(HaveField("Data", map[string][]byte{"a": []byte("1")}))
}

func TestWhatOthersAddToAShippedObjectStays(t *testing.T) {
	c, _ := run(t, shipped(`{apiVersion: v1, kind: ConfigMap, metadata: {name: certs}, data: {a: "1"}}`))
	edit(t, c, c.ConfigMap("certs").Should(), `[{"op": "add", "path": "/data/b", "value": "2"}, {"op": "replace", "path": "/data/a", "value": "9"}]`)
	c.ConfigMap("certs").ShouldStay(HaveField("Data", map[string]string{"a": "1", "b": "2"}))
}

func TestABadManifestRefusesTheWholeChange(t *testing.T) {
	c, _ := run(t, shipped(account))
	appOf(c).Should(report(v1alpha1.ReasonComponentsReady))
	const good = `{apiVersion: v1, kind: ConfigMap, metadata: {name: good}}`
	for words, bad := range map[string]string{
		"datta":           `{apiVersion: v1, kind: ConfigMap, metadata: {name: bad}, datta: {}}`,
		"expected string": `{apiVersion: v1, kind: ConfigMap, metadata: {name: bad}, data: {a: 1}}`,
		"Gadget":          `{apiVersion: nowhere.example.com/v1, kind: Gadget, metadata: {name: bad}}`,
		"RFC 1123":        `{apiVersion: v1, kind: ConfigMap, metadata: {name: Bad_Name}}`,
		"Required value":  `{apiVersion: v1, kind: Service, metadata: {name: bad}}`,
	} {
		object := &unstructured.Unstructured{} // from Go, as the reader would refuse some itself
		NewWithT(t).Expect(yaml.Unmarshal([]byte(bad), object)).To(Succeed())
		c.Update(shipped(good), fillers.WithComponentSet("app", fillers.WithManifests(object)))
		appOf(c).Should(report(v1alpha1.ReasonRefused, words))
		c.ConfigMap("good").ShouldBeAbsent()
		framework.Get[*corev1.ServiceAccount](c.Trial, "runner").Should()
	}
	c.Update(shipped(good, `{apiVersion: v1, kind: ConfigMap, metadata: {name: a/b}}`))
	appOf(c).Should(report(v1alpha1.ReasonInvalid, `"a/b"`))
}
