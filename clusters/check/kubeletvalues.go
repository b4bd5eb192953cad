package check

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/component-helpers/node/util/sysctl"
	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
)

// kubeletSettings finds the values with which the kubelet does not start. It keeps to what holds in
// every version, so it judges nothing that depends on a feature gate. A zero value means the default.
type kubeletSettings struct {
	kubeletv1beta1.KubeletConfiguration
	parent, name string // the block is at parent.name
	report       reporter
	flawed       map[string]bool // the fields that have a finding already, by their paths from name on
}

// refuse reports a field, unless it has a finding already.
func (k *kubeletSettings) refuse(field, remedy, format string, args ...any) {
	if path := k.name + "." + field; !k.flawed[path] {
		k.flawed[path] = true
		k.report(k.parent+"."+path, "%s %s, so the kubelet does not start", path, fmt.Sprintf(format, args...)).fix = remedy
	}
}

func (k *kubeletSettings) oneOf(field, value string, choices ...string) {
	if value != "" && !slices.Contains(choices, value) {
		k.refuse(field, choose(value, choices...), "is %q", value)
	}
}

// checkEach judges each field alone.
func (k *kubeletSettings) checkEach() {
	k.numbers()
	k.choices()
	k.names()
	k.evictions()
	k.reservations()
}

func (k *kubeletSettings) check() {
	k.checkEach()
	// Fields are compared with one another only if each is sound, since a default stands in for one that is not.
	if len(k.flawed) == 0 {
		k.relations()
		k.enforcements()
	}
}

func (k *kubeletSettings) numbers() {
	const unbounded = math.MaxInt64
	of := func(n *int32, byDefault int32) int64 { return int64(ptr.Deref(n, byDefault)) }
	for _, n := range []struct {
		field           string
		value, min, max int64
	}{
		{"port", int64(k.Port), 0, 65535},
		{"readOnlyPort", int64(k.ReadOnlyPort), 0, 65535},
		{"healthzPort", of(k.HealthzPort, 0), 0, 65535},
		{"imageGCHighThresholdPercent", of(k.ImageGCHighThresholdPercent, 0), 0, 100},
		{"imageGCLowThresholdPercent", of(k.ImageGCLowThresholdPercent, 0), 0, 100},
		{"iptablesDropBit", of(k.IPTablesDropBit, 0), 0, 31},
		{"iptablesMasqueradeBit", of(k.IPTablesMasqueradeBit, 0), 0, 31},
		{"oomScoreAdj", of(k.OOMScoreAdj, 0), -1000, 1000},
		{"maxPods", int64(k.MaxPods), 0, unbounded},
		{"podsPerCore", int64(k.PodsPerCore), 0, unbounded},
		{"maxOpenFiles", k.MaxOpenFiles, 0, unbounded},
		{"eventBurst", int64(k.EventBurst), 0, unbounded},
		{"eventRecordQPS", of(k.EventRecordQPS, 0), 0, unbounded},
		{"kubeAPIBurst", int64(k.KubeAPIBurst), 0, unbounded},
		{"kubeAPIQPS", of(k.KubeAPIQPS, 0), 0, unbounded},
		{"registryBurst", int64(k.RegistryBurst), 0, unbounded},
		{"registryPullQPS", of(k.RegistryPullQPS, 0), 0, unbounded},
		{"nodeLeaseDurationSeconds", int64(k.NodeLeaseDurationSeconds), 0, unbounded},
		{"nodeStatusMaxImages", of(k.NodeStatusMaxImages, 0), -1, unbounded},
		{"maxParallelImagePulls", of(k.MaxParallelImagePulls, 1), 1, unbounded},
		{"containerLogMaxFiles", of(k.ContainerLogMaxFiles, 5), 2, unbounded},
	} {
		remedy := fmt.Sprintf("Use a number from %d to %d.", n.min, n.max)
		if n.max == unbounded {
			remedy = fmt.Sprintf("Use %d or more.", n.min)
		}
		if n.value < n.min || n.value > n.max {
			k.refuse(n.field, remedy, "is %d", n.value)
		}
	}
	if factor := k.MemoryThrottlingFactor; factor != nil && (*factor <= 0 || *factor > 1) {
		k.refuse("memoryThrottlingFactor", "Use a number above 0, and 1 at most.", "is %v", *factor)
	}
	for field, period := range map[string]time.Duration{
		"shutdownGracePeriod": k.ShutdownGracePeriod.Duration, "shutdownGracePeriodCriticalPods": k.ShutdownGracePeriodCriticalPods.Duration,
	} {
		if period != 0 && period < time.Second {
			k.refuse(field, "Use 0s, or 1s or more.", "is %s", period)
		}
	}
	if period := k.CPUCFSQuotaPeriod; period != nil && (period.Duration < time.Microsecond || period.Duration > time.Second) {
		k.refuse("cpuCFSQuotaPeriod", "Use a period from 1ms to 1s.", "is %s", period.Duration)
	}
	if _, err := parseQuantity(k.ContainerLogMaxSize); err != nil && k.ContainerLogMaxSize != "" {
		k.refuse("containerLogMaxSize", "Use a quantity, such as 10Mi.", "is %q", k.ContainerLogMaxSize)
	}
}

