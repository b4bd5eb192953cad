package install_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/install"
)

func binding(namespace string) string {
	return "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b, namespace: " + namespace +
		"}, roleRef: {kind: ClusterRole, name: edit}, subjects: [{kind: ServiceAccount, name: op, namespace: ops}]}\n---\n"
}

func TestANamespaceMovesWithTheRightsInIt(t *testing.T) {
	g := NewWithT(t)
	m, err := readText(deployment("op", `{name: a, args: ["--namespaces=team-a,team-b,kube-system,far"], env: [{name: WATCH_NAMESPACE, value: team-a}]}`)+
		binding("team-a")+binding("team-b")+binding("kube-system"), install.Choice{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(m.Replaced()).To(HaveExactElements("ops", "team-a", "team-b"))
	g.Expect(m.Pod("t").Spec.Containers[0]).To(And(
		HaveField("Args", HaveExactElements("--namespaces=t,kube-system,far")), HaveField("Env", HaveExactElements(HaveField("Value", "t")))))
	g.Expect(m.Pod("ops").Spec.Containers[0].Env[0].Value).To(Equal("team-a"), "on a whole cluster")
}

func TestOnAWholeClusterNothingMoves(t *testing.T) {
	g := NewWithT(t)
	m, err := readText(deployment("op", "{name: a}")+binding("team-a")+`{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: shop}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {a: b}}}`, install.Choice{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(names(m.InPlace())).To(HaveExactElements("Namespace shop", "Namespace ops", "Namespace team-a", "shop ConfigMap c", "ops ConfigMap c", "team-a RoleBinding b"))
	g.Expect(m.InPlace()[0].GetLabels()).To(HaveKeyWithValue("a", "b"))
	g.Expect(m.LeftOut).To(BeEmpty())
	g.Expect(m.Displaced).To(ConsistOf(`ConfigMap "c" of the namespace "shop"`))
}

func TestOfARepeatedKeyTheLastCounts(t *testing.T) {
	g := NewWithT(t)
	m, err := readText(deployment("op", "{name: a, resources: {}, args: [first], resources: {}, image: old, args: [last], image: new}"), install.Choice{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(m.Pod("t").Spec.Containers[0]).To(And(HaveField("Image", "new"), HaveField("Args", HaveExactElements("last"))))
}

func TestWithoutAnOperatorCertificatesHavePlaceholders(t *testing.T) {
	g := NewWithT(t)
	secrets := func(paths ...string) (found []string) {
		bundle, err := install.ReadBundle(paths, strings.NewReader("{apiVersion: v1, kind: Secret, metadata: {name: serving, labels: {own: a}}}"))
		g.Expect(err).NotTo(HaveOccurred())
		for _, obj := range bundle.Plain().Objects {
			if obj.GetKind() == "Secret" {
				found = append(found, obj.GetNamespace()+"/"+obj.GetName()+obj.GetLabels()["own"])
			}
		}
		return found
	}
	g.Expect(secrets(chart)).To(ConsistOf("widgets/serving", "widgets/from-job"), "the licence is for the user to bring")
	g.Expect(secrets(chart, "-")).To(ConsistOf("widgets/servinga", "widgets/from-job"))
}
