package check_test

import (
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/fillers"
)

func TestWhatEKSAnywhereReadsStrictlyIsAnErrorAndStillLoads(t *testing.T) {
	yaml, _ := files(t, build(t))
	cluster, _, _ := strings.Cut(yaml, "---\n")
	for name, test := range map[string]struct {
		old, with, rule string
		severity        finding.Severity
	}{
		"a field of the Cluster":      {"count: 3", "count: 3\n    colour: red", "doc-unknown-field", finding.Error},
		"a field of its metadata":     {"  name: prod", "  name: prod\n  colour: red", "doc-unknown-field", finding.Error},
		"a field of the datacenter":   {"  tinkerbellIP", "  colour: red\n  tinkerbellIP", "doc-unknown-field", finding.Error},
		"a field of a machine config": {"  osFamily", "  colour: red\n  osFamily", "doc-unknown-field", finding.Warning},
		"a key of the datacenter":     {"  tinkerbellIP", "  isoBoot: false\n  isoBoot: false\n  tinkerbellIP", "doc-duplicate", finding.Error},
		"a key in another case":       {"count: 3", "Count: 3\n    count: 3", "doc-duplicate", finding.Warning},
		"a key of a machine config":   {"  osFamily", "  osFamily: redhat\n  osFamily", "doc-duplicate", finding.Warning},
		"the Cluster twice":           {"---\n", "---\n" + cluster + "---\n", "doc-duplicate", finding.Error},
		"a number in quotes":          {"count: 3", `count: "3"`, "doc-form", finding.Error},
	} {
		t.Run(name, func(t *testing.T) {
			config := new(clusters.Config)
			text := strings.Replace(yaml, test.old, test.with, 1)
			if err := (clusters.Loader{}).Load(config, clusters.Source{Name: "cluster.yaml", Reader: strings.NewReader(text)}); err != nil {
				t.Fatal(err)
			}
			found := check.Create(config)
			if len(found) != 1 || found[0].Rule != test.rule || found[0].Severity != test.severity || !found[0].Waivable() || found[0].Line == 0 {
				t.Errorf("want one %s of %s that can be waived, got %q", test.severity, test.rule, found)
			}
			if raised := config.Findings().Errors(); len(raised) > 0 {
				t.Errorf("checking changed the findings of the config: %q", raised)
			}
		})
	}
}

func TestWhatAnAPIServerRefusesIsAnErrorAndStillLoads(t *testing.T) {
	const configMap, pod = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"
	const set = "apiVersion: seatrial.test/v1alpha1\nkind: ComponentSet\nmetadata: {name: a}\n"
	for text, rule := range map[string]string{
		pod + "spec: {instances: 4}":             "doc-unknown-field",
		pod + "spec: {nodeSelector: {ssd: yes}}": "doc-form",
		configMap + "settings: {a: b}":           "doc-unknown-field",
		configMap + "Data: {a: b}":               "doc-unknown-field",
		configMap + "data: {port: 8080}":         "doc-form",
		configMap + "data: {debug: true}":        "doc-form",
		configMap + "data: {debug: off}":         "doc-form",
		set + "spec: {manifests: [{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {instances: 4}}]}": "doc-unknown-field",

		configMap + `data: {a: "1", b: !!str 2, c: 2026-01-02, d: 1.2.3, e: null}`: "",
	} {
		t.Run(text, func(t *testing.T) {
			config := new(clusters.Config)
			if err := (clusters.Loader{}).Load(config, clusters.Source{Name: "a.yaml", Reader: strings.NewReader(text)}); err != nil {
				t.Fatal(err)
			}
			found := check.Create(config)
			if rule == "" && len(found) == 0 {
				return
			}
			if len(found) != 1 || found[0].Rule != rule || found[0].Severity != finding.Error || !found[0].Waivable() || found[0].Line != 4 {
				t.Errorf("want one error of %q on line 4 that can be waived, got %q", rule, found)
			}
		})
	}
}

func TestWhatAServerAddsIsNoFinding(t *testing.T) {
	yaml, csv := files(t, build(t))
	exported := strings.ReplaceAll(yaml, "\nmetadata:\n", `
status:
  childrenReconciledGeneration: 3
  conditions: [{type: Ready, status: "True", severity: Info, lastTransitionTime: "2026-01-02T15:04:05Z"}]
metadata:
  namespace: default
  uid: 0b0e6c1e
  resourceVersion: "7"
  generation: 2
  creationTimestamp: "2026-01-02T15:04:05Z"
  finalizers: [clusters.anywhere.eks.amazonaws.com/finalizer]
  annotations: {anywhere.eks.amazonaws.com/management-components-version: v0.24.1}
  ownerReferences: [{apiVersion: anywhere.eks.amazonaws.com/v1alpha1, kind: Cluster, name: prod, uid: 0b0e6c1e}]
  managedFields: [{manager: eks-a-cli, operation: Apply, fieldsType: FieldsV1, fieldsV1: {"f:spec": {}}}]
`)
	if found := check.Create(load(exported, csv)); exported == yaml || len(found) > 0 {
		t.Errorf("got %q", found)
	}
}

func TestAnUntypedCompanionIsPointedToItsField(t *testing.T) {
	found := check.Create(build(t, fillers.WithOIDCIdentityProviderRef("sso"), others(object("OIDCConfig", "sso", nil))))
	if len(found.Errors()) != 1 || !strings.Contains(found[0].Message, "put it in Config.OIDCConfigs as an anywhere.OIDCConfig") {
		t.Errorf("got %q", found)
	}
}
