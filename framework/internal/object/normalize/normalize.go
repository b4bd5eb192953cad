// Package normalize takes out of an object what differs from run to run, so that two runs of the same
// test give equal objects. It works on a copy, and never changes what it is given.
//
// It removes the fields that Kubernetes writes anew in each run, such as versions and allocated addresses. In the
// texts that remain, it replaces trial names, and those UUIDs and times that the caller's [Varies] picks out.
package normalize

import (
	"encoding/base64"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

var (
	uid       = regexp.MustCompile(`\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`)
	timestamp = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$`)
)

// The placeholders for what varies.
const (
	UID  = "UID"
	Time = "TIME"
)

// Varies says which UUIDs and times differ from run to run. The others are part of what is tested, and stay.
type Varies struct {
	// UUID is asked about each one in a text. inData is true in the data of a ConfigMap or the like.
	UUID func(uuid string, inData bool) bool
	// Time is asked about each value that is a time, outside such data.
	Time func(text string) bool
}

// Everything takes all times, and all UUIDs outside data, to vary.
var Everything = Varies{UUID: func(_ string, inData bool) bool { return !inData }, Time: func(string) bool { return true }}

// Nothing takes no time and no UUID to vary.
var Nothing = Varies{UUID: func(string, bool) bool { return false }, Time: func(string) bool { return false }}

// Text replaces trial names with "trial" and all UUIDs with "UID". It is for names that pair objects up.
func Text(text string) string {
	return uid.ReplaceAllString(trialname.Strip(text), UID)
}

// serverFields are written by Kubernetes, anew in each run, though an author may choose those of a spec. "*" stands for each entry of a list.
var serverFields = map[string][][]string{
	"": {
		{"metadata", "uid"}, {"metadata", "resourceVersion"}, {"metadata", "generation"}, {"metadata", "creationTimestamp"},
		{"metadata", "managedFields"}, {"metadata", "ownerReferences", "*", "uid"}, {"metadata", "labels", trialname.Label},
		{"status", "observedGeneration"}, {"status", "conditions", "*", "observedGeneration"}, {"status", "conditions", "*", "lastTransitionTime"},
	},
	"Deployment": {{"metadata", "annotations", "deployment.kubernetes.io/revision"}},
	"DaemonSet":  {{"metadata", "annotations", "deprecated.daemonset.template.generation"}},
	"Service":    {{"spec", "clusterIPs"}, {"spec", "ports", "*", "nodePort"}, {"spec", "healthCheckNodePort"}},
	"Pod":        {{"spec", "nodeName"}, {"status", "podIP"}, {"status", "podIPs"}, {"status", "hostIP"}, {"status", "hostIPs"}},
	"PersistentVolumeClaim": {
		{"spec", "volumeName"}, {"metadata", "annotations", "volume.kubernetes.io/selected-node"},
	},
}

// Object returns a copy without versions, allocated addresses, trial names, or the UUIDs and times that vary.
// A generated name is cut down to its prefix.
func Object(live *unstructured.Unstructured, varies Varies) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{Object: rewrite(live.Object, false, func(text string, _ bool) string { return trialname.Strip(text) }).(map[string]any)}
	for _, path := range slices.Concat(serverFields[""], serverFields[obj.GetKind()]) {
		remove(obj.Object, path)
	}
	if ip, _, _ := unstructured.NestedString(obj.Object, "spec", "clusterIP"); obj.GetKind() == "Service" && ip != "None" {
		remove(obj.Object, []string{"spec", "clusterIP"})
	}
	stripAdmitted(obj, live)
	for _, field := range []string{"labels", "annotations"} {
		if values, ok, _ := unstructured.NestedMap(obj.Object, "metadata", field); ok && len(values) == 0 {
			remove(obj.Object, []string{"metadata", field})
		}
	}
	stripEncoded(obj)
	obj.SetName(trialname.Strip(chosenName(live)))
	if metadata, _ := obj.Object["metadata"].(map[string]any); metadata["deletionTimestamp"] != nil {
		metadata["deletionTimestamp"] = Time // which lies a grace period ahead
	}
	obj.Object = rewrite(obj.Object, false, varies.text).(map[string]any)
	return obj
}

// Value returns a copy of decoded JSON without trial names, or the UUIDs and times that vary. Unlike [Object], it leaves no field out.
func Value(value any, varies Varies) any {
	return rewrite(value, false, func(text string, inData bool) string { return varies.text(trialname.Strip(text), inData) })
}

func (v Varies) text(text string, inData bool) string {
	if !inData && timestamp.MatchString(text) && v.Time(text) {
		return Time
	}
	return uid.ReplaceAllStringFunc(text, func(uuid string) string {
		if v.UUID(uuid, inData) {
			return UID
		}
		return uuid
	})
}

// Quoted holds the UUIDs and the times that [Object] asks about.
type Quoted struct {
	UUIDs, UUIDsInData, Times sets.Set[string]
}

// QuotedIn looks through objects.
func QuotedIn(objects []*unstructured.Unstructured) Quoted {
	q := Quoted{sets.New[string](), sets.New[string](), sets.New[string]()}
	for _, obj := range objects {
		Object(obj, Varies{
			UUID: func(uuid string, inData bool) bool {
				if inData {
					q.UUIDsInData.Insert(uuid)
				} else {
					q.UUIDs.Insert(uuid)
				}
				return false
			},
			Time: func(text string) bool {
				q.Times.Insert(text)
				return false
			},
		})
	}
	return q
}

// stripEncoded reaches the trial names in base64, as in a Secret that holds the address of a Service.
func stripEncoded(obj *unstructured.Unstructured) {
	field := map[string]string{"Secret": "data", "ConfigMap": "binaryData"}[obj.GetKind()]
	entries, _ := obj.Object[field].(map[string]any)
	for key, item := range entries {
		text, _ := item.(string)
		if plain, err := base64.StdEncoding.DecodeString(text); err == nil {
			entries[key] = base64.StdEncoding.EncodeToString([]byte(trialname.Strip(string(plain))))
		}
	}
}

// Name is an object's name as it is in every run.
func Name(obj *unstructured.Unstructured) string { return Text(chosenName(obj)) }

// chosenName is a name without the part that the API server generated.
func chosenName(obj *unstructured.Unstructured) string {
	// A StatefulSet gives its pods a generateName, although it numbers them itself.
	if prefix := obj.GetGenerateName(); prefix != "" && len(obj.GetName()) == min(len(prefix), 58)+5 {
		return prefix
	}
	return obj.GetName()
}

// rewrite copies decoded JSON with each text changed, without its nulls, and with no trial name in its keys.
func rewrite(v any, inData bool, change func(text string, inData bool) string) any {
	switch v := v.(type) {
	case map[string]any:
		out := make(map[string]any, len(v))
		for key, item := range v {
			if item != nil {
				out[trialname.Strip(key)] = rewrite(item, inData || key == "data" && v["kind"] != nil, change)
			}
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = rewrite(item, inData, change)
		}
		return out
	case string:
		return change(v, inData)
	}
	return v
}

func remove(v any, path []string) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			if path[0] == "*" {
				remove(item, path[1:])
			}
		}
	case map[string]any:
		if len(path) == 1 {
			delete(v, path[0])
		} else {
			remove(v[path[0]], path[1:])
		}
	}
}
