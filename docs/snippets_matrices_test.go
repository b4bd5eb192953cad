package docs_test

import (
	"encoding/json"
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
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

func runs(members int) func(matrix.State[cachev1.Memcached]) {
	return func(cache matrix.State[cachev1.Memcached]) {
		cache.StatefulSet("sample").Should(match.BeReady())
		cache.StatefulSet("sample").Pods().Should(HaveLen(members))
	}
}

var lives = matrix.New("lives",
	matrix.OpenAxis("version", WithVersion, "1.5", "1.6"),
	matrix.Axis("flow",
		matrix.Value("grow", WithSize(1)).Then(
			matrix.Expect("one member runs", runs(1)),
			matrix.Update("add two members", WithSize(3)),
			matrix.Expect("three members run", runs(3)),
		),
		matrix.Value("delete", WithSize(1)).Then(
			matrix.Expect("one member runs", runs(1)),
			matrix.Delete("delete the cache", func(cache matrix.State[cachev1.Memcached]) {
				cache.StatefulSet("sample").ShouldBeAbsent()
			}),
		),
	),
).Base(sample)

func TestLives(t *testing.T) {
	lives.Run(t, func(t matrix.T, c matrix.Case[cachev1.Memcached]) {
		matrix.Play(t, env, c)
	})
}

func _(next map[string]string) matrix.Step[cachev1.Memcached] {
	upgrade := matrix.UpdateFunc("upgrade", func(c matrix.Case[cachev1.Memcached]) fill.Filler[cachev1.Memcached] {
		return WithVersion(next[c.Value("version")])
	})
	return upgrade
}

func _(machines *matrix.Matrix[clusters.Config]) *matrix.Matrix[clusters.Config] {
	lab := machines.Base(clusters.New("prod")).Last(func(matrix.Case[clusters.Config]) fillers.Filler {
		return fillers.FromTinkerbellEnv(fillers.Ubuntu2204)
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
