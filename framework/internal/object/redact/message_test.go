package redact_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gcustom"
	"github.com/onsi/gomega/gstruct"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/object/redact"
)

// own is a matcher as a user writes one.
type own struct{ want string }

func (o own) Match(actual any) (bool, error)   { return actual == o.want, nil }
func (o own) NegatedFailureMessage(any) string { return "" }
func (o own) FailureMessage(actual any) string { return fmt.Sprintf("%v is not %s", actual, o.want) }

func TestForeignMatchersSayWhyAndShowNoSecret(t *testing.T) {
	long := "LEAK" + strings.Repeat("eyJhbGciOi", 500)
	login := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "login", Labels: map[string]string{"rabbitmq.com/version": "1"}},
		Data:       map[string][]byte{"key": []byte("LEAK-first\nLEAK-second\n"), "user": []byte("rabbitmq"), "long": []byte(long)},
	}
	untyped := &unstructured.Unstructured{Object: map[string]any{"kind": "Secret", "data": map[string]any{"key": "TEVBSw=="}}}
	container := corev1.Container{Args: []string{"--password", "LEAK-arg"}, Env: []corev1.EnvVar{{Name: "API_TOKEN", Value: long}}}
	entry := func(key string) func(*corev1.Secret) string {
		return func(s *corev1.Secret) string { return string(s.Data[key]) }
	}
	wanted := []byte("LEAK-wanted")
	for i, c := range []struct {
		actual  any
		matcher types.GomegaMatcher
		want    string
	}{
		{login, HaveField("Data", HaveKey("tls.crt")), "tls.crt"},
		{login, HaveField("Data", BeNil()), `"user": "[redacted]"`},
		{login, HaveField("Data", HaveLen(1)), "a length of 1, but it is 3: key, long, user"},
		{container, HaveField("Args", BeEmpty()), "--password, [redacted]"},
		{[]any{untyped, login}, HaveLen(1), "but it is 2: "},
		{login, HaveField("Data", HaveKeyWithValue("key", wanted)), "[another value]"},
		{login, HaveField("Data", map[string][]byte{"other": wanted}), "other"},
		{login, Not(HaveField("Data", HaveKeyWithValue("user", []byte("rabbitmq")))), "should not have"},
		{login, HaveField("Labels", HaveKey("rabbitmq.com/size")), "rabbitmq.com/version"},
		{login, HaveField("Dta", BeEmpty()), "could not find field named 'Dta'"},
		{login, HaveLen(1), "HaveLen matcher expects"},
		{login, Equal(&corev1.Secret{StringData: map[string]string{"a": "LEAK-wanted"}}), "to equal"},
		{login, BeComparableTo(&corev1.Secret{Data: map[string][]byte{"key": wanted}}), "be comparable"},
		{login, And(HaveField("Data", HaveKeyWithValue("user", []byte("rabbitmq"))), HaveField("Name", "other")), "field 'Name'"},
		{login, Or(HaveField("Data", HaveKeyWithValue("key", wanted)), HaveField("Name", "other")), "field 'Name'"},
		{login, WithTransform(entry("long"), Equal(strings.Replace(long, "Oi", "Oj", 1))), "to equal"},
		{login, WithTransform(entry("key"), HaveLen(10)), "to satisfy HaveLen, which it does not because of what is redacted"},
		{login, WithTransform(entry("key"), ContainSubstring("LEAK-%d", 1)), "to contain substring"},
		{login, WithTransform(entry("key"), MatchJSON(`"LEAK"`)), "valid JSON"},
		{login, WithTransform(entry("key"), own{"LEAK-wanted"}), "[redacted] is not [redacted]"},
		{login, WithTransform(entry("absent"), Equal("LEAK-wanted")), "to equal"},
		{login, WithTransform(func(s *corev1.Secret) []byte { return s.Data["long"][:20] }, BeEmpty()), "computed from a secret"},
		{login, WithTransform(func(s *corev1.Secret) string { return base64.StdEncoding.EncodeToString(s.Data["key"]) }, Equal("TEVBSw==")), "computed"},
		{login, gstruct.PointTo(gstruct.MatchFields(gstruct.IgnoreExtras, gstruct.Fields{"Data": HaveKeyWithValue("key", wanted)})), ".Data"},
		{login, gcustom.MakeMatcher(func(s *corev1.Secret) (bool, error) { return false, fmt.Errorf("bad: %v", s.Data["key"]) }), "bad: "},
		{login, Satisfy(func(*corev1.Secret) bool { return false }), "login"},
		{&corev1.Secret{}, HaveField("Data", HaveKeyWithValue("key", wanted)), "key"},
		{[]*corev1.Secret{login}, ContainElement(HaveField("Data", HaveKeyWithValue("key", wanted))), "none of the members matches: login"},
		{[]*corev1.Secret{{}, login}, HaveEach(HaveField("Data", BeEmpty())), "The member \"login\" does not match.\nValue for field 'Data' failed to satisfy matcher.\nExpected a length of 0, but it is 3: key, long, user"},
		{[]*corev1.Secret{login}, HaveEach(HaveField("Data", HaveKeyWithValue("key", wanted))), `member "login"`},
		{[]*corev1.Secret{login}, Not(HaveEach(HaveField("Name", "login"))), `member "login" matches`},
		{[]*corev1.Secret{{}, login}, Not(ContainElement(HaveField("Data", HaveKeyWithValue("long", []byte(long))))), `member "login" matches`},
		{[]corev1.EnvVar{{Name: "A"}}, HaveEach(And(HaveField("Value", "LEAK-wanted"), HaveField("Name", "DB_PASS"))), `member "A"`},
		{container, HaveField("Env", HaveEach(HaveField("Value", "LEAK-wanted"))), `member "API_TOKEN"`},
		{[]*corev1.Secret{login}, ConsistOf(WithTransform(entry("key"), BeEmpty()), BeNil()), "to consist of"},
		{untyped, HaveField("Object", HaveKeyWithValue("data", HaveKeyWithValue("key", "TEVBSy13"))), "[another value]"},
		{container, HaveField("Env", ContainElement(corev1.EnvVar{Name: "DB_PASS", Value: "LEAK-wanted"})), "DB_PASS"},
		{container, HaveField("Env", ContainElement(And(HaveField("Value", "LEAK-wanted"), HaveField("Name", "DB_PASS")))), "none of the members matches: API_TOKEN"},
		{container, HaveField("Args", HaveExactElements("--password", "LEAK-wanted")), "--password"},
		{row{Host: "a", Pin: "LEAK"}, HaveField("Pin", "LEAK-wanted"), "field 'Pin'"},
		{row{Host: "a"}, Equal(row{Host: "b", Pin: "LEAK"}), `Host: "b"`},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			g := NewWithT(t)
			matched, err := c.matcher.Match(c.actual)
			g.Expect(matched).To(BeFalse())
			g.Expect(redact.NewActual("", c.actual).Explain(c.matcher, false, err)).To(And(
				ContainSubstring(c.want), Not(MatchRegexp(`LEAK|eyJh|TEVBS|76,? 69|0x4c`))))
		})
	}
	NewWithT(t).Expect(login.Data["long"]).To(BeEquivalentTo(long), "the value itself is as it was")
}

func TestAMessageWithoutSecretsIsTheMatchersOwn(t *testing.T) {
	pod := &corev1.Pod{Spec: corev1.PodSpec{AutomountServiceAccountToken: new(true), ImagePullSecrets: []corev1.LocalObjectReference{{Name: "registry"}}}}
	for _, m := range []types.GomegaMatcher{
		HaveField("Spec.ImagePullSecrets", ConsistOf(HaveField("Name", "other"))), HaveField("Spec.AutomountServiceAccountToken", HaveValue(BeFalse())), BeNil(),
	} {
		g := NewWithT(t)
		g.Expect(m.Match(pod)).To(BeFalse())
		g.Expect(redact.NewActual("", pod).Explain(m, false, nil)).To(Equal(m.FailureMessage(pod)))
	}
}
