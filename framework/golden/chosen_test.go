package golden_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/framework/golden"
)

func TestAChosenValueIsCompared(t *testing.T) {
	for field, c := range map[string]struct {
		with   func(value string) any
		silent string // a file that says nothing about the field
	}{
		"volumeName": {
			func(v string) any {
				return &corev1.PersistentVolumeClaim{Spec: corev1.PersistentVolumeClaimSpec{VolumeName: v}}
			},
			"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {}, spec: {resources: {}}}",
		},
		"nodeName": {
			func(v string) any { return &corev1.Pod{Spec: corev1.PodSpec{NodeName: v}} },
			"{apiVersion: v1, kind: Pod, metadata: {}, spec: {}}",
		},
		"clusterIP": {
			func(v string) any { return &corev1.Service{Spec: corev1.ServiceSpec{ClusterIP: v}} },
			"{apiVersion: v1, kind: Service, metadata: {}, spec: {}}",
		},
	} {
		t.Run(field, func(t *testing.T) {
			g := NewWithT(t)
			pinned, text := written(t, c.with("trial-bcdfghjk-prod"))
			g.Expect(text).To(ContainSubstring(field + ": trial-prod\n"))
			g.Expect(c.with("trial-lmnpqrst-prod")).To(golden.Match(pinned))
			g.Expect(c.with("trial-lmnpqrst-test")).NotTo(golden.Match(pinned))
			g.Expect(c.with("")).NotTo(golden.Match(pinned))

			open, _ := written(t, c.with(""))
			g.Expect(c.with("")).To(golden.Match(open))
			g.Expect(c.with("prod")).NotTo(golden.Match(open))
			g.Expect(c.with("prod")).To(golden.Match(stored(t, c.silent)))
		})
	}
}
