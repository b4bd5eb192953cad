package fill_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/fillers/fill"
)

func ExampleEnsure() {
	asUser := fill.Set(func(p *corev1.Pod) { fill.Ensure(&p.Spec.SecurityContext).RunAsUser = new(int64(1000)) })

	pod, err := fill.Apply(&corev1.Pod{}, asUser)
	fmt.Println(*pod.Spec.SecurityContext.RunAsUser, err)
	// Output: 1000 <nil>
}

func ExampleEntry() {
	image := func(container, image string) fill.Filler[corev1.Pod] {
		return fill.Entry(func(p *corev1.Pod) *[]corev1.Container { return &p.Spec.Containers }, container,
			fill.Set(func(c *corev1.Container) { c.Image = image }))
	}

	pod, _ := fill.Apply(&corev1.Pod{}, image("db", "db:1"), image("proxy", "proxy:1"), image("db", "db:2"))
	for _, container := range pod.Spec.Containers {
		fmt.Println(container.Name, container.Image)
	}
	// Output:
	// db db:2
	// proxy proxy:1
}

func ExampleField() {
	_, writes, _ := fill.Trace(&unstructured.Unstructured{},
		fill.Field("spec.size", 3),
		fill.Field("spec.containers[db].args", []string{"--fast"}),
		fill.Field("metadata.labels[app.kubernetes.io/name]", "db"),
	)
	for _, write := range writes {
		fmt.Println(write.Path, "=", write.Value)
	}
	// Output:
	// spec.size = 3
	// spec.containers[db].args[0] = "--fast"
	// spec.containers[db].name = "db"
	// metadata.labels[app.kubernetes.io/name] = "db"
}

func ExampleRemoveField() {
	base := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"size": int64(3), "zone": "a"}}}

	obj, _ := fill.Apply(base, fill.RemoveField("spec.size"))
	fmt.Println(obj.Object)
	// Output: map[spec:map[zone:a]]
}
