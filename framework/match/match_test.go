package match_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

func parse[T any](text string) *T {
	obj := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), obj); err != nil {
		panic(err)
	}
	return obj
}

const setYAML = `
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
  generation: 2
  labels: {app: db}
  annotations: {note: ""}
  ownerReferences: [{apiVersion: v1, kind: Shop, name: main, uid: "1", controller: true}, {apiVersion: v1, kind: Shop, name: side, uid: "2"}]
spec:
  replicas: 3
  template:
    spec:
      initContainers: [{name: init, image: "init:1"}]
      containers:
      - {name: agent, image: "agent:1"}
      - name: server
        image: "db:1"
        args: [--port=1, --fast]
        ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}]
        env: [{name: MODE, value: a}, {name: MODE, value: b}, {name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}]
        envFrom: [{configMapRef: {name: state}}]
        volumeMounts: [{name: data, mountPath: /data}]
        resources: {limits: {memory: 1Gi, cpu: "1"}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}]
status: {observedGeneration: 2, replicas: 3, readyReplicas: 3, updatedReplicas: 3, availableReplicas: 3}
`

func changed(old, replacement string) *appsv1.StatefulSet {
	return parse[appsv1.StatefulSet](strings.Replace(setYAML, old, replacement, 1))
}

func placed(name, hostname string) framework.Pod {
	return framework.Pod{
		Pod:  &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}},
		Node: framework.Node{Hostname: hostname, Role: "worker", Labels: map[string]string{"type": hostname}},
	}
}

type broken string

func (b broken) Error() string  { return string(b) }
func (b broken) RuleID() string { return string(b) }

var (
	set       = parse[appsv1.StatefulSet](setYAML)
	untyped   = parse[unstructured.Unstructured](setYAML)
	configMap = &corev1.ConfigMap{Data: map[string]string{"STATE": "new"}, BinaryData: map[string][]byte{"blob": []byte("x")}}
	secret    = &corev1.Secret{Data: map[string][]byte{"password": []byte("hunter2")}}
	custom    = parse[unstructured.Unstructured](`{apiVersion: x/v1, kind: Shop, metadata: {name: a, generation: 2}, spec: {shelves: [{name: a, size: 1}, {name: b}]},
status: {conditions: [{type: Ready, status: "False", reason: Invalid, message: no datadir, observedGeneration: 2}, {type: Old, status: "True", observedGeneration: 1}]}}`)
	waiting = parse[corev1.Pod](`{metadata: {name: p}, status: {phase: Pending, containerStatuses: [{state: {waiting: {reason: Held, message: by the test}}}],
conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no room}]}}`)
	pods       = []framework.Pod{placed("a", "one"), placed("b", "two")}
	errRefused = fmt.Errorf("check: %w", errors.Join(broken("cp-count"), fmt.Errorf("deep: %w", broken("hw-count"))))
)

func server(m types.GomegaMatcher) types.GomegaMatcher { return match.HaveContainer("server", m) }

const serverPath = "spec.template.spec.containers[server]"

