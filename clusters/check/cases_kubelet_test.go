package check_test

import (
	"reflect"
	"strings"
	"testing"

	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/fillers"
)

func groupKubelet(text string) fillers.Filler {
	return spec(func(s *anywhere.ClusterSpec) {
		s.WorkerNodeGroupConfigurations[0].KubeletConfiguration = rawBlock(text)
	})
}

// kubeletWith gives md-0 a block with its kind and those fields.
func kubeletWith(fields string) fillers.Filler {
	return groupKubelet("{kind: KubeletConfiguration, " + fields + "}")
}

func kubeletRefuses(says, fields string) ruleCase {
	return trips("kubelet-values", says, kubeletWith(fields))
}

var kubeletCases = []ruleCase{
	trips("cluster-extras", "md-0 is not a KubeletConfiguration", groupKubelet("[a]")),
	trips("kubelet-fields", "no kind", groupKubelet("maxPods: 50")),
	trips("kubelet-fields", "no kind", groupKubelet("Kind: KubeletConfiguration")),
	trips("kubelet-fields", "no kind", clusterFields("controlPlaneConfiguration: {kubeletConfiguration: {}}")),
	trips("kubelet-fields", "did you mean maxPods", kubeletWith("maxPod: 50")),
	trips("kubelet-fields", "did you mean enabled", kubeletWith("authentication: {anonymous: {enable: true}}")),
	trips("kubelet-fields", "without quotes", kubeletWith("maxPods: '50'")),
	trips("kubelet-fields", "a duration", kubeletWith("syncFrequency: 60")),
	trips("kubelet-fields", "providerID", kubeletWith("providerID: a")),
	trips("kubelet-fields", "after Kubernetes 1.29", kubeletWith("podLogsDir: /logs")),
	trips("kubelet-fields", "maxPod", bottlerocket, kubeletWith("maxPod: 50")).besides("kubelet-ignored"),
	trips("kubelet-fields", "evictionSoftGracePeriod?", kubeletWith("evictionSoft: {memory.available: 1Gi}, evictionSoftGracePeriods: {memory.available: 1m}")),
	trips("kubelet-fields", "apiVersion", bottlerocket, kubeletWith("apiVersion: a/b/c")).besides("kubelet-ignored"),
	trips("kubelet-fields", "true or false", kubeletWith("failSwapOn: false")).inYAML("failSwapOn: false", "failSwapOn: 'no'"),
	holds("kubelet-fields", kubeletWith("failSwapOn: false")).inYAML("failSwapOn: false", "failSwapOn: no"),
	holds("kubelet-fields", kubeletWith("apiVersion: kubelet.config.k8s.io/v1beta1, maxPods: null, logging: {flushFrequency: 5s}")),

	trips("kubelet-ignored", "Bottlerocket", bottlerocket, groupKubelet("{kind: Kubelet, maxPods: -1}")),
	trips("kubelet-ignored", "1.25", version("1.24"), kubeletWith("maxPods: 50")),
	holds("kubelet-ignored", version("1.25"), kubeletWith("maxPods: 50")),

	kubeletRefuses("write maxPods", "MaxPods: -1").mildly(),
	kubeletRefuses("put it in quotes", "kubeReserved: {cpu: 1}"),
	kubeletRefuses("v1beta1", "apiVersion: kubelet.config.k8s.io/v1"),
	kubeletRefuses("0 or more", "maxPods: -1"),
	kubeletRefuses("65535", "port: 70000"),
	kubeletRefuses("0 to 100", "imageGCHighThresholdPercent: 101"),
	kubeletRefuses("is 80 and the low threshold 80", "imageGCHighThresholdPercent: 80"),
	kubeletRefuses("is 90 and the high threshold 85", "imageGCLowThresholdPercent: 90"),
	kubeletRefuses("1 at most", "memoryThrottlingFactor: 1.5"),
	kubeletRefuses("1s or more", "shutdownGracePeriod: 5ms"),
	kubeletRefuses("longer than", "shutdownGracePeriodCriticalPods: 10s"),
	kubeletRefuses("keep one", "shutdownGracePeriod: 1m, shutdownGracePeriodByPodPriority: [{priority: 0}]"),
	kubeletRefuses("1ms to 1s", "cpuCFSQuotaPeriod: 2s"),
	kubeletRefuses("10Mi", "containerLogMaxSize: 10MB"),
	kubeletRefuses("imageMinimumGCAge", "imageMaximumGCAge: 1m"),
	kubeletRefuses("serializeImagePulls", "serializeImagePulls: true, maxParallelImagePulls: 2"),
	kubeletRefuses("did you mean systemd", "cgroupDriver: Systemd").mildly(),
	kubeletRefuses("use a quantity", "kubeReserved: {cpu: '1e-999999999'}"),
	kubeletRefuses("cgroupRoot", "systemCgroups: /system"),
	kubeletRefuses("did you mean best-effort", "topologyManagerPolicy: besteffort"),
	kubeletRefuses("crypto/tls", "tlsCipherSuites: [ECDHE-RSA-AES128-GCM-SHA256]"),
	kubeletRefuses("0-3,8", "reservedSystemCPUs: 3-1"),
	kubeletRefuses("keep one", "reservedSystemCPUs: 0-1, kubeReservedCgroup: /kube"),
	kubeletRefuses("no CPU is reserved", "cpuManagerPolicy: static"),
	kubeletRefuses("reservedMemory", "memoryManagerPolicy: Static"),
	kubeletRefuses("whole machine", "allowedUnsafeSysctls: [vm.swappiness]"),
	kubeletRefuses("not a valid taint", "registerWithTaints: [{key: a b}]"),
	kubeletRefuses("did you mean memory.available", "evictionHard: {memory.avaliable: 1Gi}"),
	kubeletRefuses("500Mi", "evictionHard: {memory.available: 500MB}"),
	kubeletRefuses("100%", "evictionHard: {nodefs.available: 110%}"),
	kubeletRefuses("no grace period", "evictionSoft: {memory.available: 1Gi}"),
	kubeletRefuses("1m30s", "evictionSoftGracePeriod: {memory.available: soon}"),
	kubeletRefuses("above 0%", "evictionMinimumReclaim: {memory.available: 0%}"),
	kubeletRefuses("ephemeral-storage", "systemReserved: {disk: 1Gi}"),
	kubeletRefuses("not negative", "kubeReserved: {memory: -1Gi}"),
	kubeletRefuses("whole percentage", "qosReserved: {memory: 1Gi}"),
	kubeletRefuses("add kubeReservedCgroup", "enforceNodeAllocatable: [pods, kube-reserved]"),
	kubeletRefuses("beside other entries", "enforceNodeAllocatable: [pods, none]"),
	kubeletRefuses("turn it on", "cgroupsPerQOS: false"),
	holds("kubelet-values", kubeletWith("cgroupsPerQOS: false, enforceNodeAllocatable: [], port: 0, maxParallelImagePulls: 4, "+
		"imageGCHighThresholdPercent: 70, imageGCLowThresholdPercent: 0, cpuManagerPolicy: static, reservedSystemCPUs: '0-2000000000,4', "+
		"evictionHard: {nodefs.available: 0%}, evictionSoft: {memory.available: 1Gi, pid.available: 100%}, evictionSoftGracePeriod: {memory.available: 0s}, "+
		"allowedUnsafeSysctls: ['kernel.msg*', 'net.*'], tlsCipherSuites: [TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305]")),
}

