package assign

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/internal/provision/workflow"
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

// reinstalls tells whether Tinkerbell is to pick or install the role's machines in another way. That is
// the part of a roll that EKS Anywhere's controller asks for spares for.
func (c *comparison) reinstalls(from, to state) bool {
	installation := func(e *clusters.Config) string {
		actions, _ := workflow.Of(e, c.configIn(e)) // a missing template has its own finding
		return digest(actions, e.Datacenter != nil && e.Datacenter.Spec.IsoBoot)
	}
	return reselects(from, to) || installation(c.was) != installation(c.now)
}

// adoptFilledIn takes the values that eksctl fills in from outside the file to be unchanged, where one side leaves them out.
func (c *comparison) adoptFilledIn() {
	was, now := &c.was.Cluster.Spec, &c.now.Cluster.Spec
	if ReleaseChange(was, now) == "" {
		was.EksaVersion, was.BundlesRef = now.EksaVersion, now.BundlesRef
	}
	// The rest holds only between a live cluster and a file. Two files are as they say.
	live, file := c.was, c.now
	if isLive(live.Cluster) == isLive(file.Cluster) {
		return
	}
	if isLive(file.Cluster) {
		live, file = file, live
	}
	// The mirror's certificate may come from an environment variable.
	if old, next := was.RegistryMirrorConfiguration, now.RegistryMirrorConfiguration; old != nil && next != nil &&
		file.Cluster.Spec.RegistryMirrorConfiguration.CACertContent == "" {
		old.CACertContent = next.CACertContent
	}
	// Bottlerocket's image may come from the release.
	if config := c.configIn(live); config.Spec.OSFamily == anywhere.Bottlerocket && c.stateIn(file).OSImageURL == "" &&
		strings.HasPrefix(config.Spec.OSImageURL, releaseAssets) {
		c.configIn(c.was).Spec.OSImageURL = c.configIn(c.now).Spec.OSImageURL
	}
}

const releaseAssets = "https://anywhere-assets.eks.amazonaws.com/"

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

// isLive tells whether a Cluster has been through eksctl or an API server, by the traces that those leave.
func isLive(c *anywhere.Cluster) bool {
	return c.UID != "" || c.ResourceVersion != "" || c.Generation != 0 || !c.CreationTimestamp.IsZero() ||
		c.Status.ObservedGeneration != 0 || len(c.Status.Conditions) > 0 ||
		releaseOf(&c.Spec) != "" && c.Spec.MachineHealthCheck != nil
}
