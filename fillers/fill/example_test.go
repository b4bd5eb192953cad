package fill_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/fillers/fill"
)

func WithNodeName(name string) fill.Filler[corev1.Pod] {
	return fill.Set(func(p *corev1.Pod) { p.Spec.NodeName = name })
}

func ExampleApply() {
	base := &corev1.Pod{}
	pod, err := fill.Apply(base, WithNodeName("a"), WithNodeName("b"))
	fmt.Printf("%q %q %v\n", base.Spec.NodeName, pod.Spec.NodeName, err)
	// Output: "" "b" <nil>
}

func ExampleTrace() {
	_, writes, _ := fill.Trace(&corev1.Pod{},
		WithNodeName("a"),
		WithNodeName("b"),
	)
	if last, found := writes.Last("spec.nodeName"); found {
		fmt.Println(last.Value, "by", last.By.Name) // last.By also has the file and the line
	}
	// Output: "b" by WithNodeName
}

// One error names all the variables that are missing.
func ExampleFromEnv() {
	withPriority := func(n int32) fill.Filler[corev1.Pod] {
		return fill.Set(func(p *corev1.Pod) { p.Spec.Priority = &n })
	}
	_, err := fill.Apply(&corev1.Pod{},
		fill.FromEnv("EXAMPLE_NODE", WithNodeName),
		fill.FromEnv("EXAMPLE_PRIORITY", withPriority),
	)
	fmt.Println(err)
	// Output: environment variables EXAMPLE_NODE, EXAMPLE_PRIORITY are unset or blank
}
