package match_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/framework/match"
)

// vault is a custom resource with a secret that only its tag gives away.
type vault struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Code              string `json:"code,omitempty" fill:"secret"`
}

func (v *vault) DeepCopyObject() runtime.Object { return new(*v) }

func TestMessagesHoldNoSecret(t *testing.T) {
	const applied = "kubectl.kubernetes.io/last-applied-configuration"
	pod := parse[corev1.Pod](`{metadata: {name: p}, spec: {containers: [{name: server,
  command: [run, --password], args: [LEAK-arg, --token=LEAK-flag],
  env: [{name: DB_PASS, value: LEAK-pass}, {name: URL, value: "postgres://app:LEAK-dsn@db/app"},
    {name: API_TOKEN, valueFrom: {secretKeyRef: {name: login, key: token}}}]}]}}`)
	files := &corev1.ConfigMap{Data: map[string]string{"redis.conf": "port 6379\nrequirepass LEAK-redis\n", "password": "LEAK"}}
	login := &corev1.Secret{Data: map[string][]byte{"a": []byte("LEAK")}}
	login.Annotations = map[string]string{applied: `{"data":{"a":"LEAK"}}`}
	for i, c := range []struct {
		actual  any
		matcher types.GomegaMatcher
		want    string
	}{
		{pod, server(match.HaveEnv("DB_PASS", "LEAK-wanted")), "env[DB_PASS].value: wanted [redacted], got [another value]"},
		{pod, server(match.HaveEnv("DB_PASS", Equal("LEAK-wanted"))), "to equal"},
		{pod, server(match.HaveEnv("DB_PASS", Not(HavePrefix("LEAK")))), "not to satisfy HavePrefix"},
		{pod, server(match.HaveEnv("DB_PASS", BeNumerically(">", 1))), "Expected a number"},
		{pod, server(match.HaveEnv("MYSQL_PWD", "LEAK-wanted")), "wanted [redacted], got nothing"},
		{pod, server(match.HaveEnv("API_TOKEN", "LEAK-wanted")), `got {"secretKeyRef":{"name":"login","key":"token"}}`},
		{pod, server(match.HaveEnv("URL", "postgres://app:LEAK-wanted@db/app")), `wanted "postgres://app:[redacted]@db/app", got the same with [another value]`},
		{pod, server(match.HaveArg("--token=LEAK-wanted")), `wanted "--token=[redacted]"`},
		{pod, server(match.HaveArg("LEAK-wanted")), "--password"},
		{pod, Not(server(match.HaveArg("LEAK-arg"))), "not to have the wanted container"},
		{pod, server(HaveField("Env", BeEmpty())), "DB_PASS"},
		{pod, server(HaveField("Args", ConsistOf("--token=LEAK-wanted"))), "--token=[redacted]"},
		{pod, match.HaveFields(`spec: {containers: [{name: server, args: [], env: []}]}`), `"name":"DB_PASS","value":"[redacted]"`},
		{pod, match.HaveFields(`spec: {containers: [{name: server, env: [{name: DB_PASS, value: LEAK-wanted}]}]}`), "got [another value]"},
		{pod, match.HaveFields(`spec: {containers: [{name: server, args: [LEAK-wanted, x]}]}`), "args[0]: wanted [redacted]"},
		{files, match.HaveFile("redis.conf", ContainSubstring("port 6380")), "port 6379\n"},
		{files, match.HaveFile("redis.conf", ContainSubstring("requirepass LEAK-wanted")), "requirepass [another value]"},
		{files, match.HaveData("password", "LEAK-wanted"), "got [another value]"},
		{files, match.HaveFields(`data: {password:LEAK-wanted}`), "must follow password"},
		{login, match.HaveAnnotation(applied, "{}"), "got [another value]"},
		{login, match.HaveFields(`metadata: {annotations: {}}`), applied},
		{login, match.HaveFields(`stringData: {a: LEAK-wanted}`), "stringData[a]: wanted [redacted], got [another value]"},
		{&vault{Code: "LEAK"}, match.HaveFieldsOf(&vault{Code: "LEAK-wanted"}), "code: wanted [redacted], got [another value]"},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			var message string
			NewGomega(func(text string, _ ...int) { message = text }).Expect(c.actual).To(c.matcher)
			NewWithT(t).Expect(message).To(And(ContainSubstring(c.want), Not(ContainSubstring("LEAK"))))
		})
	}
}
