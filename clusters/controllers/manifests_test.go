package controllers_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

// widgets defines a kind in two versions, between which a webhook converts.
func widgets(group string) string {
	const version = `served: true, schema: {openAPIV3Schema: {type: object}}}`
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.` + group + `},
  spec: {group: ` + group + `, scope: Namespaced, names: {kind: Widget, plural: widgets},
    conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: hook, namespace: shop}}}},
    versions: [{name: v1, storage: false, ` + version + `, {name: v2, storage: true, ` + version + `]}}`
}

func widget(group, name string) string {
	return `{apiVersion: ` + group + `/v1, kind: Widget, metadata: {name: ` + name + `}}`
}

func webhook(kind string) string {
	return `{apiVersion: admissionregistration.k8s.io/v1, kind: ` + kind + `, metadata: {name: all}, webhooks: [{name: all.example.com,
  admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {name: hook, namespace: shop}},
  rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"]}]}]}`
}

func TestWhatNeedsAContainerToAnswerIsLeftOutAndNamed(t *testing.T) {
	t.Parallel()
	g, trial := NewWithT(t), env.Trial(t)
	group := trial.Namespace() + ".example.com"
	c := framework.Apply(trial, &clusters.Config{}, shipped(webhook("ValidatingWebhookConfiguration"), account), documents(
		widget(group, "one"), widgets(group), webhook("MutatingWebhookConfiguration"), widget("elsewhere.example.com", "two"),
		`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.api.`+group+`}, spec: {service: {name: hook, namespace: shop}}}`))

	appOf(c).Should(report(v1alpha1.ReasonComponentsReady, `ValidatingWebhookConfiguration "all" is left out`))
	framework.GetUnstructured(trial, schema.GroupVersionKind{Group: group, Version: "v2", Kind: "Widget"}, "one").Should()
	var leftOut []string
	for _, o := range c.LeftOut() {
		leftOut = append(leftOut, o.Kind+":"+o.Part)
	}
	g.Expect(leftOut).To(ConsistOf("CustomResourceDefinition:conversion webhook", "MutatingWebhookConfiguration:", "ValidatingWebhookConfiguration:", "APIService:", "Widget:"))
}

func TestSetsShareACRDThatTheyRepeat(t *testing.T) {
	t.Parallel()
	trial := env.Trial(t)
	group := trial.Namespace() + ".example.com"
	second := `{OURS, kind: ComponentSet, metadata: {name: second}, spec: {manifests: [` + widgets(group) + `, ` + widget(group, "two") + `]}}`
	c := framework.Apply(trial, &clusters.Config{}, shipped(widgets(group), widget(group, "one")), documents(second))
	appOf(c).Should(report(v1alpha1.ReasonComponentsReady))
	framework.Get[*v1alpha1.ComponentSet](trial, "second").Should(report(v1alpha1.ReasonComponentsReady))

	c.Update(documents(strings.Replace(second, "plural: widgets", "plural: widgets, shortNames: [w]", 1)))
	framework.List[*v1alpha1.ComponentSet](trial, "").Should(ContainElement(report(v1alpha1.ReasonRefused, "another spec, from ComponentSet")))
}

func TestACRDThatTheEnvHasIsPassedOver(t *testing.T) {
	crd := v1alpha1.CRDs()[0]
	text, err := yaml.Marshal(crd)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	c, g := run(t, documents(string(text), account))
	g.Expect(c.Config().Others).To(HaveLen(2))
	g.Expect(c.Objects()).To(HaveLen(1))
}

func TestNamespacesStayApartOnlyWhereNamesClash(t *testing.T) {
	settings := func(namespace string) string {
		return `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: ` + namespace + `}, data: {of: ` + namespace + `}}`
	}
	c, _ := run(t, documents(account, settings("elsewhere"), settings("staging"), `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding,
  metadata: {name: b, namespace: third}, roleRef: {kind: Role, name: r}, subjects: [{kind: ServiceAccount, name: runner, namespace: elsewhere}]}`))
	c.ConfigMap("settings").Should(HaveField("Data", HaveKeyWithValue("of", "elsewhere")))
	c.ConfigMap("settings").In(c.Namespace() + "-staging").Should(HaveField("Data", HaveKeyWithValue("of", "staging")))
	framework.Get[*rbacv1.RoleBinding](c.Trial, "b").Should(HaveField("Subjects", ConsistOf(HaveField("Namespace", c.Namespace()))))
}

func TestADaemonSetOnNoNodeKeepsItsSetFromBeingReady(t *testing.T) {
	daemons := func(role string) string {
		return `{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: d}, spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {nodeSelector: {node-role.kubernetes.io/` + role + `: ""}, containers: [{name: c, image: i}]}}}}`
	}
	c, _ := run(t, shipped(daemons("wrker")))
	appOf(c).Should(report(v1alpha1.ReasonComponentsNotReady, "selects no node", "wrker"))
	framework.Get[*appsv1.DaemonSet](c.Trial, "d").ShouldNot(match.BeReady())
	c.Update(shipped(daemons("worker")))
	appOf(c).Should(report(v1alpha1.ReasonComponentsReady))
}

func TestASetNamesAWebhookThatDoesNotAnswer(t *testing.T) {
	t.Parallel()
	g, trial := NewWithT(t), env.Trial(t, framework.ExpectReconcileErrors("failed calling webhook"))
	var fixture unstructured.Unstructured
	g.Expect(yaml.Unmarshal([]byte(strings.NewReplacer(
		"name: all}", "name: "+trial.Namespace()+"}", `resources: ["*"]`, `resources: [podtemplates]`,
		"sideEffects:", "namespaceSelector: {matchLabels: {"+corev1.LabelMetadataName+": "+trial.Namespace()+"}}, sideEffects:",
	).Replace(webhook("ValidatingWebhookConfiguration"))), &fixture)).To(Succeed())
	g.Expect(trial.Client().Create(t.Context(), &fixture)).To(Succeed())
	probe := &corev1.PodTemplate{Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Image: "i"}}}}}
	probe.Name = "probe"
	// The API server learns of a webhook a moment after it has stored it.
	g.Eventually(func() error { return trial.Client().Create(t.Context(), probe, client.DryRunAll) }, "30s").Should(MatchError(ContainSubstring("failed calling webhook")))

	c := framework.Apply(trial, &clusters.Config{}, shipped(`{apiVersion: v1, kind: PodTemplate, metadata: {name: p}, template: {spec: {containers: [{name: c, image: i}]}}}`))
	appOf(c).Should(report(v1alpha1.ReasonRefused, "failed calling webhook"))
}

func TestTheAPIServerJudgesAFieldThatTheReaderDoesNotKnow(t *testing.T) {
	t.Parallel()
	_, err := framework.TryApply(t.Context(), env.Trial(t, framework.WaiveRules("doc-unknown-field")), &clusters.Config{}, fill.Func(func(c *clusters.Config) error {
		return clusters.Loader{}.Load(c, clusters.Source{Name: "a.yaml", Reader: strings.NewReader(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}, quantumTokens: true}`)})
	}))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring(`unknown field "quantumTokens"`)))
}