// A newer k8s.io/kubelet has more fields, which must be added to newerKubeletFields.
func TestOnlyTheKubeletFieldsOfKubernetes129AreKnown(t *testing.T) {
	known := 0
	for field := range reflect.TypeFor[kubeletv1beta1.KubeletConfiguration]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && len(check.Create(build(t, kubeletWith(name+": null")))) == 0 {
			known++
		}
	}
	if want := 112; known != want { // all but providerID
		t.Errorf("%d fields are accepted, want %d", known, want)
	}
}

func TestAFindingInABlockIsOnTheLineOfItsField(t *testing.T) {
	for mistake, change := range map[string]fillers.Filler{
		"enable:":          kubeletWith("authentication: {anonymous: {enable: true}}"),
		"memory.available": kubeletWith("evictionHard: {imagefs.available: 5%, memory.available: 1GB}"),
		"- vm.":            kubeletWith("allowedUnsafeSysctls: [net.core.somaxconn, vm.swappiness]"),
		"5 minutes":        groupHealth("{maxUnhealthy: 1, unhealthyMachineTimeout: 5 minutes}"),
		"- dns":            bottlerocketBlock("kubernetes: {clusterDNSIPs: [10.0.0.10, dns]}"),
		"branch:":          usedGitOps("flux: {github: {owner: a, repository: a, branch: a}}"),
	} {
		yaml, csv := files(t, build(t, change))
		found := check.Create(load(yaml, csv))
		if len(found) != 1 || found[0].Line == 0 || !strings.Contains(strings.Split(yaml, "\n")[found[0].Line-1], mistake) {
			t.Errorf("want one finding on the line with %q, got %v in\n%s", mistake, found, yaml)
		}
	}
}

func TestNoFindingAboutABlockShowsAPassword(t *testing.T) {
	for i, change := range []fillers.Filler{
		proxied("me:hunter2@proxy:3128"),
		mirrorAt("me:hunter2@mirror", ""),
		ntp("ntp://me:hunter2@time:port"),
		usedOIDC("{clientId: a, issuerUrl: 'https://me:hunter2@login'}"),
		usedFlux("git: {repositoryUrl: 'https://me:hunter2@git'}"),
		usedFlux("github: {owner: a, repository: 'https://me:hunter2@git'}"),
		extraArgs(`'--token=hunter2': '"hunter2"'`),
		kubeletWith("staticPodURLHeader: {Authorization: hunter2}, 'token:hunter2': null"),
	} {
		found := check.Create(build(t, change))
		if len(found.Errors()) == 0 {
			t.Errorf("case %d has no error", i)
		}
		for _, f := range found {
			if strings.Contains(f.Path+f.Message, "hunter2") {
				t.Errorf("case %d shows the password: %s: %s", i, f.Path, f.Message)
			}
		}
	}
}
