package assign

import (
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// comparison holds a role's excerpts of the old and the new config. They are private copies, and have
// the same documents in the same order.
type comparison struct {
	role
	was, now *clusters.Config
}

func compare(r role, was, now *clusters.Config) *comparison {
	c := &comparison{r, completed(was, now).DeepCopy(), completed(now, was).DeepCopy()}
	for _, e := range []*clusters.Config{c.was, c.now} {
		sortByName(e.MachineConfigs)
		sortByName(e.Templates)
		sortByName(e.OIDCConfigs)
		sortByName(e.AWSIamConfigs)
	}
	c.adoptFilledIn()
	return c
}

func sortByName[P interface{ GetName() string }](list []P) {
	slices.SortStableFunc(list, func(a, b P) int { return strings.Compare(a.GetName(), b.GetName()) })
}

// differs tells whether machines that were installed from one excerpt must roll for another.
func (c *comparison) differs(from, to hardware.Software) bool {
	return Demand{Software: to}.outdated(hardware.Assignment{Software: from})
}

// adoptFilledIn takes the values that eksctl fills in from outside the file to be unchanged, where one side leaves them out.
func (c *comparison) adoptFilledIn() {
	was, now := &c.was.Cluster.Spec, &c.now.Cluster.Spec
	if ReleaseChange(was, now) == "" {
		was.EksaVersion, was.BundlesRef = now.EksaVersion, now.BundlesRef
	}
	for i, old := range c.was.MachineConfigs {
		if next := c.now.MachineConfig(old.Name); !hasKey(old) || !hasKey(next) {
			c.was.MachineConfigs[i].Spec.Users = next.Spec.Users
		}
	}
	// The mirror's certificate may come from an environment variable. Between two files, it is as they say.
	if old, next := was.RegistryMirrorConfiguration, now.RegistryMirrorConfiguration; old != nil && next != nil {
		oldLive, nextLive := isLive(c.was.Cluster), isLive(c.now.Cluster)
		if oldLive && !nextLive && next.CACertContent == "" || nextLive && !oldLive && old.CACertContent == "" {
			old.CACertContent = next.CACertContent
		}
	}
}

// ReleaseChange returns the path of the field by which the EKS Anywhere release changes, or "".
// A config that leaves the release out gets that of eksctl, which is taken to be the one that is running.
// eksctl also ignores a bundlesRef, so only one that follows another is a change.
func ReleaseChange(was, now *anywhere.ClusterSpec) string {
	switch from, to := releaseOf(was), releaseOf(now); {
	case from == "" || to == "" || from == to:
	case now.EksaVersion != nil:
		return eksaVersionPath
	case was.EksaVersion == nil:
		return bundlesRefPath
	}
	return ""
}

func hasKey(config *anywhere.TinkerbellMachineConfig) bool {
	users := config.Spec.Users
	return len(users) > 0 && len(users[0].SSHAuthorizedKeys) > 0 && users[0].SSHAuthorizedKeys[0] != ""
}

// isLive tells whether a Cluster has been through eksctl or an API server, by the traces that those leave.
func isLive(c *anywhere.Cluster) bool {
	return c.UID != "" || c.ResourceVersion != "" || c.Generation != 0 || !c.CreationTimestamp.IsZero() ||
		c.Status.ObservedGeneration != 0 || len(c.Status.Conditions) > 0 ||
		releaseOf(&c.Spec) != "" && c.Spec.MachineHealthCheck != nil
}

// adoptOverlooked takes the removals that EKS Anywhere overlooks to be no change, and returns the
// paths of those that would otherwise roll the role.
//
// It compares a role's affinity, and the bootstrap settings of workers, only by what the new value
// states. So it misses a value that is gone, and entries that are gone from the end of a list.
func (c *comparison) adoptOverlooked() (paths []string) {
	adopt := func(path string, change func()) {
		before := c.software(c.was)
		if change(); c.differs(before, c.software(c.was)) {
			paths = append(paths, path)
		}
	}
	was, now := c.configIn(c.was), c.configIn(c.now)
	path := "machineConfigs[" + now.Name + "].spec"
	if onlyRemoves(affinityOf(was), affinityOf(now)) {
		adopt(path+".hardwareAffinity", func() {
			was.Spec.HardwareSelector, was.Spec.HardwareAffinity = now.Spec.HardwareSelector, now.Spec.HardwareAffinity
		})
	}
	if c.Role != hardware.Worker {
		return paths
	}
	if onlyRemoves(was.Spec.HostOSConfiguration, now.Spec.HostOSConfiguration) {
		adopt(path+".hostOSConfiguration", func() { was.Spec.HostOSConfiguration = now.Spec.HostOSConfiguration })
	}
	// On the other systems a mirror is a set of files, which are compared whole.
	old, next := &c.was.Cluster.Spec.RegistryMirrorConfiguration, c.now.Cluster.Spec.RegistryMirrorConfiguration
	if now.Spec.OSFamily == anywhere.Bottlerocket && *old != nil {
		const path = "cluster.spec.registryMirrorConfiguration"
		if next == nil {
			adopt(path, func() { *old = nil })
		} else if next.CACertContent == "" {
			adopt(path+".caCertContent", func() { (*old).CACertContent = "" })
		}
	}
	return paths
}

func onlyRemoves[T any](was, now *T) bool {
	trees := [2]any{}
	for i, value := range []*T{was, now} {
		data, err := json.Marshal(value)
		if err != nil || json.Unmarshal(data, &trees[i]) != nil {
			return false
		}
	}
	return trees[0] != nil && !equality.Semantic.DeepEqual(trees[1], trees[0]) &&
		(trees[1] == nil || equality.Semantic.DeepDerivative(trees[1], trees[0]))
}
