package docs_test

import (
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/fillers/fill"
)

func WithNodeName(name string) fill.Filler[corev1.Pod] {
	return fill.Set(func(p *corev1.Pod) { p.Spec.NodeName = name })
}

func Example_fillersTrace() {
	_, writes, err := fill.Trace(&corev1.Pod{}, WithNodeName("a"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(writes[0])
	// Output: spec.nodeName = "a" by WithNodeName (snippets_fillers_test.go:17)
}

func Example_fillersApply() {
	base := &corev1.Pod{}
	pod, err := fill.Apply(base, WithNodeName("a"), WithNodeName("b"))
	fmt.Printf("%q %q %v\n", base.Spec.NodeName, pod.Spec.NodeName, err)
	// Output: "" "b" <nil>
}

func Example_fillersFromEnv() {
	pod, err := fill.Apply(&corev1.Pod{}, fill.FromEnvOr("EXAMPLE_NODE", "worker-1", WithNodeName))
	fmt.Println(pod.Spec.NodeName, err)
	// Output: worker-1 <nil>
}
