package golden_test

import (
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/seatrial/seatrial/framework/golden"
)

const tenant, otherTenant = "3f2b8c1e-7d4a-4e9b-a1c6-5e8f0d2b7a94", "9c1d4e7f-2a5b-4c8d-9e0f-1a2b3c4d5e6f"

func annotated(tenant, expiry string) *corev1.ConfigMap {
	owner := uuid.NewUUID()
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Name: "a", OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Owner", Name: "o", UID: owner}},
		Annotations: map[string]string{"path": tenant + "/" + string(owner), "expiry": expiry, "made": time.Now().Format(time.RFC3339Nano)},
	}}
}

func TestOnlyRealUIDsAndTimesOfThisRunAreReplaced(t *testing.T) {
	g := NewWithT(t)
	path, text := written(t, annotated(tenant, "2040-01-01T00:00:00Z"))
	g.Expect(text).To(And(ContainSubstring("path: "+tenant+"/UID\n"), ContainSubstring("made: TIME\n"), ContainSubstring("2040")))
	g.Expect(annotated(tenant, "2040-01-01T00:00:00Z")).To(golden.Match(path))
	g.Expect(annotated(otherTenant, "2040-01-01T00:00:00Z")).NotTo(golden.Match(path))
	g.Expect(annotated(tenant, "2041-01-01T00:00:00Z")).NotTo(golden.Match(path))

	for key, wrong := range map[string]string{"path": tenant + "/" + otherTenant, "made": "1970-01-01T00:00:00Z"} {
		obj := annotated(tenant, "2040-01-01T00:00:00Z")
		obj.Annotations[key] = wrong
		g.Expect(obj).NotTo(golden.Match(path), key)
	}
}

func TestPlaceholdersWithoutTheLegendStandForAnything(t *testing.T) {
	g := NewWithT(t)
	const head = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, ownerReferences: [{apiVersion: v1, kind: Owner, name: o}], "
	updating(t, "false")
	obj := annotated(tenant, "2040-01-01T00:00:00Z")
	loose := stored(t, head+"annotations: {path: UID/UID, expiry: TIME, made: TIME}}}")
	g.Expect(obj).To(golden.Match(loose))

	mixed := stored(t, head+"annotations: {path: "+tenant+"/UID, expiry: '2040-01-01T00:00:00Z', made: TIME}}}")
	g.Expect(obj).To(golden.Match(mixed))
	g.Expect(annotated(otherTenant, "2040-01-01T00:00:00Z")).NotTo(golden.Match(mixed))

	updating(t, "true")
	g.Expect(obj).To(golden.Match(loose))
	g.Expect(os.ReadFile(loose)).To(ContainSubstring(tenant))
}

func TestAPathThatMatchesNothingIsAnError(t *testing.T) {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "db", Annotations: map[string]string{"example.com/checksum": "1"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "db", Image: "db:1"}}},
	}
	file, _ := written(t, pod)
	for path, want := range map[string]string{
		"spec.containers[db].image":                 "",
		"spec.containers[db].args":                  "",
		"metadata.labels":                           "",
		"metadata.annotations[example.com/restart]": "",
		"spec.contaners[db].image":                  `did you mean "spec.containers[db].image"?`,
		"spec.containers[0].image":                  `did you mean "spec.containers[db].image"?`,
		"spec.containers[web]":                      `in place of "web" there is only db`,
		"Metadata":                                  `did you mean "metadata"?`,
		"metadata.annotations[example.com/cheksum]": `did you mean "metadata.annotations[example.com/checksum]"?`,
		"metadata.annotations.example.com/checksum": "matches nothing",
		`Pod "db" spec`:                             "matches nothing",
		"":                                          "matches nothing",
		"[":                                         "matches nothing",
	} {
		ok, err := golden.Match(file, golden.Ignoring(path)).Match(pod)
		NewWithT(t).Expect(ok).To(Equal(want == ""), "%s: %v", path, err)
		if want != "" {
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)), path)
		}
	}

	shared := golden.Ignoring("spec.containers[db].image")
	NewWithT(t).Expect(pod).To(golden.Match(file, shared))
	NewWithT(t).Expect(holding("good")).To(golden.Match(stored(t, good), shared))
}
