package yamldoc

import (
	"reflect"
	"strings"
)

// This file lists the fields in which the supported versions of Kubernetes differ, so that a manifest
// gets the same findings whichever version of the Go types a build has.

// newerFields are those that the newest supported Kubernetes has, and the oldest supported Go types lack, by group and type.
var newerFields = map[string]string{
	"authentication.TokenRequestSpec":        "attestations",
	"batch.JobSpec":                          "scheduling",
	"core.ClusterTrustBundleProjection":      "user",
	"core.ConfigMapVolumeSource":             "defaultUser",
	"core.DownwardAPIVolumeFile":             "user",
	"core.DownwardAPIVolumeSource":           "defaultUser",
	"core.EmptyDirVolumeSource":              "mode",
	"core.GRPCAction":                        "mode",
	"core.HTTPGetAction":                     "protocol",
	"core.KeyToPath":                         "user",
	"core.NodeSpec":                          "podPreemptionPolicy",
	"core.PodCertificateProjection":          "user",
	"core.PodSpec":                           "evictionResponders",
	"core.ProjectedVolumeSource":             "defaultUser",
	"core.SecretVolumeSource":                "defaultUser",
	"core.ServiceAccountTokenProjection":     "user",
	"core.VolumeMount":                       "bindMountOptions",
	"resource.BasicDevice":                   "nodeAllocatableResources",
	"resource.Device":                        "nodeAllocatableResources",
	"resource.DeviceCounterConsumption":      "compatibilityGroups",
	"resource.DeviceRequest":                 "derivedAttributes",
	"resource.DeviceSubRequest":              "derivedAttributes",
	"resource.ExactDeviceRequest":            "derivedAttributes",
	"resource.ResourcePoolStatusRequestSpec": "defaultPartitionTypeAttribute",
	"resource.ResourceSliceSpec":             "partitionTypeAttribute skipNodeOperations",
}

// formerFields are those that a supported Kubernetes has, and a later one has dropped from the Go types.
var formerFields = map[string]string{
	"core.PodSpec":                 "workloadRef",
	"resource.BasicDevice":         "nodeAllocatableResourceMappings",
	"resource.Device":              "nodeAllocatableResourceMappings",
	"resource.DeviceTaintSelector": "deviceClassName selectors",
}

// fieldsOfSomeVersions returns the fields of a type that not all supported versions have.
func fieldsOfSomeVersions(t reflect.Type) []string {
	group, _, _ := strings.Cut(strings.TrimPrefix(t.PkgPath(), "k8s.io/api/"), "/")
	key := group + "." + t.Name()
	return strings.Fields(newerFields[key] + " " + formerFields[key])
}