// TestMatchers gives each matcher a value that it takes, and shows it failing with the right words.
func TestMatchers(t *testing.T) {
	podName := corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}}
	for i, c := range []struct {
		actual     any
		pass, fail types.GomegaMatcher
		want       string
	}{
		{configMap, match.HaveData("STATE", "new"), match.HaveData("STATE", "existing"), `data[STATE]: wanted "existing", got "new"`},
		{configMap, match.HaveData("blob", "x"), match.HaveData("state", "new"), `data[state]: wanted "new", got nothing; near misses: STATE`},
		{configMap, match.HaveFile("STATE"), match.HaveFile("my.cnf"), `data[my.cnf]: wanted a value that matches, got nothing; there are: STATE, blob`},
		{configMap, match.HaveFile("STATE", HavePrefix("n")), match.HaveFile("STATE", HavePrefix("n"), HavePrefix("x")), "to have prefix"},
		{configMap, match.HaveDataKeys("blob", "STATE"), match.HaveDataKeys("STATE"), `data: wanted the keys ["STATE"], got ["STATE","blob"]`},
		{secret, match.HaveData("password", "hunter2"), match.HaveData("password", HavePrefix("x")), `data[password]: wanted [redacted], got [another value]`},
		{set, match.HaveLabel("app", "db"), match.HaveLabel("app", "web"), `metadata.labels[app]: wanted "web", got "db"`},
		{set, match.HaveAnnotation("note", ""), match.HaveAnnotation("other", ""), `metadata.annotations[other]: wanted "", got nothing`},
		{set, match.BeOwnedBy("Shop", "side"), match.BeControlledBy("Shop", "side"), `wanted Shop "side" as controller, got Shop "main" as controller, Shop "side"`},
		{untyped, match.BeControlledBy("Shop", "main"), match.BeOwnedBy("Mall", "main"), `wanted Mall "main"`},
		{untyped, match.HaveReplicas(int32(3)), match.HaveReplicas(0), `spec.replicas: wanted 0, got 3`},
		{set, match.HaveReadyReplicas(BeNumerically(">=", 2)), match.HaveReadyReplicas(2), `status.readyReplicas: wanted 2, got 3`},
		{set, match.HaveContainer("init"), match.HaveContainer("sever"), `containers[sever]: wanted a container, got nothing; near misses: server`},
		{set, server(match.HaveImage("db:1")), server(match.HaveImage("db:2")), serverPath + `.image: wanted "db:2", got "db:1"`},
		{set, server(match.HaveArg("--fast")), server(match.HaveArg("--port=2")), `.args: wanted "--port=2", got nothing; near misses: --port=1`},
		{set, server(match.HaveEnv("MODE", "b")), server(match.HaveEnv("MODE", "a")), `.env[MODE].value: wanted "a", got "b"`},
		{set, server(match.HaveEnv("POD", podName)), server(match.HaveEnv("POD", "")), `.env[POD]: wanted "", got {"fieldRef"`},
		{set, server(match.HaveEnvFrom("state")), server(match.HaveEnvFrom("other")), `.envFrom: wanted "other", got nothing; there are: state`},
		{set, server(match.HaveMount("data", "/data")), server(match.HaveMount("logs", "/data")), `.volumeMounts[/data].name: wanted "logs", got "data"`},
		{set, match.HaveClaim("data", "1024Mi"), match.HaveClaim("data", "2Gi"), `requests[storage]: wanted "2Gi", got "1Gi"`},
		{custom, match.HaveCondition("Ready", metav1.ConditionFalse, "Invalid", ContainSubstring("datadir")), match.BeReady(), `status.conditions[Ready].status: wanted "True", got "False"`},
		{waiting, match.BeWaiting("Held"), match.BeWaiting("ConfigError"), `wanted a reason with "ConfigError", got "Held: by the test"`},
		{waiting, match.BeUnschedulable("room"), match.BeUnschedulable("taint"), `got "no room"`},
		{pods, match.RunOn("one", "two", "three"), match.RunOn("one"), `b: wanted one of one, got two`},
		{pods, match.RunOnNodesWith("node-role.kubernetes.io/worker"), match.RunOnNodesWith("type=one"), `b: wanted a node with type=one, got two`},
		{pods, match.RunOnDistinctNodes(), match.BeReady(), `b: status.conditions[Ready]: wanted "True", got nothing`},
		{append(pods[:2:2], placed("c", "one")), match.RunOn("one", "two"), match.RunOnDistinctNodes(), `c: wanted a node of its own, got one, with a`},
		{[]framework.Pod{placed("a", "")}, Not(BeEmpty()), match.RunOnDistinctNodes(), `got no node yet`},
		{errRefused, match.BreakRule("hw-count"), match.BreakRule("cni"), `wanted cni, got cp-count, hw-count`},
		{nil, BeNil(), match.BreakRule("cni"), `wanted cni, got no error`},

		{changed("readyReplicas: 3", "readyReplicas: 2"), match.HaveReplicas(3), match.BeReady(), `status.readyReplicas: wanted 3, got 2`},
		{changed("updatedReplicas: 3", "updatedReplicas: 1"), match.HaveReplicas(3), match.BeReady(), `status.updatedReplicas: wanted 3, got 1`},

		{set, match.BeReady(), match.HaveFields(`spec: {replicas: 0}`), `spec.replicas: wanted 0, got 3`},
		{set, match.HaveFields(`spec: {minReadySeconds: 0, ordinals: null}`), match.HaveFields(`spec: {revisionHistoryLimit: 0}`), `wanted 0, got nothing`},
		{set, match.HaveFields(`{apiVersion: apps/v1, kind: StatefulSet}`), match.HaveFields(`metadata: {labels: {}}`), `metadata.labels: wanted {}, got {"app":"db"}`},
		{untyped, match.HaveFields(`
			spec:
			  template: {spec: {containers: [{name: server, resources: {limits: {memory: 1024Mi, cpu: 1}}, ports: [{containerPort: 53, protocol: UDP}]}]}}
			  volumeClaimTemplates: [{metadata: {name: data}}]`),
			match.HaveFields(`spec: {template: {spec: {containers: [{name: server, image: x, args: [--fast]}]}}}`),
			serverPath + `.args: wanted ["--fast"], got ["--port=1","--fast"]` + "\n  " + serverPath + `.image: wanted "x", got "db:1"`},
		{custom, match.HaveFields(`{spec: {shelves: [{name: b}]}, status: {conditions: [{type: Old, status: "True", observedGeneration: 1}]}}`),
			match.HaveFields(`spec: {shelves: [{name: c}]}`), `spec.shelves[c]: wanted an entry, got nothing`},
		{set, match.HaveFieldsOf(&appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "db"}}),
			match.HaveFieldsOf(&appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{Replicas: new(int32(0))}}), `spec.replicas: wanted 0, got 3`},
		{secret, match.HaveFields(`data: {password: aHVudGVyMg==}`), match.HaveFields(`data: {password: eA==}`), `got [another value]`},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(c.actual).To(c.pass)
			g.Expect(c.fail.Match(c.actual)).To(BeFalse())
			g.Expect(c.fail.FailureMessage(c.actual)).To(And(ContainSubstring(c.want), Not(ContainSubstring("hunter2"))))
		})
	}
}

