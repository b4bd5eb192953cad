package simulated_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

func (tr *trial) node(hostname string) *corev1.Node {
	tr.tb.Helper()
	for name, node := range tr.Nodes() {
		if node.Hostname == hostname {
			object, err := tr.api.CoreV1().Nodes().Get(tr.ctx, name, metav1.GetOptions{})
			must(tr.tb, err)
			return object
		}
	}
	tr.tb.Fatalf("no node %s among %v", hostname, tr.Nodes())
	return nil
}

func wantEqual[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantCollected(tr *trial, kind, version string) {
	tr.tb.Helper()
	owner := custom(kind, "owner")
	owner.SetAPIVersion("example.test/" + version)
	tr.create(owner)
	dependent := &corev1.ConfigMap{ObjectMeta: named("dependent")}
	dependent.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())}
	tr.create(dependent)
	must(tr.tb, tr.client.Delete(tr.ctx, owner))
	tr.awaitGone(dependent)
}

func TestCRDsAreReadyForUseAndCollection(t *testing.T) {
	tr := open(t)
	installed, err := crdclient.NewForConfigOrDie(tr.Config()).CustomResourceDefinitions().Get(tr.ctx, "widgets.example.test", metav1.GetOptions{})
	must(t, err)
	// The API server delays creates while this is recent.
	established := apihelpers.FindCRDCondition(installed, apiextensionsv1.Established).LastTransitionTime
	if lead := installed.CreationTimestamp.Sub(established.Time); lead < 5*time.Second {
		t.Errorf("established is dated back by %s only", lead)
	}
	wantCollected(tr, "Widget", "v1")
}

func TestNodesFollowTheLayout(t *testing.T) {
	taint := corev1.Taint{Key: "dedicated", Value: "etcd", Effect: corev1.TaintEffectNoSchedule}
	long := strings.Repeat("rack.", 20)
	tr := open(t,
		backend.Node{
			Hostname: "a", Role: "etcd", Address: "10.9.8.7", Version: "v1.30.1", Taints: []corev1.Taint{taint},
			Labels:      map[string]string{"type": "etcd", corev1.LabelHostname: "shared", trialname.Label: "other"},
			Allocatable: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("2")},
		},
		backend.Node{Hostname: "A"}, backend.Node{Hostname: "Büro_1."}, backend.Node{Hostname: long + "1"}, backend.Node{Hostname: long + "2"})
	wantEqual(t, "nodes", len(tr.Nodes()), 5)

	node := tr.node("a")
	wantEqual(t, "name", node.Name, tr.namespace+"-a")
	wantEqual(t, "hostname label", node.Labels[corev1.LabelHostname], node.Name)
	wantEqual(t, "trial label", node.Labels[trialname.Label], tr.namespace)
	wantEqual(t, "role", metav1.HasLabel(node.ObjectMeta, "node-role.kubernetes.io/etcd"), true)
	wantEqual(t, "taints", fmt.Sprint(node.Spec.Taints), fmt.Sprint([]corev1.Taint{taint}))
	wantEqual(t, "address", node.Status.Addresses[0].Address, "10.9.8.7")
	wantEqual(t, "version", node.Status.NodeInfo.KubeletVersion, "v1.30.1")
	wantEqual(t, "cpu", node.Status.Allocatable.Cpu().String(), "2")
	wantEqual(t, "pods", node.Status.Allocatable.Pods().String(), "110")

	node.Labels["by"], node.Spec.Unschedulable = "the-test", true
	must(t, tr.client.Update(tr.ctx, node))
	must(t, tr.PutNode(tr.ctx, backend.Node{Hostname: "a", Version: "v1.31.0", Labels: map[string]string{"zone": "b"}}))
	node = tr.node("a")
	wantEqual(t, "labels", node.Labels["by"]+","+node.Labels["zone"]+","+node.Labels["type"], "the-test,b,")
	wantEqual(t, "cordoned", node.Spec.Unschedulable, true)
	wantEqual(t, "the old taint", slices.Contains(node.Spec.Taints, taint), false)
	wantEqual(t, "version", node.Status.NodeInfo.KubeletVersion, "v1.31.0")
}

func TestAFailedOpenLeavesNothing(t *testing.T) {
	tr := open(t)
	for want, nodes := range map[string][]backend.Node{
		"has no hostname":                 {{}},
		`two nodes have the hostname "a"`: {{Hostname: "a"}, {Hostname: "a"}},
		"node b: .*not a label":           {{Hostname: "a"}, {Hostname: "b", Labels: map[string]string{"k": "not a label"}}},
	} {
		name := freshName()
		_, err := sharedBackend(t).Open(tr.ctx, backend.Request{Namespace: name, Nodes: nodes})
		wantError(t, err, want)
		wantAbsent(tr, &corev1.Namespace{ObjectMeta: named(name)}, &corev1.Node{ObjectMeta: named(name + "-a")})
	}

	_, err := sharedBackend(t).Open(tr.ctx, backend.Request{Namespace: tr.namespace})
	wantError(t, err, "already exists")
	tr.node("worker-0")
}

