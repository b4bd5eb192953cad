package workloads_test

import (
	"encoding/base64"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const (
	template = "selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}"
	// mounting is a template whose pods are valid only with the volume of claims.
	mounting = "selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}]}]}}"
	claims   = "volumeClaimTemplates: [{metadata: {name: v}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]"
	failing  = `conditions: [{type: ReplicaFailure, status: "True"}]`
	rolling  = `StatefulSet "w" is rolling out`
)

// limit makes a quota that has been counted.
func (s *stage) limit(hard, used string) {
	s.put("v1 ResourceQuota q", "{spec: {hard: {"+hard+"}}, status: {hard: {"+hard+"}, used: {"+used+"}}}")
}

// shouldComeToRest reads again as a wait does, because admission reads from a cache and a dry run has a time limit.
func (s *stage) shouldComeToRest() {
	s.EventuallyWithOffset(1, func() string { return s.read().Moving() }, "1m").Should(BeEmpty())
}

func TestARefusalStandsOnlyWhileItsCauseDoes(t *testing.T) {
	for title, c := range map[string]struct{ yaml, moving string }{
		"apps/v1 StatefulSet w": {"{spec: {" + template + "}, status: {observedGeneration: 1, replicas: 0}}", rolling},
		"apps/v1 ReplicaSet w":  {"{spec: {" + template + "}, status: {observedGeneration: 1, replicas: 0, " + failing + "}}", `ReplicaSet "w" is rolling out`},
		"apps/v1 DaemonSet w":   {"{spec: {" + template + "}, status: {observedGeneration: 1, desiredNumberScheduled: 1}}", `DaemonSet "w" is rolling out`},
		"batch/v1 Job w":        {"spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}", `Job "w" is running`},
	} {
		t.Run(title, func(t *testing.T) {
			s := newStage(t, false)
			s.warn(s.put(title, c.yaml), "FailedCreate", "exceeded quota: q", 0)
			s.shouldMove(c.moving)
			s.Expect(s.read().Refusals()).To(ConsistOf(HaveSuffix("which may be over: FailedCreate: exceeded quota: q")))

			s.limit("pods: 0", "pods: 0")
			s.shouldComeToRest()
			s.Eventually(func() []string { return s.read().Refusals() }, "1m").Should(ConsistOf(HaveSuffix(`"w": FailedCreate: exceeded quota: q`)))
			s.remove("v1 ResourceQuota q")
			s.shouldMove(c.moving)
		})
	}
}

func TestAQuotaThatIsOutOfDateRefusesNothingForGood(t *testing.T) {
	for name, used := range map[string]string{"pods": "1", "count/pods": "1", "cpu": "1", "limits.cpu": "2"} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, false)
			const containers = "containers: [{name: c, image: i, resources: {requests: {cpu: 1}, limits: {cpu: 2}}}]"
			s.put("v1 Pod other", "{spec: {nodeName: n1, "+containers+"}, "+readyPod+"}")
			set := s.put("apps/v1 StatefulSet w", "{spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {"+containers+"}}},"+
				"status: {observedGeneration: 1, replicas: 0}}")
			s.warn(set, "FailedCreate", "exceeded quota: q", 0)
			s.limit(name+": "+used, name+": "+used)
			s.shouldComeToRest()

			s.put("v1 ResourceQuota q", "spec: {hard: {"+name+": 9}}")
			s.shouldMove(rolling)
			s.put("v1 ResourceQuota q", "spec: {hard: {"+name+": "+used+"}}")
			s.shouldComeToRest()
			s.remove("v1 Pod other")
			s.shouldMove(rolling)
		})
	}
}

func TestARefusalOfAnOlderTemplateDoesNotStand(t *testing.T) {
	s := newStage(t, false)
	ranked := strings.Replace(template, "containers:", "priorityClassName: missing, containers:", 1)
	set := s.put("apps/v1 StatefulSet w", "{spec: {"+ranked+"}, status: {observedGeneration: 1, replicas: 0}}")
	s.warn(set, "FailedCreate", `pods "w-0" is forbidden: no PriorityClass with name missing was found`, 0)
	s.shouldComeToRest()
	s.put("apps/v1 StatefulSet w", "spec: {template: {metadata: {annotations: {still: broken}}}}")
	s.shouldMove(rolling)
	s.put("apps/v1 StatefulSet w", "status: {observedGeneration: 2}")
	s.shouldComeToRest()
	s.put("apps/v1 StatefulSet w", "{spec: {template: {spec: {priorityClassName: null}}}, status: {observedGeneration: 3}}")
	s.shouldMove(rolling)
}

func TestARefusalOfWhatTheControllerAddsStands(t *testing.T) {
	s := newStage(t, false)
	set := s.put("apps/v1 StatefulSet w", "{spec: {"+template+"}, status: {observedGeneration: 1, replicas: 0}}")
	s.warn(set, "FailedCreate", `Pod "w-0" is invalid: metadata.labels: Invalid value: "w-7d9f": must be no more than 63 characters`, 0)
	s.shouldComeToRest()
}

func TestARefusalOfAClaimStandsOnlyWhileItsCauseDoes(t *testing.T) {
	s := newStage(t, false)
	set := s.put("apps/v1 StatefulSet w", "{spec: {"+mounting+", "+claims+"}, status: {observedGeneration: 1, replicas: 0}}")
	s.warn(set, "FailedCreate", "create Pod w-0 in StatefulSet w failed error: failed to create PVC v-w-0: exceeded quota: q", 0)
	s.shouldMove(rolling)
	s.limit("requests.storage: 1Mi", "requests.storage: 0")
	s.shouldComeToRest()
}

