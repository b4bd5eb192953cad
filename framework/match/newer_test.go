package match_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/match"
)

func TestAFieldThatIsNewerThanTheGoTypesCanBeMatched(t *testing.T) {
	g := NewWithT(t)
	pod := parse[unstructured.Unstructured](`
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - {name: old}
  - {name: new, ofNextYear: {modes: [a, b]}}`)

	g.Expect(pod).To(match.HaveFields("spec: {containers: [{name: new, ofNextYear: {modes: [a, b]}}]}"))
	g.Expect(pod).NotTo(match.HaveFields("spec: {containers: [{name: new, ofNextYear: {modes: [a, c]}}]}"))
	g.Expect(pod).NotTo(match.HaveFields("spec: {containers: [{name: old, ofNextYear: {modes: [a, b]}}]}"))
	g.Expect(match.HaveFields("spec: {ofNextYear: null}").Match(pod)).Error().To(MatchError(ContainSubstring("there is no field spec.ofNextYear")))
}
