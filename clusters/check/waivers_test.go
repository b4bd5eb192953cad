package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/fillers"
)

// Each case has a fault that is waived and one that is not, and says what must be left: the other fault, or the first.
func TestAWaiverHidesNoOtherRule(t *testing.T) {
	tooMany := []string{"count: 1", "count: 9"}
	for _, test := range []struct {
		waived, left string
		edits        []string // pairs, for the YAML and the CSV alike
	}{
		{"csv-labels", "hw-count", append(tooMany, "type=control-plane", "type=control-plane|!")},
		{"csv-dup-hostname", "hw-count", append(tooMany, "worker-2", "worker-1")},
		{"csv-hostname", "csv-dup-hostname", []string{"worker-1", "Worker", "worker-2", "WORKER"}},
		{"csv-ip", "csv-dup-ip", []string{"10.128.1.1,", "10.128.1.1/8,", "10.128.1.2,", "10.128.1.1/8,"}},
		{"mc-selection", "hw-count", append(tooMany, "  hardwareSelector:\n    type: worker", "  hardwareAffinity: {required: [{labelSelector: {}}]}\n  hardwareSelector:\n    type: worker")},
		{"cidr-blocks", "cidr-overlap", []string{"- 10.96.0.0/12", "- 10.96.0.0/12\n        - 192.168.0.0/24"}},
		{"url-syntax", "image-version", []string{"https://", "", "1-34", "1-30"}},
		{"mc-os-family", "image-missing", []string{"osFamily: ubuntu", "osFamily: suse", "osImageURL:", "#"}},

		{"csv-syntax", "csv-syntax", []string{"worker-1,", "worker-1,a,b,"}},
		{"csv-columns", "csv-columns", []string{"disk", "colour"}},
		{"doc-syntax", "doc-syntax", []string{"count: 3", "count: three"}},
		{"doc-kind", "doc-kind", []string{"\nkind: Cluster", "\nkind: Clutser"}},
		{"doc-one-cluster", "doc-one-cluster", []string{"anywhere.eks.amazonaws.com/v1alpha1\nkind: Cluster", "cluster.x-k8s.io/v1beta1\nkind: Cluster"}},
		{"ref-machine", "ref-machine", []string{"      name: prod-cp", "      name: other"}},
		{"ref-datacenter", "ref-datacenter", []string{"    kind: TinkerbellDatacenterConfig", "    kind: VSphereDatacenterConfig"}},
		{"k8s-version", "k8s-version", []string{`"1.34"`, `"1.31.0"`}},
		{"cidr-blocks", "cidr-blocks", []string{"10.96.0.0/12", "10.96.0.0"}},
	} {
		t.Run(test.waived+" leaves "+test.left, func(t *testing.T) {
			yaml, csv := files(t, build(t))
			edit := strings.NewReplacer(test.edits...).Replace
			found := check.Create(load(edit(yaml), edit(csv)), check.Waiving(test.waived))
			if !slices.Contains(ids(found), test.waived) {
				t.Fatalf("%s is not broken: %q", test.waived, found)
			}
			left := slices.DeleteFunc(found, func(f finding.Finding) bool { return f.Rule == test.waived && f.Waivable() })
			if !slices.Contains(ids(left), test.left) {
				t.Errorf("got %q", left)
			}
		})
	}
}

func TestAnUpgradeFromAnUnreadableVersionIsRefused(t *testing.T) {
	if found := check.Upgrade(build(t, fillers.WithKubernetesVersion("v1.36")), build(t)).Errors(); !slices.Equal(ids(found), []string{"up-k8s-skew"}) {
		t.Errorf("got %q", found)
	}
}
