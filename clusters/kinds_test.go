package clusters_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters"
)

func TestNothingOfOursIsDroppedWithoutAnError(t *testing.T) {
	const ours = "seatrial.test/v1alpha1"
	for _, test := range []struct{ version, kind, spec, want string }{
		{ours, "Worklaod", "", "2 error doc-kind: did you mean Workload?"},
		{ours, "workload", "", "2 error doc-kind: did you mean Workload?"},
		{ours, "Database", "", "2 error doc-kind: use one of EtcdCluster, Workload"},
		{ours, "", "", "1 error doc-kind: no kind"},
		{"seatrail.test/v1alpha1", "Worklaod", "", "2 error doc-kind: did you mean Workload?"},
		{"v1", "Configmap", "", "2 error doc-kind: did you mean ConfigMap?"},
		{"anywhere.eks.amazonaws.com/v1alpha1", "TinkerbellTemplate", "", "2 error doc-kind: did you mean TinkerbellTemplateConfig?"},
		{"seatrial.test/v1", "Workload", "", "1 error doc-api-version: " + ours},
		{"seatrial.io/v1", "Workload", "", "1 error doc-api-version: " + ours},
		{"apps/v1", "Workload", "", "1 error doc-api-version: " + ours},
		{"anywhere.eks.amazonaws.com/v1alpha1", "EtcdCluster", "", "1 error doc-api-version: " + ours},
		{ours, "Cluster", "", "1 error doc-api-version: anywhere.eks"},

		{ours, "EtcdCluster", "{replcas: 1}", "4 error doc-unknown-field: did you mean replicas?"},
		{ours, "EtcdCluster", "{override: {spec: {template: {spec: {nodeSelecter: {}}}}}}", "4 error doc-unknown-field: did you mean nodeSelector?"},
		{ours, "Workload", "{statefulSet: {spec: {template: {spec: {containers: [{imgae: a}]}}}}}", "4 error doc-unknown-field: did you mean image?"},
		{ours, "ComponentSet", "{highAvailability: {workloads: [{tolerations: [{efect: a}]}]}}", "4 error doc-unknown-field: did you mean effect?"},
		{ours, "ConfigConstraint", "{schema: {items: {maximun: 1}}}", "4 error doc-unknown-field: did you mean maximum?"},
		{ours, "ConfigConstraint", "{schema: {additionalProperties: {tpye: string}}}", "4 error doc-unknown-field: did you mean type?"},

		{ours, "EtcdCluster", "{replicas: 3, Replicas: 5}", "4 error doc-duplicate: spec.replicas is also set"},
		{ours, "EtcdCluster", "{override: {metadata: {labels: {a: b}}}, override: {metadata: {labels: {c: d}}}}", "4 error doc-duplicate: spec.override is also set"},
		{ours, "EtcdCluster", "{replicas: 3}\n---\n{apiVersion: " + ours + ", kind: EtcdCluster, metadata: {name: a}}", "6 error doc-duplicate: also defined at a.yaml:1"},
		{ours, "EtcdCluster", "{replicas: 3, replicas: 3}", "4 warning doc-duplicate: spec.replicas is also set"},
		{ours, "EtcdCluster", "{}\n---\n{apiVersion: " + ours + ", kind: EtcdCluster, metadata: {name: a}}", "6 warning doc-duplicate: also defined at a.yaml:1"},

		{ours, "ConfigConstraint", "{schema: {additionalProperties: false, items: [{type: string}]}}", ""},
		{"kueue.x-k8s.io/v1beta1", "Workload", "{a: b}", ""},
		{"scheduling.k8s.io/v1alpha1", "Workload", "{a: b}", ""},
		{"etcd.aenix.io/v1alpha1", "EtcdCluster", "{a: b}", ""},
		{"shop.test/v1alpha1", "Database", "", ""},
		{"v1", "ComponentStatus", "", ""},
		{"anywhere.eks.amazonaws.com/v1alpha1", "CloudStackMachineConfig", "", ""},
	} {
		t.Run(test.version+" "+test.kind+" "+test.spec, func(t *testing.T) {
			text := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: a}\nspec: %s\n", test.version, test.kind, test.spec)
			c := new(clusters.Config)
			if err := (clusters.Loader{}).Load(c, source("a.yaml", text)); (err != nil) != strings.Contains(test.want, " error ") {
				t.Errorf("got the error %v", err)
			}
			if test.want != "" {
				expectFindings(t, c.Findings(), test.want)
			}
		})
	}
}

func TestHugeFilesGetAShortRefusal(t *testing.T) {
	if testing.Short() {
		t.Skip("files of this size are slow to read under the race detector")
	}
	const header = "hostname,ip_address,netmask,gateway,nameservers,mac,disk,labels\n"
	const row = "a,10.0.0.5,255.0.0.0,10.0.0.1,10.0.0.2,02:00:00:00:00:01,/dev/sda,\n"
	for name, test := range map[string]struct{ text, says string }{
		"long row.csv":       {header + "\n\n" + strings.Repeat("a", 1<<20), "long row.csv:4: error: the row is longer than the limit of 64 KiB"},
		"commas.csv":         {header + strings.Repeat(",", 1<<20), "64 KiB"},
		"row of lines.csv":   {header + strings.Repeat("\"\n\",", 1<<18), "64 KiB"},
		"short rows.csv":     {header + strings.Repeat("a\n", 100_000), "99995 more findings"},
		"wrong rows.csv":     {header + strings.Repeat("A,b,c,d,,f,g,h\n", 100_000), "the rest of this long file is not read"},
		"repeated rows.csv":  {header + strings.Repeat(row, 1_000), "994 more findings"},
		"nameservers.csv":    {header + strings.Repeat(strings.Replace(row, "10.0.0.2", strings.Repeat("a|", 30_000), 1), 51), "more than 1500000 labels, nameservers"},
		"commas.yaml":        {"a: [" + strings.Repeat("a,", 1<<20) + "]", "more than 600000 commas"},
		"documents.yaml":     {strings.Repeat("a\n---\n", 60_000), "more than 50000 documents"},
		"wrong entries.yaml": {"apiVersion: seatrial.test/v1alpha1\nkind: Workload\nspec: {configs: [" + strings.Repeat("a,", 1_000) + "]}", "995 more findings"},
		"long kind.yaml":     {"apiVersion: seatrial.test/v1alpha1\nkind: " + strings.Repeat("a", 1<<16), "the kind"},
	} {
		t.Run(name, func(t *testing.T) {
			_, found := read(t, name, test.text)
			if text := fmt.Sprint(found.Err()); !strings.Contains(text, test.says) || len(text) > 8<<10 {
				t.Errorf("got %d bytes, want a few that say %q:\n%.1000s", len(text), test.says, text)
			}
		})
	}
	t.Run("blank lines are no row", func(t *testing.T) {
		c, found := read(t, "a.csv", header+strings.Repeat("\n", 1<<17)+row)
		if expectFindings(t, found); len(c.Hardware) != 1 {
			t.Errorf("got %v", c.Hardware)
		}
	})
}
