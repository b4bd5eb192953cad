package redact_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/framework/internal/object/redact"
)

func bracket(secret string) string { return "(" + secret + ")" }

func decoded(t *testing.T, text string) (fields map[string]any) {
	t.Helper()
	NewWithT(t).Expect(yaml.Unmarshal([]byte(text), &fields)).To(Succeed())
	return fields
}

func TestRewriteReplacesEachSecretOnce(t *testing.T) {
	const applied = "kubectl.kubernetes.io/last-applied-configuration"
	for given, want := range map[string]string{
		`{kind: Secret, data: {a: eA==}, stringData: {b: x}}`:                                                                  `{kind: Secret, data: {a: (eA==)}, stringData: {b: (x)}}`,
		`{kind: Secret, metadata: {annotations: {` + applied + `: '{"data":{"a":"eA=="}}'}}}`:                                  `{kind: Secret, metadata: {annotations: {` + applied + `: '{"data":{"a":"(eA==)"}}'}}}`,
		`{metadata: {annotations: {` + applied + `: '{"z": 1, "a": 2}'}}}`:                                                     "",
		`{env: [{name: DB_PASS, value: x}, {name: URL, value: "pg://a:x@db"}]}`:                                                `{env: [{name: DB_PASS, value: (x)}, {name: URL, value: "pg://a:(x)@db"}]}`,
		`{command: [run, --password], args: [x, --token=z]}`:                                                                   `{command: [run, --password], args: [(x), --token=(z)]}`,
		`{data: {redis.conf: "requirepass x\n"}, binaryData: {a: cGFzc3dvcmQ9eA==}}`:                                           `{data: {redis.conf: "requirepass (x)\n"}, binaryData: {a: cGFzc3dvcmQ9KHgp}}`,
		`{password: {value: x}, passwords: {ann: x}, apiKeys: [x], pass: 123456}`:                                              `{password: {value: (x)}, passwords: {ann: (x)}, apiKeys: [(x)], pass: (123456)}`,
		`{automountServiceAccountToken: false, secret: {secretName: db}, password: {secretKeyRef: {name: db, key: password}}}`: "",
	} {
		if want == "" {
			want = given
		}
		fields := decoded(t, given)
		NewWithT(t).Expect(redact.Rewrite(fields, bracket)).To(Equal(decoded(t, want)))
		NewWithT(t).Expect(fields).To(Equal(decoded(t, given)), "the original")
	}
}

func TestRewriteTypedHonoursTags(t *testing.T) {
	NewWithT(t).Expect(redact.RewriteTyped(row{Host: "a", Pin: "1", Extra: map[string]string{"token": "x"}}, bracket)).
		To(Equal(map[string]any{"host": "a", "pin": "(1)", "extra": `({"token":"x"})`}))
}
