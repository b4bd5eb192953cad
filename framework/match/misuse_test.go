package match_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/match"
)

func TestWrongInputFailsBothWays(t *testing.T) {
	named := metav1.ObjectMeta{Name: "db"}
	for _, c := range []struct {
		actual  any
		matcher types.GomegaMatcher
		want    string
	}{
		{configMap, match.HaveFields("data: {port:8080}"), "line 1: a colon and a space must follow port"},
		{custom, match.HaveFields("spec: {a=b}"), "must follow a"},
		{configMap, match.HaveFields("data:\n  port:8080"), "data is a map, and cannot be compared with a text"},
		{configMap, match.HaveFields("data:{}"), "is a space missing"},
		{custom, match.HaveFields("spec:\n\tsize:\n\t\tdisk: 1"), "line 1: spec has no value"},
		{configMap, match.HaveFields("data: {STATE: new}\n---\ndata: {a: b}"), "line 3: there is a second document"},
		{configMap, match.HaveFields("data: {STATE: old, STATE: new}"), "already set"},
		{configMap, match.HaveFields("# nothing\n---\n"), "anything would match"},
		{configMap, match.HaveFields("data: {on: null}"), "put it in quotes"},
		{configMap, match.HaveFields("data: {port: 8080}"), "data[port] is a text, and cannot be compared with a number"},
		{set, match.HaveFields("spec: {minReadySeconds: false}"), "is a number, and cannot be compared with true or false"},
		{set, match.HaveFields("spec: {template: {spec: {tolerations: [{kye: a}]}}}"), "did you mean key?"},
		{set, match.HaveFields("spec: {template: {spec: {containers: [{name: a, resources: {limits: {cpu: lots}}}]}}}"), "quantities must match"},
		{custom, match.HaveFields(`spec: {shelves: [{name: a, size: "1"}]}`), "is a number, and cannot be compared with a text"},
		{custom, match.HaveFields(`spec: {shelves: [{name: a}, b]}`), "is a map, and cannot be compared with a text"},
		{secret, match.HaveFields("data: {password: hunter2}"), "must be in base64"},
		{&vault{}, match.HaveFields("apiVersion: x/v2"), "does not carry its apiVersion"},
		{set, match.HaveFieldsOf(&appsv1.Deployment{ObjectMeta: named}), "the partial object is a Deployment"},
		{untyped, match.HaveFieldsOf(&corev1.Service{ObjectMeta: named}), "the partial object is a Service"},
		{set, match.HaveFieldsOf(&appsv1.StatefulSet{TypeMeta: set.TypeMeta}), "no field"},
		{set, match.HaveFieldsOf(nil), "got nil"},

		{set, server(match.HaveEnv("POD", corev1.EnvVarSource{})), "any source would match"},
		{set, server(match.HaveEnv("POD", &corev1.EnvVarSource{})), "the wanted source is empty"},
		{set, server(match.HaveEnv("POD", Not(Equal("x")))), "can never equal a string"},
		{set, server(match.HaveEnv("PORT", 80)), "cannot be compared with a int"},
		{set, server(match.HaveEnv("MODE=b", "")), "cannot be the name of a variable"},
		{set, server(match.HaveEnv("MODE", nil)), "the wanted value is nil"},
		{set, server(match.HaveEnv("POD", corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{}})), "the wanted source is empty"},
		{set, server(match.HaveEnv("POD", corev1.EnvVarSource{ResourceFieldRef: &corev1.ResourceFieldSelector{}})), "the wanted source is empty"},
		{changed("generation: 2", "generation: 3"), match.HaveFields("status: {readyReplicas: 3}"), "the status is of an older spec"},
		{custom, match.HaveCondition("Redy", "True"), `the type is written "Ready"`},
		{set, match.HaveFields(`status: {conditions: [{type: Degraded, status: "true"}]}`), `a status is written "True"`},
		{set, server(match.HaveEnv("DEBUG", "1")), "no telling whether its envFrom brings it"},
		{set, server(match.HaveEnvFrom("")), "is empty"},
		{set, server(match.HaveImage("")), "the wanted image is empty"},
		{set, server(match.HaveArg("--port=1 --fast")), "HaveArg takes one"},
		{set, server(match.HaveMount("/data", "data")), "cannot be the name of a volume"},
		{set, server(nil), "the matcher is nil"},
		{set, match.HaveContainer(""), "the name of a container is empty"},
		{set, match.HaveContainer("sever", match.HaveImage("db:1")), `did you mean "server"?`},
		{set, match.HaveClaim("", "1Gi"), "the name of a claim template is empty"},
		{set, match.HaveReplicas(Equal(int32(3))), "can never equal a int32"},

		{configMap, match.HaveData("", "x"), "the key is empty"},
		{configMap, match.HaveData("port", 80), "cannot be compared with a int"},
		{secret, match.HaveData("password", Equal([]byte("x"))), "can never equal a []uint8"},
		{configMap, match.HaveFile("/etc/my.cnf"), "cannot be the name of a file"},
		{configMap, match.HaveFile("state", HavePrefix("n")), `did you mean "STATE"?`},
		{configMap, match.HaveDataKeys("STATE, blob"), "cannot be the key"},
		{set, match.HaveLabel("app=db", ""), "cannot be the key of a label"},
		{set, match.HaveLabel("app", "db "), "cannot be the value of a label"},
		{set, match.HaveLabel("ready", true), "cannot be compared with a bool"},
		{set, match.HaveAnnotation("", "x"), "the key of an annotation is empty"},
		{set, match.BeOwnedBy("shop", "main"), `did you mean Shop "main"?`},
		{set, match.BeOwnedBy("main", "Shop"), `no owner main "Shop"`},
		{set, match.BeControlledBy("apps/Shop", "main"), "cannot be the kind of an owner"},
		{set, match.BeOwnedBy("Shop", "ns/main"), "cannot be the name of an owner"},
		{errRefused, match.BreakRule(""), "the id of a rule is empty"},
		{errRefused, match.BreakRule("HW_count"), "did you mean hw-count?"},
		{&corev1.PodList{}, match.HaveLabel("a", "b"), "the list is empty"},
	} {
		t.Run(c.want, func(t *testing.T) {
			NewWithT(t).Expect(c.matcher.Match(c.actual)).Error().To(MatchError(ContainSubstring(c.want)))
		})
	}
}

