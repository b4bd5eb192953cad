package clusters_test

import (
	"errors"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/clusters"
)

func TestWhatLiesAboutInADirectory(t *testing.T) {
	rows := sample(t, "hardware.csv")
	for name, test := range map[string]struct {
		files  map[string]string
		want   []string
		others int
	}{
		"hidden files and prose": {files: map[string]string{".github/ci.yaml": "[", ".sops.yaml": "[", "README.md": "["}},
		"a plain object":         {files: map[string]string{"s.yaml": doc("v1", "Service", "a", "") + doc("rbac.authorization.k8s.io/v1", "Role", "a", "")}, others: 2},
		"a kustomization and its patches": {
			files: map[string]string{
				"o/kustomization.yaml": "patches: [{path: a.yaml}]\npatchesStrategicMerge: [./b.yaml]\n", "o/a.yaml": eksa("Cluster", "a", ""), "o/b.yaml": eksa("Cluster", "a", ""),
			},
			want: []string{"0 warning doc-left-out: a patch of o/kustomization.yaml", "0 warning doc-left-out: a patch", "1 warning doc-left-out: kustomize is not run"},
		},
		"Flux": {
			files: map[string]string{"gotk.yaml": doc("source.toolkit.fluxcd.io/v1", "GitRepository", "a", "") +
				"apiVersion: v1\nkind: Namespace\nmetadata: {name: flux-system, labels: {app.kubernetes.io/part-of: flux}}\n"},
			want: []string{"1 warning doc-left-out: 2 documents (GitRepository, Namespace) are left out, since Flux"},
		},
		"a custom resource beside a plain object": {
			files: map[string]string{"m.yaml": doc("v1", "Service", "a", "") + doc("cluster.x-k8s.io/v1beta1", "Cluster", "b", "")},
			want:  []string{"6 warning doc-left-out: (Cluster) is left out, since the custom resources"}, others: 1,
		},
		"a Helm chart": {
			files: map[string]string{
				"chart/Chart.yaml": "apiVersion: v2\nname: app\n", "chart/values.yaml": "kind: ConfigMap\nreplicas: 1\n",
				"chart/templates/c.yaml": "apiVersion: anywhere.eks.amazonaws.com/v1alpha1\nkind: Cluster\nmetadata:\n  name: '{{ .Values.name }}'\n",
				"chart/templates/d.yaml": "apiVersion: v1\nkind: Service\n{{- with $.ports }}\n",
			},
			want: []string{"1 warning doc-left-out: only Kubernetes objects", "0 warning doc-left-out: Helm", "0 warning doc-left-out: Helm", "1 warning doc-left-out: only Kubernetes"},
		},
		"templates without a chart": {
			files: map[string]string{
				"t.yaml": "apiVersion: anywhere.eks.amazonaws.com/v1alpha1\nkind: Cluster\nmetadata:\n  name: {{ .Values.name }}\n",
				"u.yaml": "apiVersion: v1\nkind: Service\n{% if ports %}\n",
			},
			want: []string{"0 warning doc-left-out: Helm", "0 warning doc-left-out: a template that does not parse"},
		},
		"other tools and providers": {
			files: map[string]string{
				"s.yaml": doc("skaffold/v4beta1", "Config", "a", "") + doc("v1", "Secret", "a", "sops: {version: x}"),
				"v.yaml": eksa("Cluster", "v", "datacenterRef: {kind: VSphereDatacenterConfig, name: v}"),
			},
			want: []string{"1 warning doc-left-out: (Config)", "6 warning doc-left-out: encrypted", "0 warning doc-left-out: not on bare metal"},
		},
		"a stray separator": {
			files: map[string]string{"o.yaml": eksa("GitOpsConfig", "a", "") + "spec: {}\n"}, want: []string{"6 error doc-kind: no kind"}, others: 2,
		},
		"what is no manifest": {
			files: map[string]string{"empty.yaml": "# anywhere.eks.amazonaws.com/v1alpha1\n", "play.yml": "- hosts: all\n", "tsconfig.json": "{ /* a */ \"b\": [ }"},
			want:  []string{"0 warning doc-left-out: no Kubernetes object", "0 warning doc-left-out: no Kubernetes object", "0 warning doc-left-out: no Kubernetes object"},
		},
		"tables that are no inventory": {
			files: map[string]string{"costs.csv": "item,price\n", "dns.csv": "hostname,ip_address\na,10.0.0.1\n", "e.csv": "PK\x00"},
			want:  []string{"0 warning doc-left-out: columns of an inventory", "0 warning doc-left-out: columns of an inventory", "0 warning doc-left-out: not text"},
		},
		"the generated copy": {
			files: map[string]string{"a/a-eks-a-cluster.yaml": cluster("a", "eksaVersion: v0.24.0")},
			want:  []string{"0 warning doc-left-out: the copy that eksctl anywhere makes of c.yaml"},
		},
		"a broken manifest":         {files: map[string]string{"s.yaml": "apiVersion: v1\nkind: [\n"}, want: []string{"2 error doc-syntax: parse"}},
		"a broken manifest in JSON": {files: map[string]string{"s.json": `{"apiVersion": "v1", "kind": [}`}, want: []string{"1 error doc-syntax: parse"}},
		"a broken manifest with braces in a value": {
			files: map[string]string{"s.yaml": "apiVersion: v1\ndata: {a: '{{ $labels.x }}'}\nkind: [\n"}, want: []string{"3 error doc-syntax: parse"},
		},
		"a misspelt kind":       {files: map[string]string{"s.yaml": doc("v1", "ConfigMpa", "a", "")}, want: []string{"2 error doc-kind: ConfigMap?"}, others: 1},
		"a faulty inventory":    {files: map[string]string{"more.csv": replace("netmask", "mask")(rows)}, want: []string{"1 error csv-columns: netmask"}},
		"an empty hardware.csv": {files: map[string]string{"b/hardware.csv": ""}, want: []string{"0 error csv-syntax: empty"}},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"c.yaml": cluster("a") + parts(""), "machines.csv": rows}
			maps.Copy(files, test.files)
			inDirectory(t, files)
			fleet := loadFleet(t, ".")
			c := fleet[0]
			expectFindings(t, c.Findings(), test.want...)
			if len(fleet) != 1 || len(c.Others) != test.others {
				t.Errorf("%d Configs, with the others %v", len(fleet), c.Others)
			}
			c.Others = nil
			if diff := cmp.Diff(load(t, "c.yaml", "machines.csv"), c, ignoreOrigin); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAFileOfADirectoryThatIsNamedIsReadOnceAndWhole(t *testing.T) {
	inDirectory(t, map[string]string{
		"d/a-eks-a-cluster.yaml": cluster("a"), "d/pool.yaml": doc("metallb.io/v1beta1", "IPAddressPool", "p", ""), "d/h.csv": sample(t, "hardware.csv"),
	})
	if err := errors.Join(os.Symlink("h.csv", "d/link.csv"), os.Symlink("absent", "d/x.yaml"), os.Symlink(".", "d/y")); err != nil {
		t.Fatal(err)
	}
	c := load(t, "d", "./d/pool.yaml", "d/h.csv")
	expectFindings(t, c.Findings(), "0 warning doc-left-out: no regular file", "0 warning doc-left-out: link to a directory")
	if c.Cluster == nil || len(c.Others) != 1 || len(c.Hardware) != 5 {
		t.Errorf("%+v", c)
	}
	if c := loadAll(new(clusters.Config), clusters.Source{Name: "d", CSV: true}); c.Cluster != nil || len(c.Hardware) != 5 {
		t.Errorf("as the inventory, the directory gives %+v", c)
	}
}

func TestADirectoryThatGivesNothingIsAnError(t *testing.T) {
	inDirectory(t, map[string]string{"empty/README.md": "", "foreign/values.yaml": "a: 1\n"})
	for path, want := range map[string]string{"empty": "holds no YAML, JSON or CSV file", "foreign": "every file of the directory is left out"} {
		if _, err := clusters.Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", path, err)
		}
	}
}