func (k *kubeletSettings) choices() {
	k.oneOf("authorization.mode", string(k.Authorization.Mode), "Webhook", "AlwaysAllow")
	k.oneOf("configMapAndSecretChangeDetectionStrategy", string(k.ConfigMapAndSecretChangeDetectionStrategy), "Watch", "Cache", "Get")
	k.oneOf("cpuManagerPolicy", k.CPUManagerPolicy, "none", "static")
	k.oneOf("hairpinMode", k.HairpinMode, "promiscuous-bridge", "hairpin-veth", "none")
	k.oneOf("logging.format", k.Logging.Format, "text", "json")
	k.oneOf("memoryManagerPolicy", k.MemoryManagerPolicy, "None", "Static")
	k.oneOf("memorySwap.swapBehavior", k.MemorySwap.SwapBehavior, "NoSwap", "LimitedSwap", "UnlimitedSwap")
	k.oneOf("topologyManagerPolicy", k.TopologyManagerPolicy, "none", "best-effort", "restricted", "single-numa-node")
	k.oneOf("topologyManagerScope", k.TopologyManagerScope, "container", "pod")
	k.oneOf("tlsMinVersion", k.TLSMinVersion, cliflag.TLSPossibleVersions()...)
	suites := cliflag.TLSCipherPossibleValues()
	for i, suite := range k.TLSCipherSuites {
		if !slices.Contains(suites, suite) {
			k.refuse(index("tlsCipherSuites", i), "Use a name from Go's crypto/tls, such as TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256.", "is %q", suite)
		}
	}
}

var cpuRange = regexp.MustCompile(`^(\d+)(?:-(\d+))?$`)

func (k *kubeletSettings) names() {
	for part := range strings.SplitSeq(k.ReservedSystemCPUs, ",") {
		if k.ReservedSystemCPUs != "" && !validCPURange(part) {
			k.refuse("reservedSystemCPUs", "List CPU numbers and ranges, such as 0-3,8.", "is %q", k.ReservedSystemCPUs)
		}
	}
	for i, name := range k.AllowedUnsafeSysctls {
		if namespace, _, _ := sysctl.GetNamespace(name); namespace == sysctl.UnknownNamespace {
			k.refuse(index("allowedUnsafeSysctls", i), "List only sysctls of a pod's own, such as net.core.somaxconn or kernel.msg*.", "is %q, which belongs to the whole machine", name)
		}
	}
	for i, taint := range k.RegisterWithTaints {
		entry := index("registerWithTaints", i)
		k.oneOf(entry+".effect", string(taint.Effect), string(corev1.TaintEffectNoSchedule), string(corev1.TaintEffectPreferNoSchedule), string(corev1.TaintEffectNoExecute))
		if len(validation.IsQualifiedName(taint.Key))+len(validation.IsValidLabelValue(taint.Value)) > 0 || taint.TimeAdded != nil {
			k.refuse(entry, "Give it a key and a value that a label could have, and no timeAdded.", "is not a valid taint")
		}
	}
}

