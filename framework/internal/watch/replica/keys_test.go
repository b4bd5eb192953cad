package replica

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
)

func TestLocate(t *testing.T) {
	for key, want := range map[string]Location{
		"/registry/pods/ns/p":                       {"pods", "ns", "p"},
		"/registry/minions/a.b":                     {"minions", "", "a.b"},
		"/registry/namespaces/ns":                   {"namespaces", "", "ns"},
		"/registry/services/specs/ns/s":             {"services/specs", "ns", "s"},
		"/registry/example.test/widgets/ns/w":       {"example.test/widgets", "ns", "w"},
		"/registry/example.test/widgets/w":          {"example.test/widgets", "", "w"},
		"/registry/example.test/namespaces/widgets": {"example.test/namespaces", "", "widgets"},
		"/registry/health":                          {"health", "", ""},
	} {
		if got := locate(key); got != want {
			t.Errorf("%s is %+v, want %+v", key, got, want)
		}
	}
}

func TestLabels(t *testing.T) {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"k": "v"}}, Spec: corev1.NodeSpec{PodCIDR: "10.0.0.0/8"}}
	encoded, err := runtime.Encode(protobuf.NewSerializer(nil, nil), node)
	if err != nil {
		t.Fatal(err)
	}
	for value, want := range map[string]string{
		string(encoded): "v",
		`{"metadata":{"labels":{"k":"v"}},"spec":{}}`: "v",
		`{"spec":{"metadata":{"labels":{"k":"v"}}}}`:  "",
		string(encoded[:12]):                          "",
		"":                                            "",
	} {
		if got := (&Entry{value: []byte(value)}).Labels()["k"]; got != want {
			t.Errorf("%q has the label %q, want %q", value, got, want)
		}
	}
}
