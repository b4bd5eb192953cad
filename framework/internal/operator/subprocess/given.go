package subprocess

import (
	"encoding/base64"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Given returns the operator's container with all the arguments and variables that a trial's process gets,
// for a redactor to learn. A variable that has been set twice is there twice.
func (in *Installation) Given(home string, trialEnv []string) corev1.Container {
	containers := in.Pod(home).Spec.Containers
	c := containers[slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == in.Container })]
	given := corev1.Container{Command: slices.Concat(c.Command, in.spec.Command), Args: slices.Concat(c.Args, in.spec.Args), Env: c.Env}
	for _, pair := range slices.Concat(in.spec.Env, trialEnv) {
		name, value, _ := strings.Cut(pair, "=")
		given.Env = append(given.Env, corev1.EnvVar{Name: name, Value: value})
	}
	return given
}

// Objects returns what a trial creates of the manifest, in that order. A Secret for the operator's serving certificate holds the issued one.
func (in *Installation) Objects(trial string, whole bool) (objects []*unstructured.Unstructured) {
	if whole {
		objects = in.InPlace()
	} else {
		objects = in.Fixtures(trial)
	}
	for _, obj := range objects {
		if obj.GetKind() != "Secret" || obj.GetNamespace() != in.Home(trial, whole) || !slices.Contains(in.Certificates, obj.GetName()) {
			continue
		}
		data, _ := obj.Object["data"].(map[string]any)
		if data == nil {
			data = map[string]any{}
		}
		for key, content := range in.certificate() {
			data[key] = base64.StdEncoding.EncodeToString(content)
			unstructured.RemoveNestedField(obj.Object, "stringData", key)
		}
		obj.Object["data"] = data
	}
	return objects
}