// validCPURange does not use package cpuset, which would make a set of every number in a huge range.
func validCPURange(text string) bool {
	match := cpuRange.FindStringSubmatch(text)
	if match == nil {
		return false
	}
	first, errFirst := strconv.Atoi(match[1])
	last, errLast := strconv.Atoi(cmp.Or(match[2], match[1]))
	return errFirst == nil && errLast == nil && first <= last
}

func (k *kubeletSettings) relations() {
	if low, high := ptr.Deref(k.ImageGCLowThresholdPercent, 80), ptr.Deref(k.ImageGCHighThresholdPercent, 85); low >= high {
		const remedy = "Keep imageGCLowThresholdPercent, 80 by default, below imageGCHighThresholdPercent, 85 by default."
		if k.ImageGCLowThresholdPercent != nil {
			k.refuse("imageGCLowThresholdPercent", remedy, "is %d and the high threshold %d", low, high)
		} else {
			k.refuse("imageGCHighThresholdPercent", remedy, "is %d and the low threshold %d", high, low)
		}
	}
	if all, critical := k.ShutdownGracePeriod.Duration, k.ShutdownGracePeriodCriticalPods.Duration; critical > all {
		k.refuse("shutdownGracePeriodCriticalPods", "Raise shutdownGracePeriod, which includes it.", "is longer than shutdownGracePeriod")
	} else if all > 0 && len(k.ShutdownGracePeriodByPodPriority) > 0 {
		k.refuse("shutdownGracePeriodByPodPriority", "Keep one of them.", "is set together with shutdownGracePeriod")
	}
	if oldest := k.ImageMaximumGCAge.Duration; oldest != 0 && oldest <= cmp.Or(k.ImageMinimumGCAge.Duration, 2*time.Minute) {
		k.refuse("imageMaximumGCAge", "Keep it above imageMinimumGCAge, 2m by default.", "is %s", oldest)
	}
	if ptr.Deref(k.SerializeImagePulls, false) && ptr.Deref(k.MaxParallelImagePulls, 1) > 1 {
		k.refuse("maxParallelImagePulls", "Set serializeImagePulls to false.", "is above 1 although serializeImagePulls is on")
	}
	if k.SystemCgroups != "" && k.CgroupRoot == "" {
		k.refuse("systemCgroups", "Add cgroupRoot.", "is set without cgroupRoot")
	}
	if k.ReservedSystemCPUs != "" && k.SystemReservedCgroup+k.KubeReservedCgroup != "" {
		k.refuse("reservedSystemCPUs", "Keep one of them.", "is set together with systemReservedCgroup or kubeReservedCgroup")
	}
	if k.CPUManagerPolicy == "static" && k.ReservedSystemCPUs == "" && !positive(k.KubeReserved["cpu"]) && !positive(k.SystemReserved["cpu"]) {
		k.refuse("cpuManagerPolicy", "Set reservedSystemCPUs, or cpu in kubeReserved or systemReserved.", "is static and no CPU is reserved")
	}
	if k.MemoryManagerPolicy == "Static" && len(k.ReservedMemory) == 0 {
		k.refuse("memoryManagerPolicy", "Add reservedMemory.", "is Static and there is no reservedMemory")
	}
	for signal := range k.EvictionSoft {
		if _, found := k.EvictionSoftGracePeriod[signal]; !found && !disabledThreshold(k.EvictionSoft[signal]) {
			k.refuse(yamldoc.Member("evictionSoft", signal), "Add the signal to evictionSoftGracePeriod.", "has no grace period")
		}
	}
}
