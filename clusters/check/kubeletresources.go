package check

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
)

var evictionSignals = []string{
	"memory.available", "nodefs.available", "nodefs.inodesFree", "imagefs.available", "imagefs.inodesFree",
	"containerfs.available", "containerfs.inodesFree", "pid.available", "allocatableMemory.available",
}

// entries checks a map whose keys are among known, and whose values pass valid.
func (k *kubeletSettings) entries(field string, values map[string]string, known []string, valid func(string) bool, remedy string) {
	for key, value := range values {
		switch entry := yamldoc.Member(field, key); {
		case !slices.Contains(known, key):
			k.refuse(entry, choose(key, known...), "is unknown")
		case !valid(value):
			k.refuse(entry, remedy, "is %q", value)
		}
	}
}

func (k *kubeletSettings) evictions() {
	const remedy = "Use a quantity above 0, such as 500Mi, or a percentage from 0% to 100%."
	threshold := func(text string) bool {
		share, ok := percentage(text)
		return ok && share >= 0 && share <= 100 || positive(text)
	}
	k.entries("evictionHard", k.EvictionHard, evictionSignals, threshold, remedy)
	k.entries("evictionSoft", k.EvictionSoft, evictionSignals, threshold, remedy)
	k.entries("evictionSoftGracePeriod", k.EvictionSoftGracePeriod, evictionSignals, func(text string) bool {
		period, err := time.ParseDuration(text)
		return err == nil && period >= 0
	}, "Use a duration with its unit, such as 1m30s.")
	k.entries("evictionMinimumReclaim", k.EvictionMinimumReclaim, evictionSignals, func(text string) bool {
		share, ok := percentage(text)
		return ok && share > 0 || notNegative(text)
	}, "Use a quantity, such as 500Mi, or a percentage above 0%.")
}

// disabledThreshold tells whether the kubelet drops an eviction threshold.
func disabledThreshold(text string) bool { return text == "0%" || text == "100%" }

func (k *kubeletSettings) reservations() {
	const remedy = "Use a quantity that is not negative, such as 500m or 1Gi."
	resources := []string{"cpu", "memory", "ephemeral-storage", "pid"}
	k.entries("kubeReserved", k.KubeReserved, resources, notNegative, remedy)
	k.entries("systemReserved", k.SystemReserved, resources, notNegative, remedy)
	k.entries("qosReserved", k.QOSReserved, []string{"memory"}, func(text string) bool {
		share, ok := percentage(text)
		return ok && share >= 0 && share <= 100 && !strings.Contains(text, ".")
	}, "Use a whole percentage from 0% to 100%.")
	for i, what := range k.EnforceNodeAllocatable {
		k.oneOf(index("enforceNodeAllocatable", i), what,
			"pods", "system-reserved", "kube-reserved", "system-reserved-compressible", "kube-reserved-compressible", "none")
	}
}

// enforcements compares enforceNodeAllocatable, which is [pods] by default, with the cgroups that it needs.
func (k *kubeletSettings) enforcements() {
	enforced := k.EnforceNodeAllocatable
	for i, what := range enforced {
		switch entry := index("enforceNodeAllocatable", i); {
		case what == "none" && len(enforced) > 1:
			k.refuse(entry, "Remove it, or the others.", "is none, beside other entries")
		case strings.HasPrefix(what, "system-reserved") && k.SystemReservedCgroup == "":
			k.refuse(entry, "Add systemReservedCgroup.", "is %s, which has no cgroup", what)
		case strings.HasPrefix(what, "kube-reserved") && k.KubeReservedCgroup == "":
			k.refuse(entry, "Add kubeReservedCgroup.", "is %s, which has no cgroup", what)
		}
	}
	if !ptr.Deref(k.CgroupsPerQOS, true) && (enforced == nil || len(enforced) > 0 && !slices.Contains(enforced, "none")) {
		k.refuse("cgroupsPerQOS", "Turn it on, or set `enforceNodeAllocatable: []`.", "is off although enforceNodeAllocatable needs it")
	}
}

func percentage(text string) (float64, bool) {
	share, err := strconv.ParseFloat(strings.TrimRight(text, "%"), 64)
	return share, err == nil && strings.HasSuffix(text, "%")
}

// hugeExponent matches a quantity such as 1e-999999999, whose digits the parser would take minutes to work out.
var hugeExponent = regexp.MustCompile(`[eE][-+]?0*[1-9]\d{3}`)

func parseQuantity(text string) (resource.Quantity, error) {
	if hugeExponent.MatchString(text) {
		return resource.Quantity{}, resource.ErrSuffix
	}
	return resource.ParseQuantity(text)
}

func positive(quantity string) bool {
	q, err := parseQuantity(quantity)
	return err == nil && q.Sign() > 0
}

func notNegative(quantity string) bool {
	q, err := parseQuantity(quantity)
	return err == nil && q.Sign() >= 0
}