func wantAbsent(tr *trial, objects ...client.Object) {
	tr.tb.Helper()
	for _, object := range objects {
		if err := tr.client.Get(tr.ctx, client.ObjectKeyFromObject(object), object); !apierrors.IsNotFound(err) {
			tr.tb.Errorf("%T %s: got %v, want not found", object, object.GetName(), err)
		}
	}
}

func spread(set *appsv1.StatefulSet) *appsv1.StatefulSet {
	set.Spec.Template.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
			LabelSelector: set.Spec.Selector, TopologyKey: corev1.LabelHostname, NamespaceSelector: &metav1.LabelSelector{},
		}},
	}}
	return set
}

func TestTrialsWithTheSameHostnamesDoNotMeet(t *testing.T) {
	first := open(t)
	second := openOn(t, sharedBackend(t), backend.Request{})
	wantEqual(t, "config", first.Config(), second.Config())
	for _, tr := range []*trial{first, second} {
		tr.create(spread(statefulSet("apart", 3)))
		tr.awaitReplicas("apart", 3)
		for i := range 3 {
			if pod := tr.pod(fmt.Sprint("apart-", i)); tr.Nodes()[pod.Spec.NodeName].Role != "worker" {
				t.Errorf("%s of %s landed on %s", pod.Name, tr.namespace, pod.Spec.NodeName)
			}
		}
	}

	intruder := newPod("intruder")
	intruder.Spec.NodeName = second.node("worker-0").Name
	first.create(intruder)
	first.sync()
	status := first.pod("intruder").Status
	wantEqual(t, "intruder", string(status.Phase)+" "+status.Reason, "Failed NodeAffinity")
}

func TestPodsWaitForANodeAndGoWithIt(t *testing.T) {
	tr := open(t, backend.Node{Hostname: "a"})
	set := spread(statefulSet("crowd", 2))
	set.Spec.PodManagementPolicy = appsv1.OrderedReadyPodManagement
	tr.create(set)
	pod := await(tr, "crowd-1", unschedulable)
	if why := podCondition(pod, corev1.PodScheduled).Message; !strings.Contains(why, "anti-affinity") {
		t.Errorf("the scheduler said %q", why)
	}
	must(t, tr.PutNode(tr.ctx, backend.Node{Hostname: "b"}))
	pod = await(tr, "crowd-1", ready)

	must(t, tr.RemoveNode(tr.ctx, "b"))
	await(tr, "crowd-1", func(next *corev1.Pod) bool { return next.UID != pod.UID && unschedulable(next) })
	wantEqual(t, "nodes", fmt.Sprint(slices.Collect(maps.Keys(tr.Nodes()))), "["+tr.namespace+"-a]")
	wantError(t, tr.RemoveNode(tr.ctx, "b"), `no node "b"; it has a`)

	must(t, tr.PutNode(tr.ctx, backend.Node{Hostname: "b"}))
	await(tr, "crowd-1", ready)
}

func TestANoExecuteTaintEvictsRunningPods(t *testing.T) {
	tr := open(t, backend.Node{Hostname: "a"})
	if !version.MustParse(tr.node("a").Status.NodeInfo.KubeletVersion).AtLeast(version.MajorMinor(1, 33)) {
		t.Skip("an older controller manager does not evict with the controllers that run here")
	}
	tr.create(newPod("p"))
	pod := await(tr, "p", ready)
	must(t, tr.PutNode(tr.ctx, backend.Node{Hostname: "a", Taints: []corev1.Taint{{Key: "broken", Effect: corev1.TaintEffectNoExecute}}}))
	tr.awaitGone(pod)
}

func TestADisruptionBudgetLimitsEvictions(t *testing.T) {
	tr := open(t)
	tr.create(statefulSet("db", 3), &policyv1.PodDisruptionBudget{ObjectMeta: named("db"), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector: selector("db"), MaxUnavailable: new(intstr.FromInt32(1)),
	}})
	allows := func(n int32) {
		await(tr, "db", func(b *policyv1.PodDisruptionBudget) bool {
			return b.Status.ExpectedPods == 3 && b.Status.CurrentHealthy == 2+n && b.Status.DisruptionsAllowed == n
		})
	}
	evict := func(name string) error {
		return tr.api.CoreV1().Pods(tr.namespace).EvictV1(tr.ctx, &policyv1.Eviction{ObjectMeta: named(name)})
	}
	allows(1)
	tr.Kubelet().Steer(hold)
	must(t, evict("db-0"))
	allows(0)
	wantError(t, evict("db-1"), "disruption budget")
	tr.Kubelet().Steer(release)
	allows(1)
	must(t, evict("db-1"))
}

