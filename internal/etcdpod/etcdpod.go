// Package etcdpod holds what the etcd renderer and the fillers that override its pods must agree on.
package etcdpod

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The name of the etcd container, and the port that its probes ask.
const (
	ContainerName = "etcd"
	MetricsPort   = 2381
)

// SelectorLabels returns the labels that select the members of the cluster with that name.
func SelectorLabels(name string) map[string]string {
	return map[string]string{
		"app.kubernetes.io/name":       "etcd",
		"app.kubernetes.io/instance":   name,
		"app.kubernetes.io/managed-by": "seatrial",
	}
}

// OneMemberPerNode returns the rule, for an override, that keeps the members of a cluster on different nodes.
func OneMemberPerNode(cluster string) *corev1.PodAntiAffinity {
	return &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
		LabelSelector: &metav1.LabelSelector{MatchLabels: SelectorLabels(cluster)},
		TopologyKey:   corev1.LabelHostname,
	}}}
}