func TestSoundInputThatLooksLikeMisuse(t *testing.T) {
	g := NewWithT(t)
	env := func(value string) types.GomegaMatcher {
		return match.HaveFields(`spec: {template: {spec: {containers: [{name: server, env: [{name: MODE, value: ` + value + `}]}]}}}`)
	}
	g.Expect(set).To(And(env("b"), Not(env("a"))), "of two variables with one name, the last counts")
	g.Expect(set).To(match.HaveFields("---\r\nspec: {ordinals: ~, updateStrategy: {rollingUpdate: null}}\r\n---\r\n"))
	g.Expect(set).To(match.HaveFields(`metadata: {annotations: {"a:b": null, "on": null}}`))
	g.Expect(changed("generation: 2", "generation: 3")).To(match.HaveFields("status: {observedGeneration: 2, readyReplicas: 3}"))
	g.Expect(set).NotTo(match.HaveFields(`spec: {template: {spec: {containers: [{name: server, env: [{name: POD, value: ""}]}]}}}`))
	g.Expect(changed("{configMapRef:", "{prefix: APP_, configMapRef:")).NotTo(server(match.HaveEnv("DEBUG", "1")))
	g.Expect(set).To(server(match.HaveEnv("POD", &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}})))
	g.Expect(set).To(server(match.HaveMount("data", "/data/")))
	g.Expect(set).NotTo(Or(match.HaveContainer("sidecar", match.HaveImage("x")), match.HaveContainer("server2", match.HaveImage("x"))))
	g.Expect(untyped).To(match.HaveFieldsOf(&appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "db"}}))
	g.Expect(configMap).To(And(match.HaveFields("apiVersion: v1"), Not(match.HaveFields("apiVersion: v2"))))
	g.Expect(secret).To(And(match.HaveFields("stringData: {password: hunter2}"), Not(match.HaveFields("stringData: {password: null}"))))
	g.Expect(&appsv1.StatefulSetList{Items: []appsv1.StatefulSet{*set}}).To(match.HaveLabel("app", "db"))
}

func TestAPartThatIsAbsentHasNoZeroField(t *testing.T) {
	g := NewWithT(t)
	pod := parse[corev1.Pod](`{spec: {containers: [{name: a}], volumes: [{name: data, emptyDir: {}}]}}`)
	g.Expect(pod).NotTo(match.HaveFields(`spec: {volumes: [{name: data, persistentVolumeClaim: {readOnly: false}}]}`))
	g.Expect(pod).NotTo(match.HaveFields(`spec: {containers: [{name: a, livenessProbe: {initialDelaySeconds: 0}}]}`))
	g.Expect(pod).To(match.HaveFields(`spec: {volumes: [{name: data, emptyDir: {medium: ""}}], securityContext: {runAsUser: null, sysctls: []}}`))
}

func TestMetadataAloneStandsForAnyKind(t *testing.T) {
	g := NewWithT(t)
	partial := func(kind, name string) types.GomegaMatcher {
		return match.HaveFieldsOf(&metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{Kind: kind}, ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
	g.Expect(set).To(And(partial("", "db"), partial("StatefulSet", "db"), Not(partial("", "web"))))
	g.Expect(partial("Service", "db").Match(set)).Error().To(MatchError(ContainSubstring("is a Service")))
}

func TestAWaitCanSeeANegationInside(t *testing.T) {
	not := Not(BeEmpty())
	for _, m := range []types.GomegaMatcher{
		match.HaveData("a", not), match.HaveFile("a", not), match.HaveLabel("a", not), match.HaveAnnotation("a", not),
		match.HaveContainer("a", not), match.HaveImage(not), match.HaveEnv("A", not),
	} {
		NewWithT(t).Expect(m).To(HaveField("Parts()", HaveExactElements(BeIdenticalTo(not))))
	}
}
