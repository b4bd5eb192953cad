package simulated_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

func bound(claim *corev1.PersistentVolumeClaim) bool { return claim.Status.Phase == corev1.ClaimBound }

func (tr *trial) own(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: map[string]string{trialname.Label: tr.namespace}}
}

func (tr *trial) class(provisioner string, mode storagev1.VolumeBindingMode) string {
	tr.create(&storagev1.StorageClass{ObjectMeta: tr.own(tr.namespace), Provisioner: provisioner, VolumeBindingMode: &mode, AllowVolumeExpansion: new(true)})
	return tr.namespace
}

func TestOnlyASharedVolumeFollowsItsPodToAnotherNode(t *testing.T) {
	tr := open(t, backend.Node{Hostname: "old"})
	tr.create(statefulSet("pinned", 1, newClaim("data", "")), statefulSet("free", 1, newClaim("data", "shared")))
	tr.awaitReplicas("pinned", 1)
	tr.awaitReplicas("free", 1)
	must(t, tr.PutNode(tr.ctx, backend.Node{Hostname: "new"}))
	must(t, tr.RemoveNode(tr.ctx, "old"))

	await(tr, "free-0", func(pod *corev1.Pod) bool { return ready(pod) && pod.Spec.NodeName == tr.namespace+"-new" })
	await(tr, "pinned-0", func(pod *corev1.Pod) bool {
		return unschedulable(pod) && strings.Contains(podCondition(pod, corev1.PodScheduled).Message, "node affinity")
	})
}

func TestAMissingClassLeavesThePodPendingUntilItAppears(t *testing.T) {
	tr := open(t)
	tr.create(statefulSet("db", 1, newClaim("data", tr.namespace)))
	pod := await(tr, "db-0", unschedulable)
	if why := podCondition(pod, corev1.PodScheduled).Message; !strings.Contains(why, "unbound") {
		t.Errorf("the scheduler said %q", why)
	}
	tr.class("disks.example.test", storagev1.VolumeBindingWaitForFirstConsumer)
	tr.awaitReplicas("db", 1)
}

func TestAnImmediateClaimIsBoundGrownAndReleased(t *testing.T) {
	tr := open(t)
	waiting := newClaim("waiting", "")
	tr.create(waiting, newClaim("now", tr.class("disks.example.test", storagev1.VolumeBindingImmediate)))
	claim := await(tr, "now", bound)

	claim.Spec.Resources.Requests[corev1.ResourceStorage] = resource.MustParse("5Gi")
	must(t, tr.client.Update(tr.ctx, claim))
	await(tr, "now", func(c *corev1.PersistentVolumeClaim) bool { return c.Status.Capacity.Storage().String() == "5Gi" })
	volume := await(tr, claim.Spec.VolumeName, func(v *corev1.PersistentVolume) bool { return v.Spec.Capacity.Storage().String() == "5Gi" })

	must(t, tr.client.Delete(tr.ctx, claim))
	tr.awaitGone(volume)
	await(tr, "waiting", func(c *corev1.PersistentVolumeClaim) bool { return c.Status.Phase == corev1.ClaimPending })
}

func TestAVolumeMadeBeforehandDrawsItsPod(t *testing.T) {
	tr := open(t)
	class, home := tr.class("kubernetes.io/no-provisioner", storagev1.VolumeBindingWaitForFirstConsumer), tr.node("worker-2").Name
	claim := newClaim("data", class)
	tr.create(&corev1.PersistentVolume{ObjectMeta: tr.own(tr.namespace), Spec: corev1.PersistentVolumeSpec{
		StorageClassName: class, AccessModes: claim.Spec.AccessModes, Capacity: claim.Spec.Resources.Requests,
		PersistentVolumeSource: corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: "/disk"}},
		NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
			MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{home}}},
		}}}},
	}}, statefulSet("db", 1, claim))
	wantEqual(t, "node", await(tr, "db-0", ready).Spec.NodeName, home)
	wantEqual(t, "volume", await(tr, "data-db-0", bound).Spec.VolumeName, tr.namespace)
}

func TestSyncWaitsForVolumes(t *testing.T) {
	tr := open(t)
	pod := newPod("p")
	pod.Spec.Volumes = []corev1.Volume{{Name: "scratch", VolumeSource: corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{
		VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{Spec: newClaim("", "").Spec},
	}}}}
	tr.create(pod)
	await(tr, "p", scheduled)
	tr.sync()
	wantEqual(t, "ready", ready(tr.pod("p")), true)
}
