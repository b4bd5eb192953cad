package main

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/internal/served"
	"github.com/seatrial/seatrial/internal/settings"
)

// prepare readies the members' manifests for a trial that nobody steers, and returns the options that it needs.
func prepare(members []check.Member) (options []framework.Option) {
	chosen, _ := settings.Load() // the Env reports a wrong setting
	simulated, clusterWide := chosen.Backend == "" || chosen.Backend == "envtest", false
	for _, m := range members {
		for _, config := range []*clusters.Config{m.Old, m.Next} {
			if config == nil {
				continue
			}
			if simulated {
				addCertificates(config)
			}
			for _, object := range manifestsOf(config) {
				clusterWide = clusterWide || served.IsClusterScoped(object.GetKind()) && object.GetKind() != "Namespace"
				if kindName(object) == "Job.batch" { // it must not be deleted before its outcome has been read
					unstructured.RemoveNestedField(object.Object, "spec", "ttlSecondsAfterFinished")
				}
			}
		}
	}
	if simulated && clusterWide && chosen.Warm { // any other control plane of envtest is this process's own
		options = append(options, framework.Exclusive())
	}
	return options
}

// manifestsOf returns the plain objects of a config, and those of its component sets. They are no copies.
func manifestsOf(config *clusters.Config) []*unstructured.Unstructured {
	manifests := slices.Clone(config.Others)
	for _, set := range config.ComponentSets {
		for i := range set.Spec.Manifests {
			manifests = append(manifests, &set.Spec.Manifests[i])
		}
	}
	return manifests
}
