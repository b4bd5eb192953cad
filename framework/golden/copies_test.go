package golden_test

import (
	"encoding/base64"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/framework/golden"
)

// withCopies returns a Secret, and objects that hold what it has or once had, as a new trial would have them.
func withCopies(password, copied string) []any {
	host := "db.trial-" + rand.String(8) + ".svc/LEAK"
	meta := metav1.ObjectMeta{Name: "rabbitmq", Labels: map[string]string{"rabbitmq.com/version": "1"}}
	return []any{
		&corev1.ConfigMap{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: meta, Data: map[string]string{
			"users": "app:" + copied + "\n", "host": host, "rabbitmq.conf": "password = " + copied + "\nlogin = " + copied + "\n",
			"basic": base64.StdEncoding.EncodeToString([]byte("ab:" + copied)),
		}, BinaryData: map[string][]byte{"users.db": []byte("ab:" + copied)}},
		&corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{"password": []byte(password), "host": []byte(host), "user": []byte("rabbitmq")}},
		&unstructured.Unstructured{Object: map[string]any{"kind": "Shop", "spec": map[string]any{"key": copied, "args": []any{"--login", copied}}}},
	}
}

const password, otherPassword = "Zq7LEAKx #LEAK9", "Wm3LEAKb #LEAK5"

func TestACopyOfASecretBecomesADigest(t *testing.T) {
	g := NewWithT(t)
	path, text := written(t, withCopies(password, password))
	g.Expect(text).NotTo(MatchRegexp("LEAK|TEVBS"))
	g.Expect(text).To(And(ContainSubstring("app:sha256:"), ContainSubstring("name: rabbitmq\n"), ContainSubstring("rabbitmq.com/version"), ContainSubstring("rabbitmq.conf")))
	for range 10 {
		_, again := written(t, withCopies(password, password))
		g.Expect(again).To(Equal(text))
	}
	g.Expect(withCopies(password, password)).To(golden.Match(path))
	g.Expect(withCopies(password, "stale")).NotTo(golden.Match(path))

	matcher, changed := golden.Match(path, golden.Ignoring("data[password]")), withCopies(otherPassword, otherPassword)
	g.Expect(matcher.Match(changed)).To(BeFalse())
	g.Expect(matcher.FailureMessage(changed)).To(And(ContainSubstring("data[users]"), Not(MatchRegexp("LEAK|TEVBS"))))
}

func TestAFileThatSpellsACopyOutMatchesUntilItIsUpdated(t *testing.T) {
	g, objects := NewWithT(t), withCopies(password, password)[:2]
	_, digested := written(t, objects)
	_, ofSecret := written(t, objects[1])
	plain := objects[0].(*corev1.ConfigMap).DeepCopy()
	plain.Data["host"] = "db.trial.svc/LEAK"
	spelt, err := yaml.Marshal(plain)
	g.Expect(err).NotTo(HaveOccurred())
	_, byName := written(t, objects[0])

	for _, text := range []string{string(spelt), byName} {
		path := stored(t, text+"---\n"+ofSecret)
		updating(t, "false")
		g.Expect(objects).To(golden.Match(path))
		updating(t, "true")
		g.Expect(objects).To(golden.Match(path))
		g.Expect(os.ReadFile(path)).To(BeEquivalentTo(digested))
	}
}

func TestADigestMatchesItsValueWhenTheSecretIsNotAtHand(t *testing.T) {
	g := NewWithT(t)
	users := func(password string) *corev1.ConfigMap { return holding("a:" + password + ",b:" + password + ",c") }
	_, both := written(t, []any{users("LEAK,b:1"), &corev1.Secret{StringData: map[string]string{"password": "LEAK,b:1"}}})
	text, _, _ := strings.Cut(both, "---\n")
	g.Expect(text).NotTo(ContainSubstring("LEAK"))
	path := stored(t, text)
	g.Expect(users("LEAK,b:1")).To(golden.Match(path))
	g.Expect(users("LEAK,b:2")).NotTo(golden.Match(path))

	updating(t, "true")
	g.Expect(users("LEAK,b:1")).To(golden.Match(path))
	g.Expect(os.ReadFile(path)).To(BeEquivalentTo(text))
}

func TestAPasswordThatLooksLikeAReferenceBecomesADigest(t *testing.T) {
	for value, hidden := range map[string]bool{"$HUNTER2ZZ": true, "/hunter2zz/x": true, "$(FROM_SECRET)": false} {
		_, text := written(t, &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Env: []corev1.EnvVar{{Name: "DB_PASSWORD", Value: value}}}}}})
		NewWithT(t).Expect(strings.Contains(text, value)).NotTo(Equal(hidden), text)
	}
}