// TestMisuse shows that a matcher which cannot judge says so, so that negating it does not pass.
func TestMisuse(t *testing.T) {
	for _, c := range []struct {
		actual  any
		matcher types.GomegaMatcher
		want    string
	}{
		{set, match.HaveData("a", "b"), "only a ConfigMap or a Secret has data"},
		{configMap, match.HaveData("STATE", 1), "cannot be compared with a int"},
		{configMap, match.BeReady(), "never ready or unready"},
		{"text", match.BeReady(), "needs a Kubernetes object, and got a string"},
		{(*corev1.Pod)(nil), match.BeReady(), "got nil"},
		{[]*corev1.Pod{}, match.BeReady(), "the list is empty"},
		{[]framework.Pod{}, match.RunOnDistinctNodes(), "there are no pods"},
		{set, match.RunOn("a"), "for the Pods() of a handle"},
		{pods, match.RunOnNodesWith(""), "any node would match"},
		{set, match.HaveImage("a"), "inside match.HaveContainer"},
		{set, match.HaveClaim("data", "lots"), `the size "lots"`},
		{set, match.HaveFields(""), "anything would match"},
		{set, match.HaveFields("spec: {\nreplicas"), "line 2"},
		{untyped, match.HaveFields("spec: {replica: null}"), "there is no field spec.replica; did you mean replicas?"},
		{set, match.HaveFieldsOf(&appsv1.StatefulSet{}), "anything would match"},
	} {
		t.Run(c.want, func(t *testing.T) {
			NewWithT(t).Expect(c.matcher.Match(c.actual)).Error().To(MatchError(ContainSubstring(c.want)))
		})
	}
}
