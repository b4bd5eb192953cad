package tinkerbell

import (
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
	"github.com/seatrial/seatrial/clusters/render/machinematch"
	"github.com/seatrial/seatrial/framework/match"
)

// wantOfMachine says what a machine of a role gets in a case, and what it does not.
func wantOfMachine(c testCase, role string, version anywhere.KubernetesVersion) []OmegaMatcher {
	settings, controlPlane := c.Value("settings"), role == "control-plane"
	stream := "stream image to disk"
	if settings == "tuned" {
		stream = "stream own image"
	}
	want := []OmegaMatcher{
		machinematch.HaveBootMode(c.Value("boot")),
		machinematch.HaveAction(stream,
			machinematch.HaveEnv("IMG_URL", imageURL(c.Value("os"), version)),
			machinematch.HaveEnv("DEST_DISK", "/dev/sda"),
			onlyIf(settings == "air-gapped", machinematch.HaveEnv("HTTP_PROXY", proxyURL)),
		),
		onlyIf(settings == "sign-in" && controlPlane, machinematch.HaveAPIServerArg("oidc-client-id", "kubernetes")),
		onlyIf(settings == "sign-in" && controlPlane, machinematch.HaveAPIServerArg("authentication-token-webhook-config-file")),
		onlyIf(settings == "tuned" && controlPlane, machinematch.HaveKubeletConfig("maxPods", maxPods)),
	}
	if role == "etcd" { // EKS Anywhere has no bootstrap settings for these on bare metal
		return want
	}
	mirror := machinematch.HaveFile("/etc/containerd/certs.d/mirror.example.com:5000/hosts.toml")
	if c.Value("os") == "bottlerocket" {
		mirror = match.HaveFile("bootstrap.yaml", filematch.YAML("joinConfiguration.registryMirror.endpoint", HavePrefix("mirror.example.com:5000")))
	}
	return append(want,
		onlyIf(settings == "air-gapped", mirror),
		onlyIf(settings == "tuned", match.HaveFile("bootstrap.yaml", filematch.YAML("ntp.servers", []string{"ntp.example.com"}))),
	)
}

func onlyIf(wanted bool, matcher OmegaMatcher) OmegaMatcher {
	if wanted {
		return matcher
	}
	return Not(matcher)
}
