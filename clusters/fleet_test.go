package clusters_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/finding"
)

// inDirectory makes a directory of files the working directory.
func inDirectory(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o750), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

// doc returns a document of three lines and a separator. Its name may start with a namespace and a slash.
func doc(version, kind, name, rest string) string {
	namespace, name := filepath.Split(name)
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s, namespace: %q}\n%s\n---\n", version, kind, name, strings.TrimSuffix(namespace, "/"), rest)
}

func eksa(kind, name, spec string) string {
	return doc("anywhere.eks.amazonaws.com/v1alpha1", kind, name, "spec: {"+spec+"}")
}

// cluster refers to the datacenter dc and the machine config cp.
func cluster(name string, more ...string) string {
	return eksa("Cluster", name, strings.Join(append(more, "datacenterRef: {kind: TinkerbellDatacenterConfig, name: dc}",
		"controlPlaneConfiguration: {machineGroupRef: {kind: TinkerbellMachineConfig, name: cp}}"), ", "))
}

func parts(namespace string) string {
	return eksa("TinkerbellDatacenterConfig", namespace+"dc", "") + eksa("TinkerbellMachineConfig", namespace+"cp", "")
}

func workload(name, spec string) string {
	return doc("seatrial.test/v1alpha1", "Workload", name, "spec: {"+spec+"}")
}

func configMap(name string) string { return doc("v1", "ConfigMap", name, "") }

const managed = "managementCluster: {name: mgmt}"

// describe lists the documents of a Config as name@file:line, and then its findings.
func describe(c *clusters.Config) string {
	var words []string
	add := func(path string, o metav1.Object) {
		file, line := c.Position(path)
		words = append(words, fmt.Sprintf("%s@%s:%d", o.GetName(), file, line))
	}
	fields := reflect.ValueOf(c).Elem()
	for field := range fields.Type().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch value := fields.FieldByIndex(field.Index); {
		case !field.IsExported() || value.IsZero():
		case value.Kind() == reflect.Pointer:
			add(name, value.Interface().(metav1.Object))
		case value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Pointer:
			for i := range value.Len() {
				add(fmt.Sprintf("%s[%d]", name, i), value.Index(i).Interface().(metav1.Object))
			}
		}
	}
	for _, f := range c.Findings() {
		words = append(words, fmt.Sprintf("%s:%s@%s:%d", f.Severity, f.Rule, f.File, f.Line))
	}
	return strings.Join(words, " ")
}

func loadFleet(t *testing.T, paths ...string) []*clusters.Config {
	t.Helper()
	fleet, err := clusters.LoadFleet(paths...)
	if err != nil && !errors.As(err, new(finding.Finding)) {
		t.Fatal(err)
	}
	broken := false
	for _, c := range fleet {
		broken = broken || strings.Contains(describe(c), "error:doc-")
	}
	if broken && err == nil {
		t.Error("a Config has an error, and LoadFleet returned none")
	}
	return fleet
}

