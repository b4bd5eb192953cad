package fillers_test

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers"
)

const (
	otherImage = "https://images.example.com/other-kube-1-34.gz"
	otherKey   = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIBKghirGNHmq9SeAVgCpHIzLTSglHcSSEiKwW2MqTVvj"
	// tooFew is in the finding about a role that lacks machines.
	tooFew = "hw-count"
)

func streamingTemplate(timeout int64) *anywhere.TinkerbellTemplateConfig {
	template := &anywhere.TinkerbellTemplateConfig{ObjectMeta: metav1.ObjectMeta{Name: "custom"}}
	template.Spec.Template = anywhere.Workflow{Version: "0.1", Name: "custom", Tasks: []anywhere.Task{{
		Name: "install", Worker: "{{.device_1}}", Actions: []anywhere.Action{{
			Name: "stream", Image: "127.0.0.1/embedded/image2disk", Timeout: timeout,
			Environment: map[string]string{"IMG_URL": otherImage, "DEST_DISK": "{{ index .Hardware.Disks 0 }}"},
		}},
	}}}
	return template
}

// hardwareFindings is where a BMC's login shows. It is kept out of every rendering and assignment.
func hardwareFindings(c *clusters.Config) (any, error) { return c.Findings(), nil }

func machineRows(t *testing.T) []row {
	t.Helper()
	pool := "hostname,mac,ip_address,netmask,gateway,nameservers,labels,disk\n"
	for i := range 4 {
		pool += fmt.Sprintf("lab-%d,00:00:00:00:00:0%[1]d,10.0.0.1%[1]d,255.255.255.0,10.0.0.1,10.0.0.1,,/dev/sda\n", i)
	}
	poolFile := tempFile(t, "pool.csv", pool)
	for name, value := range map[string]string{
		"IMAGE": otherImage, "NTP": "ntp.example.com", "T_TINKERBELL_INVENTORY_CSV": poolFile, "T_TINKERBELL_SSH_AUTHORIZED_KEY": otherKey,
		"T_CLUSTER_IP_POOL": "10.0.0.7,10.0.0.8", fillers.RedHat9.EnvVar("1.34"): otherImage,
	} {
		t.Setenv(name, value)
	}
	var (
		workers = func(fs ...fillers.MachineFiller) fillers.Filler {
			return fillers.WithWorkerMachineConfig("md-0", fs...)
		}
		withNTPServer = func(server string) fillers.MachineFiller { return fillers.WithNTPServers(server) }
		bottlerocket  = fillers.WithOsFamilyForAllTinkerbellMachines(anywhere.Bottlerocket)
		inRackB       = fillers.WithHardwareLabel("worker-2", "rack", "b")
		template      = fillers.WithTinkerbellTemplateConfig(streamingTemplate(600))
		gpuGroup      = fillers.WithWorkerNodeGroup("gpu", fillers.WithMachineGroupRef("gpu", anywhere.TinkerbellMachineConfigKind))
		gpuConfig     = fillers.WithCustomTinkerbellMachineConfig("gpu")
		otherDisk     = clusters.New("prod").Hardware[1]
	)
	otherDisk.Disk = "/dev/nvme0n1"
	return []row{
		at(fillers.WithMachineConfig("prod", ntp)),
		at(fillers.WithControlPlaneMachineConfig(ntp)),
		at(fillers.WithWorkerMachineConfig("md-0", ntp)),
		at(fillers.WithAllMachineConfigs(ntp)),
		at(fillers.WithCustomTinkerbellMachineConfig("gpu")).after(gpuGroup, fillers.WithCustomLabelHardware(1, "gpu")).decides("gpu"),
		at(fillers.RemoveTinkerbellWorkerMachineConfig()),
		at(fillers.WithHardwareSelectorLabels()).after(inRackB, workers(fillers.WithHardwareAffinity("rack=b"))),
		at(fillers.WithTinkerbellCPMachineConfigOSImageURL(otherImage, anywhere.Ubuntu)),
		at(fillers.WithTinkerbellWorkerMachineConfigOSImageURL(otherImage, anywhere.Ubuntu)),
		at(fillers.WithOsFamilyForAllTinkerbellMachines(anywhere.RedHat)),
		at(fillers.WithSSHAuthorizedKeyForAllTinkerbellMachines(otherKey)),
		at(fillers.WithTinkerbellTemplateConfig(streamingTemplate(900))).after(template, workers(fillers.WithTemplateRef("custom"))),

		at(fillers.WithOsFamilyForTinkerbellMachineConfig(anywhere.RedHat)),
		at(fillers.WithSSHAuthorizedKeyForTinkerbellMachineConfig(otherKey)),
		at(fillers.WithMachineOSImageURL(otherImage)).after(fillers.WithTinkerbellCPMachineConfigOSImageURL(otherImage, anywhere.Ubuntu)),
		at(fillers.WithTemplateRef("custom")).after(template),
		at(fillers.WithHardwareSelector("rack", "b")).after(inRackB),
		at(fillers.WithHardwareAffinity("type=worker,rack in (b,c)")).after(inRackB),
		at(fillers.WithPreferredHardware(50, "rack=b")).after(inRackB),
		at(fillers.WithNTPServers("ntp.example.com")),
		at(fillers.WithBottlerocketSettings(map[string]any{"kubernetes": map[string]any{"maxPods": 50}})).after(bottlerocket),
		at(fillers.WithCertBundle("ca", "certificates")).after(bottlerocket),
		at(fillers.RemoveCertBundle("ca")).after(bottlerocket, workers(fillers.WithCertBundle("ca", "certificates"))),

		at(fillers.WithControlPlaneHardware(3)).after(fillers.WithControlPlaneCount(3)).decides(tooFew),
		at(fillers.WithWorkerHardware(3)).after(fillers.WithWorkerNodeCount(3)).decides(tooFew),
		at(fillers.WithExternalEtcdHardware(3)).after(fillers.WithExternalEtcdTopology(3)).decides(tooFew),
		at(fillers.WithCustomLabelHardware(1, "gpu")).after(gpuConfig, gpuGroup).decides(tooFew),
		at(fillers.WithLabeledHardware(1, map[string]string{hardware.TypeLabel: "gpu"})).after(gpuConfig, gpuGroup).decides(tooFew),
		at(fillers.WithHardware(otherDisk)),
		at(fillers.WithHardwareLabel("worker-1", "rack", "a")),
		at(fillers.RemoveHardware("worker-1")),
		at(fillers.WithBMCConsumerURL("https://rpc.example.com")),
		at(fillers.WithoutBMC()),
		at(fillers.WithoutBMCCredentials()).showsIn(hardwareFindings),
		at(fillers.WithHardwarePool(poolFile)),

		at(fillers.WithStringFromEnvVarTinkerbell("IMAGE", fillers.WithTinkerbellOSImageURL)),
		at(fillers.WithStringFromEnvVarTinkerbellMachineFiller("NTP", withNTPServer)),
		at(fillers.FromTinkerbellEnv(fillers.RedHat9)),
		at(fillers.FromTinkerbellEnvIfSet(fillers.RedHat9)),
	}
}
