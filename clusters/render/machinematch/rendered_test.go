package machinematch_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/provision"
	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
	mm "github.com/seatrial/seatrial/clusters/render/machinematch"
)

// The matchers have their own types for the three files, which must agree with those that write them.
func TestMatchersReadWhatIsRendered(t *testing.T) {
	g, config := NewWithT(t), clusters.New("prod")
	plane := &config.Cluster.Spec.ControlPlaneConfiguration
	plane.Labels, plane.APIServerExtraArgs = map[string]string{"tier": "control"}, map[string]string{"profiling": "false"}
	plane.KubeletConfiguration = &runtime.RawExtension{Raw: []byte(`{"kind": "KubeletConfiguration", "maxPods": 60}`)}
	config.Datacenter.Spec.IsoBoot = true
	profile, err := provision.ProfileOf(config, hardware.ControlPlane, "")
	g.Expect(err).NotTo(HaveOccurred())
	files, err := profile.Files(&hardware.Machine{Hostname: "cp-1", MACAddress: "02:00:00:00:00:01", Netmask: "255.255.255.0", Disk: "/dev/nvme0n1", VLANID: "100"})
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(&corev1.ConfigMap{Data: files}).To(And(
		mm.HaveAction("stream image to disk", mm.HaveEnv("DEST_DISK", "/dev/nvme0n1")),
		mm.HaveFile("/etc/netplan/config.yaml", filematch.YAML("network.vlans.vlan100.id", 100)),
		mm.HaveKubeletArg("node-labels", "tier=control"), mm.HaveKubeletConfig("maxPods", 60),
		mm.HaveAPIServerArg("profiling", "false"), mm.HaveBootMode("iso")))
}