func TestExclusiveTrialsTakeTurnsOnControlPlanesOfTheirOwn(t *testing.T) {
	ordinary := open(t)
	exclusive := func() *trial { return openOn(t, sharedBackend(t), backend.Request{Exclusive: true}) }
	first := exclusive()
	second := first
	if !testing.Short() { // one more control plane
		if second = exclusive(); second.Config() == first.Config() {
			t.Fatal("two exclusive trials share a control plane")
		}
	}
	if first.Config() == ordinary.Config() {
		t.Fatal("an exclusive trial shares its control plane")
	}
	must(t, first.Close(first.ctx))
	must(t, second.Close(second.ctx))

	third := exclusive()
	if third.Config() != first.Config() && third.Config() != second.Config() {
		t.Error("a free control plane was not used again")
	}
	third.create(custom("Widget", "w"), &appsv1.DaemonSet{
		ObjectMeta: named("agent"), Spec: appsv1.DaemonSetSpec{Selector: selector("agent"), Template: template("agent")},
	})
	await(third, "agent", func(d *appsv1.DaemonSet) bool {
		return d.Status.DesiredNumberScheduled == 3 && d.Status.NumberReady == 3
	})
}

func TestCloseRemovesEverythingOfTheTrialAndNothingElse(t *testing.T) {
	tr := open(t)
	neighbour := openOn(t, sharedBackend(t), backend.Request{})
	role := func(tr *trial) *rbacv1.ClusterRole {
		return &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: tr.namespace, Labels: map[string]string{trialname.Label: tr.namespace}}}
	}
	service := func() *corev1.Service {
		return &corev1.Service{ObjectMeta: named("door"), Spec: corev1.ServiceSpec{
			Type: corev1.ServiceTypeNodePort, Ports: []corev1.ServicePort{{Port: 80}},
		}}
	}
	// It is named after the trial, but is not the trial's.
	lookalike := &corev1.ConfigMap{ObjectMeta: named(tr.namespace)}
	neighbour.create(role(neighbour), lookalike)

	widget, door, set := custom("Widget", "w"), service(), statefulSet("db", 3, newClaim("data", ""))
	objects := []client.Object{widget, door, set, role(tr)}
	for _, object := range objects {
		object.SetFinalizers([]string{"example.test/never"})
	}
	tr.create(objects...)
	var group errgroup.Group
	group.SetLimit(8)
	for i := range 150 { // more than one etcd transaction takes
		group.Go(func() error {
			return tr.client.Create(tr.ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("s", i), Namespace: tr.namespace}})
		})
	}
	must(t, group.Wait())
	tr.awaitReplicas("db", 3)
	claim := await(tr, "data-db-0", bound)

	must(t, tr.Close(tr.ctx))
	wantAbsent(tr, append(objects, claim, tr.podStub("db-0"), &corev1.Namespace{ObjectMeta: named(tr.namespace)},
		&corev1.PersistentVolume{ObjectMeta: named(claim.Spec.VolumeName)}, &corev1.Node{ObjectMeta: named(tr.namespace + "-worker-1")})...)
	if secrets, err := tr.api.CoreV1().Secrets(tr.namespace).List(tr.ctx, metav1.ListOptions{}); err != nil || len(secrets.Items) > 0 {
		t.Errorf("%d secrets are left, %v", len(secrets.Items), err)
	}

	again := service()
	again.Spec.ClusterIP, again.Spec.Ports = door.Spec.ClusterIP, door.Spec.Ports
	neighbour.create(again)
	neighbour.node("worker-1")
	must(t, tr.client.Get(tr.ctx, client.ObjectKeyFromObject(lookalike), lookalike))
	must(t, tr.client.Get(tr.ctx, client.ObjectKey{Name: neighbour.namespace}, role(neighbour)))
}

func (tr *trial) podStub(name string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: tr.namespace}}
}

func TestAdmissionCannotHoldUpClose(t *testing.T) {
	tr := open(t)
	own := metav1.ObjectMeta{Name: tr.namespace, Labels: map[string]string{trialname.Label: tr.namespace}}
	guarded := &corev1.ConfigMap{ObjectMeta: named("guarded")}
	policy := &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: own, Spec: admissionv1.ValidatingAdmissionPolicySpec{
		Validations: []admissionv1.Validation{{Expression: "false"}},
		MatchConstraints: &admissionv1.MatchResources{
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: own.Labels},
			ResourceRules: []admissionv1.NamedRuleWithOperations{{RuleWithOperations: admissionv1.RuleWithOperations{
				Operations: []admissionv1.OperationType{admissionv1.Delete},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"namespaces", "configmaps"}},
			}}},
		},
	}}
	tr.create(guarded, policy, &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: own, Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
		PolicyName: own.Name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
	}})
	until(t, "the policy to take effect", func() bool { return tr.client.Delete(tr.ctx, guarded, client.DryRunAll) != nil })
	must(t, tr.Close(tr.ctx))
	wantAbsent(tr, guarded, policy, &corev1.Namespace{ObjectMeta: named(tr.namespace)})
}

func TestThereAreAddressesForManyServices(t *testing.T) {
	tr := open(t)
	tr.create(&corev1.Service{ObjectMeta: named("far"), Spec: corev1.ServiceSpec{ClusterIP: "198.19.128.200", Ports: []corev1.ServicePort{{Port: 80}}}})
	tr.create(&corev1.Service{ObjectMeta: named("farther"), Spec: corev1.ServiceSpec{ClusterIP: "198.19.255.200", Ports: []corev1.ServicePort{{Port: 80}}}})
}
