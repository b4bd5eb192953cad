package docs_test

import (
	"encoding/json"
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/matrix"
	"github.com/seatrial/seatrial/framework/suite"
	cachev1 "github.com/seatrial/seatrial/suites/operator/api/v1"
)

func WithVersion(version string) fill.Filler[cachev1.Memcached] {
	return fill.Set(func(m *cachev1.Memcached) { m.Spec.Image = "memcached:" + version })
}

func WithTLS() fill.Filler[cachev1.Memcached] { return WithOption("enable-ssl", "true") }

var caches = matrix.New("caches",
	matrix.Axis("size", matrix.Value("small", WithSize(1)), matrix.Value("large", WithSize(5))),
	matrix.OpenAxis("version", WithVersion, "1.5", "1.6"),
	matrix.Axis("tls", matrix.Value[cachev1.Memcached]("off"), matrix.Value("on", WithTLS())),
).
	Exclude(matrix.Where{"version": "1.5", "tls": "on"}).
	Extra("huge", matrix.Where{"size": "large", "version": "1.6"}, WithSize(9))

func TestCaches(t *testing.T) {
	caches.Run(t, func(t matrix.T, c matrix.Case[cachev1.Memcached]) {
		t.Parallel()
		cache := framework.Run(t, env, sample, c.Filler())
		cache.StatefulSet("sample").Should(match.BeReady())
	})
}

func _() {
	var _ = suite.DescribeMatrix("a cache", caches, func(c matrix.Case[cachev1.Memcached]) {
		cache := framework.Run(GinkgoTB(), env, sample, c.Filler())
		cache.StatefulSet("sample").Should(match.BeReady())
	})
}

func _(machines *matrix.Matrix[clusters.Config]) *matrix.Matrix[clusters.Config] {
	lab := machines.Requires(func(c matrix.Case[clusters.Config]) []string {
		return []string{
			"T_TINKERBELL_INVENTORY_CSV", "T_TINKERBELL_SSH_AUTHORIZED_KEY", "T_TINKERBELL_CP_NETWORK_CIDR",
			fillers.Ubuntu2204.EnvVar(anywhere.KubernetesVersion(c.Value("version"))),
		}
	})
	return lab
}

func _() error {
	jobs, err := caches.Jobs(
		matrix.Target{Backend: "envtest", K8sVersion: "1.34", Shards: 4},
		matrix.Target{Backend: "kind", K8sVersion: "1.34", Only: matrix.Where{"size": "small"}},
	)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(jobs)
}
