package golden_test

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/framework/golden"
)

// vault has a secret that only its tag tells of.
type vault struct {
	metav1.TypeMeta `json:",inline"`
	Words           []string `json:"words" fill:"secret"`
}

func (v *vault) DeepCopyObject() runtime.Object { return new(*v) }

func TestAFileHoldsNoSecretYetNoticesAnother(t *testing.T) {
	meta := metav1.ObjectMeta{Name: "a"}
	pod := func(c corev1.Container) any {
		return &corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: meta, Spec: corev1.PodSpec{Containers: []corev1.Container{c}}}
	}
	configMap := metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}
	for name, with := range map[string]func(secret string) any{
		"a licence": func(s string) any {
			cluster := clusters.New("prod").Cluster
			cluster.Kind, cluster.Spec.LicenseToken = "Cluster", s
			return cluster
		},
		"a tagged field": func(s string) any { return &vault{metav1.TypeMeta{Kind: "Vault"}, []string{s}} },
		"a variable": func(s string) any {
			return pod(corev1.Container{Name: "db", Env: []corev1.EnvVar{{Name: "MYSQL_ROOT_PASSWORD", Value: s}}})
		},
		"a URL": func(s string) any {
			return pod(corev1.Container{Name: "db", Env: []corev1.EnvVar{{Name: "DSN", Value: "postgres://app:" + s + "@db/app"}}})
		},
		"arguments": func(s string) any {
			return pod(corev1.Container{Name: "db", Args: []string{"--password", s, "--token=" + s}})
		},
		"a config file": func(s string) any {
			return &corev1.ConfigMap{TypeMeta: configMap, ObjectMeta: meta, Data: map[string]string{"my.cnf": "[client]\npassword = " + s + "\nport = 1\n"}}
		},
		"the users of a connection pool": func(s string) any {
			return &corev1.ConfigMap{TypeMeta: configMap, ObjectMeta: meta, Data: map[string]string{"userlist.txt": `"app" "` + s + `"`}}
		},
		"a password that could also have been a reference": func(s string) any {
			return &unstructured.Unstructured{Object: map[string]any{"kind": "Shop", "spec": map[string]any{
				"password": map[string]any{"inline": s}, "params": []any{map[string]any{"name": "password", "default": s}},
			}}}
		},
		"what was last applied": func(s string) any {
			return &corev1.Secret{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, StringData: map[string]string{"pw": s}, ObjectMeta: metav1.ObjectMeta{
				Name: "a", Annotations: map[string]string{corev1.LastAppliedConfigAnnotation: `{"stringData":{"pw":"` + s + `"}}`},
			}}
		},
		"an object written by hand": func(s string) any {
			return &unstructured.Unstructured{Object: map[string]any{"kind": "Secret", "stringData": map[string]string{"pw": s}}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			right, wrong := with("LEAK-right"), with("LEAK-wrong")
			digested, text := written(t, right)
			g.Expect(text).NotTo(ContainSubstring("LEAK"))
			spelt, err := yaml.Marshal(right)
			g.Expect(err).NotTo(HaveOccurred())
			plain := stored(t, string(spelt))

			for _, path := range []string{digested, plain} {
				// A file spelt out from the Go value has its empty status.
				matcher := golden.Match(path, golden.Ignoring("status"))
				g.Expect(right).To(matcher)
				g.Expect(matcher.Match(wrong)).To(BeFalse())
				g.Expect(matcher.FailureMessage(wrong)).NotTo(ContainSubstring("LEAK"))
			}

			updating(t, "true")
			g.Expect(right).To(golden.Match(plain))
			g.Expect(os.ReadFile(plain)).To(BeEquivalentTo(text))
		})
	}
}