func TestEachClusterOfAFleetGetsItsOwn(t *testing.T) {
	for name, test := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"the same names in two files": {
			map[string]string{"a.yaml": cluster("a") + parts(""), "b.yaml": parts("") + cluster("b")},
			[]string{"a@a.yaml:1 dc@a.yaml:6 cp@a.yaml:11", "b@b.yaml:11 dc@b.yaml:1 cp@b.yaml:6"},
		},
		"the same names in two namespaces": {
			map[string]string{"f.yaml": cluster("x/a") + cluster("y/b") + parts("y/") + parts("x/")},
			[]string{"a@f.yaml:1 dc@f.yaml:21 cp@f.yaml:26", "b@f.yaml:6 dc@f.yaml:11 cp@f.yaml:16"},
		},
		"the same names in two directories": {
			map[string]string{"a/c.yaml": cluster("a"), "a/p.yaml": parts(""), "b/c.yaml": cluster("b"), "b/p.yaml": parts("")},
			[]string{"a@a/c.yaml:1 dc@a/p.yaml:1 cp@a/p.yaml:6", "b@b/c.yaml:1 dc@b/p.yaml:1 cp@b/p.yaml:6"},
		},
		"the file comes before the namespace, and that before the directory": {
			map[string]string{"a/c.yaml": cluster("x/a") + parts("wrong/"), "a/p.yaml": cluster("x/b"), "z/p.yaml": parts("x/")},
			[]string{"a@a/c.yaml:1 dc@a/c.yaml:6 cp@a/c.yaml:11", "b@a/p.yaml:1 dc@z/p.yaml:1 cp@z/p.yaml:6"},
		},
		"what both refer to is in both, with its finding": {
			map[string]string{"c.yaml": cluster("a") + cluster("b"), "p.yaml": strings.Replace(parts(""), "cp, namespace", "cp, namspace", 1)},
			[]string{
				"a@c.yaml:1 dc@p.yaml:1 cp@p.yaml:6 warning:doc-unknown-field@p.yaml:8",
				"b@c.yaml:6 dc@p.yaml:1 cp@p.yaml:6 warning:doc-unknown-field@p.yaml:8",
			},
		},
		"two Clusters of one name stay": {
			map[string]string{"a.yaml": cluster("a") + cluster("x/a"), "b.yaml": cluster("a")},
			[]string{"a@a.yaml:1", "a@a.yaml:6", "a@b.yaml:1"},
		},
		"a Cluster that its file repeats is one": {
			map[string]string{"a.yaml": cluster("a") + cluster("b") + cluster("a")},
			[]string{"a@a.yaml:11 warning:doc-duplicate@a.yaml:11", "b@a.yaml:6"},
		},
		"templates and companions follow their refs": {
			map[string]string{
				"a.yaml": cluster("a", "identityProviderRefs: [{kind: OIDCConfig, name: id}]", "gitOpsRef: {kind: GitOpsConfig, name: git}"),
				"b.yaml": cluster("b", "identityProviderRefs: [{kind: AWSIamConfig, name: id}]", "gitOpsRef: {kind: FluxConfig, name: git}") +
					eksa("TinkerbellMachineConfig", "cp", "templateRef: {name: t}"),
				"c.yaml": eksa("OIDCConfig", "id", "") + eksa("AWSIamConfig", "id", "") + eksa("FluxConfig", "git", "") + eksa("GitOpsConfig", "git", "") +
					eksa("TinkerbellTemplateConfig", "t", ""),
			},
			[]string{"a@a.yaml:1 cp@b.yaml:6 t@c.yaml:21 id@c.yaml:1 git@c.yaml:16", "b@b.yaml:1 cp@b.yaml:6 t@c.yaml:21 id@c.yaml:6 git@c.yaml:11"},
		},
		"what nothing refers to finds a home": {
			map[string]string{
				"a/c.yaml": cluster("a", managed) + configMap("of-file"), "a/d.yaml": configMap("of-directory"), "a/apps/d.yaml": configMap("below"),
				"a/w.yaml": workload("named", "clusterName: b, configs: [{name: c, templateRef: template}]") + configMap("beside"),
				"b.yaml":   cluster("b", managed), "m.yaml": cluster("mgmt"), "rest.yaml": configMap("rest") + configMap("template"),
			},
			[]string{
				"a@a/c.yaml:1 below@a/apps/d.yaml:1 of-file@a/c.yaml:6 of-directory@a/d.yaml:1",
				"b@b.yaml:1 named@a/w.yaml:1 beside@a/w.yaml:6 template@rest.yaml:6", "mgmt@m.yaml:1 rest@rest.yaml:1",
			},
		},
		"an unused document does not replace one in use": {
			map[string]string{"a.yaml": cluster("a") + parts(""), "b.yaml": cluster("b") + parts(""), "c.yaml": parts("x/") + eksa("TinkerbellMachineConfig", "cp", "")},
			[]string{"a@a.yaml:1 dc@a.yaml:6 cp@a.yaml:11 dc@c.yaml:1 cp@c.yaml:6 warning:doc-duplicate@a.yaml:11", "b@b.yaml:1 dc@b.yaml:6 cp@b.yaml:11"},
		},
		"a finding is with its document": {
			map[string]string{"f.yaml": cluster("a") + cluster("b", "kubernetesVersion: []")},
			[]string{"a@f.yaml:1", "b@f.yaml:6 error:doc-syntax@f.yaml:9"},
		},
		"a broken file of a cluster reaches those that may lack a part of it": {
			map[string]string{"a.yaml": cluster("a") + "kind: [", "b.yaml": cluster("b") + parts(""), "c.yaml": cluster("c")},
			[]string{"a@a.yaml:1 dc@b.yaml:6 cp@b.yaml:11 error:doc-syntax@a.yaml:6", "b@b.yaml:1 dc@b.yaml:6 cp@b.yaml:11", "c@c.yaml:1 dc@b.yaml:6 cp@b.yaml:11 error:doc-syntax@a.yaml:6"},
		},
		"any other broken file reaches all": {
			map[string]string{"a.yaml": cluster("a"), "b.yaml": cluster("b"), "c.yaml": eksa("Clustre", "c", ""), "kustomization.yaml": "resources: []"},
			[]string{"a@a.yaml:1 c@c.yaml:1 error:doc-kind@c.yaml:2 warning:doc-left-out@kustomization.yaml:1", "b@b.yaml:1 error:doc-kind@c.yaml:2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			inDirectory(t, test.files)
			var got []string
			for _, c := range loadFleet(t, ".") {
				got = append(got, describe(c))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAFleetOfOneIsWhatLoadGives(t *testing.T) {
	foreign := filepath.Join(t.TempDir(), "capi.yaml")
	if err := os.WriteFile(foreign, []byte(doc("cluster.x-k8s.io/v1beta1", "Cluster", "other", "")), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, paths := range [][]string{{}, {"testdata/extras.yaml"}, {"testdata/cluster.yaml", "testdata/extras.yaml", "testdata/hardware.csv", foreign}} {
		if fleet := loadFleet(t, paths...); len(fleet) != 1 || !reflect.DeepEqual(fleet[0], load(t, paths...)) {
			t.Errorf("%v gives %+v", paths, fleet)
		}
	}
	if fleet, err := clusters.LoadFleet("testdata/absent.yaml"); fleet != nil || !errors.Is(err, fs.ErrNotExist) {
		t.Error(fleet, err)
	}
}

func TestAFleetSharesOneInventory(t *testing.T) {
	rows := strings.SplitAfter(sample(t, "hardware.csv"), "\n")
	inDirectory(t, map[string]string{
		"a/c.yaml": cluster("a"), "a/hardware.csv": rows[0] + rows[1] + rows[2],
		"b/c.yaml": cluster("b"), "b/hardware.csv": rows[0] + rows[2] + rows[3] + "short,row\n",
	})
	fleet := loadFleet(t, ".")
	a, b := fleet[0], fleet[1]
	if len(a.Hardware) != 3 || &a.Hardware[0] != &b.Hardware[0] || cap(a.Hardware) != 3 {
		t.Fatalf("%v and %v are not one list of three", a.Hardware, b.Hardware)
	}
	for _, c := range fleet {
		expectFindings(t, c.Findings(), "4 error csv-syntax: 2 cells")
		if file, line := c.Position("hardware[cp-3].mac"); file != "b/hardware.csv" || line != 3 {
			t.Error(file, line)
		}
	}
	if _, err := clusters.LoadFleet("."); strings.Count(err.Error(), "csv-syntax") != 1 {
		t.Errorf("the error is not there once: %v", err)
	}
	if _, err := clusters.Load("."); !strings.Contains(err.Error(), "LoadFleet") {
		t.Error(err)
	}
}
