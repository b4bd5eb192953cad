package redact_test

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/framework/internal/object/redact"
)

type row struct {
	Host  string            `json:"host"`
	Pin   string            `json:"pin,omitempty" fill:"secret"`
	Extra map[string]string `json:"extra,omitempty" fill:"secret"`
}

func TestWhatIsHidden(t *testing.T) {
	type embedding struct {
		row `json:",inline"`
	}
	for name, c := range map[string]struct {
		typed any
		want  string
	}{
		"tagged fields":     {[]row{{"a", "1234", map[string]string{"ipmi": "x"}}, {Host: "b"}}, `[{"host":"a","pin":"[redacted]","extra":"[redacted]"},{"host":"b"}]`},
		"embedded, in maps": {map[string]*embedding{"a": {row{Pin: "1"}}, "b": nil}, `{"a":{"host":"","pin":"[redacted]"},"b":null}`},
		"names":             {map[string]string{"BMC_PASSWORD": "x", "apiKey": "x", "key": "x", "tokenFile": "x"}, `{"BMC_PASSWORD":"[redacted]","apiKey":"[redacted]","key":"x","tokenFile":"x"}`},
		"variables": {[]corev1.EnvVar{{Name: "DB_PASSWORD", Value: "x"}, {Name: "ETCD_INITIAL_CLUSTER_TOKEN", Value: "store"}},
			`[{"name":"DB_PASSWORD","value":"[redacted]"},{"name":"ETCD_INITIAL_CLUSTER_TOKEN","value":"store"}]`},
		"a Secret with no kind": {[]any{&corev1.Secret{StringData: map[string]string{"a": "x"}}}, `[{"kind":"Secret","metadata":{},"stringData":{"a":"[redacted]"}}]`},
	} {
		NewWithT(t).Expect(json.Marshal(new(redact.Redactor).Typed(c.typed))).To(MatchJSON(c.want), name)
	}
}

func TestASecretIsHiddenHoweverItIsPrinted(t *testing.T) {
	const line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcw"
	for _, secret := range []string{"hunter2", `hunter"2\`, "hunter<2>", "hunter\n" + line + "\n"} {
		var r redact.Redactor
		r.Typed(&corev1.Secret{Data: map[string][]byte{"key": []byte(secret)}})
		encoded, _ := json.Marshal(secret)
		NewWithT(t).Expect(r.Text(fmt.Sprintf("%s %q %s", secret, secret, encoded))).To(Equal(`[redacted] "[redacted]" "[redacted]"`))
	}
	var r redact.Redactor
	r.Typed(row{Pin: "short\n" + line})
	NewWithT(t).Expect(r.Text("short\n    " + line)).To(Equal("[redacted]"))
	NewWithT(t).Expect(r.Text("short and " + line)).To(Equal("short and [redacted]"))
}
