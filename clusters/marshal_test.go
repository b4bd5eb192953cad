package clusters_test

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

var samples = flag.String("samples", "testdata", "a directory of YAML files that must survive Load and Marshal")

func marshal(t testing.TB, c *clusters.Config) string {
	t.Helper()
	data, err := clusters.Marshal(c)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// content returns each document of a file as JSON, with scalars as they were written.
func content(t *testing.T, text string) []string {
	t.Helper()
	var plain func(*yaml.Node) any
	plain = func(n *yaml.Node) any {
		if n.Kind == yaml.ScalarNode {
			return n.Value
		}
		object, list := map[string]any{}, []any{}
		for i, child := range n.Content {
			if list = append(list, plain(child)); n.Kind == yaml.MappingNode && i%2 == 1 {
				object[n.Content[i-1].Value] = list[i]
			}
		}
		if n.Kind == yaml.MappingNode {
			return object
		}
		return list
	}
	var documents []string
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var n yaml.Node
		if err := decoder.Decode(&n); errors.Is(err, io.EOF) {
			slices.Sort(documents)
			return documents
		} else if err != nil {
			t.Fatal(err)
		}
		if n.Content[0].Kind == yaml.MappingNode {
			data, _ := json.MarshalIndent(plain(n.Content[0]), "", " ")
			documents = append(documents, string(data))
		}
	}
}

func TestLoadThenMarshalLosesNothing(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(*samples, "*.yaml"))
	if len(paths) == 0 {
		t.Fatalf("no YAML files in %s", *samples)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			original, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			c := load(t, path)
			written := marshal(t, c)
			if diff := cmp.Diff(content(t, string(original)), content(t, written)); diff != "" {
				t.Error(diff)
			}
			again, _ := read(t, "again.yaml", written)
			if diff := cmp.Diff(c, again, ignoreOrigin); diff != "" {
				t.Error(diff)
			}
		})
	}
}

var ignoreOrigin = cmpopts.IgnoreUnexported(clusters.Config{})

func TestMarshalChangesOnlyWhatChanged(t *testing.T) {
	unknown := strings.NewReplacer("    - count: 1\n", "    - count: 1\n      zone: north\n", "      count: 0\n", "      count: 0\n      zone: south\n",
		"    type: cp\n", "    type: cp\n  firmware: uefi\n").Replace(sample(t, "cluster.yaml"))
	groups := func(c *clusters.Config) []anywhere.WorkerNodeGroupConfiguration {
		return c.Cluster.Spec.WorkerNodeGroupConfigurations
	}
	for name, test := range map[string]struct {
		change   func(*clusters.Config)
		from, to string
	}{
		"nothing":  {func(*clusters.Config) {}, "", ""},
		"a scalar": {func(c *clusters.Config) { c.Cluster.Spec.ControlPlaneConfiguration.Count = 5 }, "count: 3 #", "count: 5 #"},
		"a version": {func(c *clusters.Config) { c.Cluster.Spec.KubernetesVersion = "1.40" },
			`"1.30"`, `"1.40"`},
		"to zero":            {func(c *clusters.Config) { c.Datacenter.Spec.IsoBoot = false }, "  isoBoot: true\n", ""},
		"no taints to unset": {func(c *clusters.Config) { c.Cluster.Spec.ControlPlaneConfiguration.Taints = nil }, "    taints: []\n", ""},
		"unset to no taints": {func(c *clusters.Config) { groups(c)[1].Taints = []corev1.Taint{} },
			"harbour-worker\n  clusterNetwork", "harbour-worker\n      taints: []\n  clusterNetwork"},
		"an entry without a name": {func(c *clusters.Config) { groups(c)[0].Count = new(2) }, "- count: 1", "- count: 2"},
		"an entry's name":         {func(c *clusters.Config) { groups(c)[1].Name = "yes" }, "name: storage", `name: "yes"`},
		"an entry removed": {func(c *clusters.Config) { c.Cluster.Spec.WorkerNodeGroupConfigurations = groups(c)[1:] },
			"    - count: 1\n      zone: north\n      machineGroupRef:\n        kind: TinkerbellMachineConfig\n        name: harbour-worker\n", ""},
		"a document's name": {func(c *clusters.Config) { c.MachineConfigs[0].Name = "plane" }, "name: harbour-cp\nspec", "name: plane\nspec"},
		"an empty mapping": {func(c *clusters.Config) { c.MachineConfigs[0].Spec.TemplateRef.Name = "t" },
			"templateRef: {}", "templateRef:\n    name: t"},
	} {
		t.Run(name, func(t *testing.T) {
			loaded, _ := read(t, "c.yaml", unknown)
			c := loaded.DeepCopy()
			test.change(c)
			if diff := cmp.Diff(strings.Replace(unknown, test.from, test.to, 1), marshal(t, c)); diff != "" {
				t.Error(diff)
			}
			if marshal(t, loaded) != unknown {
				t.Error("changing a copy changed the original")
			}
		})
	}
}

func TestMarshalOfAConfigMadeInGo(t *testing.T) {
	c := clusters.New("made")
	c.Hardware, c.MadeUp = nil, clusters.MadeUp{}
	c.ConfigMaps = []*corev1.ConfigMap{{Data: map[string]string{"a": "on", "b": "\n  x\n", "c": "0644", "<<": "\tx\ny", "d": ""}}}
	written := marshal(t, c)
	again, found := read(t, "made.yaml", written)
	c.ConfigMaps[0].APIVersion, c.ConfigMaps[0].Kind = "v1", "ConfigMap"
	if diff := cmp.Diff(c, again, ignoreOrigin); diff != "" || len(found) > 0 {
		t.Error(found, diff)
	}
	if !strings.HasPrefix(written, "apiVersion: anywhere.eks.amazonaws.com/v1alpha1\nkind: Cluster\nmetadata:\n  name: made\n") {
		t.Error(written)
	}
}
