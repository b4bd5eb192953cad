package tinkerbell

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

const (
	proxyURL = "http://proxy.example.com:3128"
	maxPods  = 50
)

var kubelet = &unstructured.Unstructured{Object: map[string]any{"maxPods": maxPods}}

// The values of the axis "settings".
var (
	airGapped = fill.Chain(
		fillers.WithRegistryMirror("mirror.example.com", "5000", "", false, false),
		fillers.WithProxyConfig(proxyURL, proxyURL, nil),
		fillers.WithHookImagesURLPath("http://10.128.0.5/hook"),
	)
	signIn = fill.Chain(
		fillers.WithOIDCConfig("dex", fillers.WithOIDCIssuerUrl("https://dex.example.com"), fillers.WithOIDCClientId("kubernetes")),
		fillers.WithAWSIamConfig("iam", fillers.WithAWSIamAWSRegion("us-west-2"), fillers.WithAWSIamBackendMode("CRD")),
	)
	tuned = fill.Chain(
		fillers.WithControlPlaneKubeletConfig(kubelet),
		withOwnTemplate(),
		fillers.WithAllMachineConfigs(fillers.WithNTPServers("ntp.example.com"), fillers.WithTemplateRef("own")),
	)
)

// withOwnTemplate adds a template that installs an image, and does no more.
// The image is written in when the config's version is known: see withImages.
func withOwnTemplate() fillers.Filler {
	return fill.Set(func(c *clusters.Config) {
		template := &anywhere.TinkerbellTemplateConfig{}
		template.Name = "own"
		template.Spec.Template = anywhere.Workflow{Version: "0.1", Name: "own", GlobalTimeout: 6000, Tasks: []anywhere.Task{{
			Name: "install", Worker: "{{.device_1}}",
			Actions: []anywhere.Action{
				{
					Name: "stream own image", Image: "127.0.0.1/embedded/image2disk", Timeout: 600,
					Environment: map[string]string{"DEST_DISK": "{{ index .Hardware.Disks 0 }}", "COMPRESSED": "true"},
				},
				{Name: "reboot", Image: "127.0.0.1/embedded/reboot", Timeout: 90, PID: "host", Volumes: []string{"/worker:/worker"}},
			},
		}}}
		c.Templates = append(c.Templates, template)
	})
}
