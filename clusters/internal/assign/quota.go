package assign

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// quota is a number of free machines that EKS Anywhere wants to see before it starts, whether or not
// they are going to be used. Quotas do not add up.
type quota struct {
	Need
	// round tells the checks apart. Within one, a later quota on the same labels replaces an earlier one.
	round int
	// why is empty if the need speaks for itself.
	why string
}

// The checks that EKS Anywhere makes.
const (
	countRound = iota
	versionRound
	imageRound
	installationRound
)

func quotasToCreate(roles []role) []quota {
	quotas := make([]quota, len(roles))
	for i, r := range roles {
		quotas[i] = quota{Need: Need{r.Demand, Create, r.stated}}
	}
	return quotas
}

// quotas returns what eksctl and the controller ask for before an update.
func (u *update) quotas(roles []role) (quotas []quota) {
	if u.previous.Cluster == nil {
		return nil
	}
	inPlace := u.next.Cluster.Spec.ControlPlaneConfiguration.Strategy().Type == anywhere.InPlace
	release := ReleaseChange(&u.previous.Cluster.Spec, &u.next.Cluster.Spec) != ""
	oldVersions, newVersions := CountedVersions(u.previous.Cluster), CountedVersions(u.next.Cluster)
	anyRises, workerRises := release, release
	for _, r := range roles {
		if was, kept := u.was[r.name()]; kept && was.KubernetesVersion != r.KubernetesVersion {
			anyRises, workerRises = true, workerRises || r.group != nil
		}
	}
	for _, r := range roles {
		was, kept := u.was[r.name()]
		if r.stated > was.stated {
			q := quota{Need: Need{r.Demand, ScaleUp, r.stated - was.stated}}
			if r.autoscaling() != nil {
				q.why = "EKS Anywhere goes by the count, whatever size the group has"
			}
			quotas = append(quotas, q)
		}
		if !kept {
			continue
		}
		spares := func(round int, path, why string) {
			q := quota{Need{r.Demand, Surge, r.MaxSurge}, round, why}
			if len(r.Causes) == 0 {
				q.Demand.Causes = []Cause{{Path: path}}
			} else if why == "" && min(was.Count, r.Count) <= 0 {
				q.why = "EKS Anywhere asks for it even though the group has no machines to replace"
			}
			quotas = append(quotas, q)
		}
		switch {
		case inPlace:
		case release || was.KubernetesVersion != r.KubernetesVersion && (r.group == nil || oldVersions[r.Group] != newVersions[r.Group]):
			spares(versionRound, r.Path, "")
		case r.group != nil && (oldVersions[r.Group] != newVersions[r.Group] || anyRises && was.KubernetesVersion != string(newVersions[r.Group])):
			spares(versionRound, r.Path, "EKS Anywhere takes a group without a kubernetesVersion to have that of an earlier group, which stating one avoids")
		}
		if !inPlace && was.config.Name == r.config.Name && was.config.Spec.OSImageURL != r.config.Spec.OSImageURL {
			why := ""
			if len(r.Causes) == 0 {
				why = "eksctl asks for it whenever the osImageURL of a machine config changes, even though nothing rolls"
			}
			spares(imageRound, "machineConfigs["+r.config.Name+"].spec.osImageURL", why)
		}
		// The controller skips its check while it sees a new version, and it sees to the control plane first.
		switch hidden := workerRises || anyRises && r.group == nil; {
		case !u.reinstalled[r.name()] || hidden:
		case r.InPlace:
			spares(installationRound, r.Path, "EKS Anywhere asks for it even with InPlace, because of "+fields(r.Causes))
		default:
			spares(installationRound, r.Path, "")
		}
	}
	return quotas
}

// CountedVersions returns the version of each worker group as EKS Anywhere's checks of the hardware see it.
// They give a group without a version of its own that of the last group before it which has one.
func CountedVersions(cluster *anywhere.Cluster) map[string]anywhere.KubernetesVersion {
	versions, version := map[string]anywhere.KubernetesVersion{}, &cluster.Spec.KubernetesVersion
	for i, group := range cluster.WorkerGroups() {
		version = cmp.Or(cluster.Spec.WorkerNodeGroupConfigurations[i].KubernetesVersion, version)
		versions[group.Name] = *version
	}
	return versions
}

// unmet returns the quotas that the free machines do not meet. Each term of an affinity must meet a quota alone.
func unmet(quotas []quota, inventory Rows, running []hardware.Assignment) (shortages []Shortage) {
	type key struct {
		round  int
		labels string
	}
	var terms []Selector
	var askers []quota
	at := map[key]int{}
	for _, q := range quotas {
		for _, term := range q.Demand.Selector.counted() {
			k := key{q.round, term.String()}
			if _, seen := at[k]; !seen {
				at[k], terms, askers = len(terms), append(terms, term), append(askers, q)
			}
			askers[at[k]] = q
		}
	}
	if !slices.ContainsFunc(askers, func(q quota) bool { return q.Count > 0 }) {
		return nil
	}
	free, taken := splitByOwner(inventory.without(running), nil)
	supply := make([]int, len(terms))
	for _, c := range classify(free, terms) {
		for term := range c.ranks {
			supply[term] += len(c.machines)
		}
	}
	for i, q := range askers {
		if supply[i] >= q.Count {
			continue
		}
		if whole := q.Demand.Selector.String(); whole != terms[i].String() && q.why == "" {
			q.why = fmt.Sprintf("EKS Anywhere wants that many for each term of %s alone, which one term with matchExpressions avoids", whole)
		}
		q.Demand.Selector = terms[i]
		shortages = append(shortages, Shortage{Need: q.Need, Supply: supply[i], Missing: q.Count - supply[i], Taken: terms[i].count(taken), insisted: q.why})
	}
	return shortages
}