func TestARefusalOverADeletedClaimStandsWhileSomethingKeepsTheClaim(t *testing.T) {
	s := newStage(t, false)
	set := s.put("apps/v1 StatefulSet w", "{spec: {"+mounting+", "+claims+"}, status: {observedGeneration: 1, replicas: 0}}")
	s.warn(set, "FailedCreate", "create Pod w-0 in StatefulSet w failed error: pvc v-w-0 is being deleted", 0)
	s.put("v1 PersistentVolumeClaim v-w-0", "{metadata: {finalizers: [example.com/backup]}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}")
	s.remove("v1 PersistentVolumeClaim v-w-0")
	s.shouldComeToRest()
	s.put("v1 PersistentVolumeClaim v-w-0", "metadata: {finalizers: [kubernetes.io/pvc-protection]}")
	s.shouldMove(rolling)
	s.put("v1 Pod user", "{spec: {nodeName: n1, containers: [{name: c, image: i}], volumes: [{name: v, persistentVolumeClaim: {claimName: v-w-0}}]}, "+readyPod+"}")
	s.shouldComeToRest()
}

func TestARefusalOfOneMemberOfAStatefulSetStands(t *testing.T) {
	s := newStage(t, false)
	const admission = "admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy"
	s.put(admission+" NS", `spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]},
  validations: [{expression: "request.namespace != 'NS' || object.metadata.name != 'w-4' || object.metadata.labels['apps.kubernetes.io/pod-index'] != '4'"}]}`)
	s.put(admission+"Binding NS", "spec: {policyName: NS, validationActions: [Deny]}")
	set := s.put("apps/v1 StatefulSet w", "{spec: {replicas: 2, ordinals: {start: 3}, "+template+"}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1}}")
	s.put("v1 Pod w-3", "{metadata: {ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: w, controller: true, uid: "+string(set.GetUID())+"}]}, "+
		plainPod+", "+readyPod+"}")
	s.warn(set, "FailedCreate", `create Pod w-4 in StatefulSet w failed error: pods "w-4" is forbidden: denied request`, 0)
	s.shouldComeToRest()
}

func TestARefusalBelowThePartitionIsOfTheOldTemplate(t *testing.T) {
	s := newStage(t, false)
	s.put("apps/v1 ControllerRevision old", "{revision: 1, data: {spec: {template: {$patch: replace, spec: {priorityClassName: missing, containers: [{name: c, image: i}]}}}}}")
	set := s.put("apps/v1 StatefulSet w", "{spec: {"+template+", updateStrategy: {rollingUpdate: {partition: 1}}},"+
		"status: {observedGeneration: 1, replicas: 0, currentRevision: old, updateRevision: new}}")
	s.warn(set, "FailedCreate", `pods "w-0" is forbidden: no PriorityClass with name missing was found`, 0)
	s.shouldComeToRest()
	s.put("apps/v1 StatefulSet w", "{spec: {updateStrategy: {rollingUpdate: {partition: 0}}}, status: {observedGeneration: 2}}")
	s.shouldMove(rolling)
}

func TestADryRunWithNoAnswerBearsOutOnlyAWebhookThatHangs(t *testing.T) {
	s := newStage(t, false)
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-s.ctx.Done() }))
	t.Cleanup(webhook.Close)
	authority := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw}))
	s.put("admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration NS", `webhooks: [{name: pods.example.com, sideEffects: None, admissionReviewVersions: [v1],
  clientConfig: {url: "`+webhook.URL+`", caBundle: `+authority+`}, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NS}},
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}]`)
	set := s.put("apps/v1 StatefulSet w", "{spec: {"+template+"}, status: {observedGeneration: 1, replicas: 0}}")
	s.warn(set, "FailedCreate", `failed calling webhook "pods.example.com": context deadline exceeded`, 0)
	s.shouldComeToRest()

	other := s.put("apps/v1 StatefulSet x", "{spec: {"+template+"}, status: {observedGeneration: 1, replicas: 0}}")
	s.warn(other, "FailedCreate", `serviceaccount "runner" not found`, 0)
	s.shouldMove(`StatefulSet "x" is rolling out`)
}

func TestADeploymentIsRefusedOnlyIfItsNewestPodsAre(t *testing.T) {
	s := newStage(t, false)
	revision := func(n string) string { return `annotations: {deployment.kubernetes.io/revision: "` + n + `"}` }
	deployment := s.put("apps/v1 Deployment d", "{metadata: {"+revision("1")+"}, spec: {"+template+"}, status: {observedGeneration: 1}}")
	set := s.put("apps/v1 ReplicaSet w", "{metadata: {"+revision("1")+", ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, controller: true, uid: "+
		string(deployment.GetUID())+"}]}, spec: {"+template+"}, status: {observedGeneration: 1, replicas: 0, "+failing+"}}")
	s.warn(set, "FailedCreate", `Pod "w-x" is invalid: metadata.labels: Invalid value`, 0)
	s.shouldComeToRest()
	s.put("apps/v1 Deployment d", "{metadata: {"+revision("2")+"}, status: {observedGeneration: 2}}")
	s.shouldMove(`Deployment "d" is rolling out`)
}
