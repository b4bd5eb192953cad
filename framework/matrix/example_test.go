package matrix_test

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/matrix"
)

// Cache stands for any config or custom resource.
type Cache struct {
	Size    int
	Version string
	TLS     bool
}

func (c *Cache) DeepCopy() *Cache { return new(*c) }

func WithSize(n int) fill.Filler[Cache]       { return fill.Set(func(c *Cache) { c.Size = n }) }
func WithVersion(v string) fill.Filler[Cache] { return fill.Set(func(c *Cache) { c.Version = v }) }
func WithTLS() fill.Filler[Cache]             { return fill.Set(func(c *Cache) { c.TLS = true }) }

var caches = matrix.New("caches",
	matrix.Axis("size", matrix.Value("small", WithSize(1)), matrix.Value("large", WithSize(5))),
	matrix.OpenAxis("version", WithVersion, "1.5", "1.6"),
	matrix.Axis("tls", matrix.Value[Cache]("off"), matrix.Value("on", WithTLS())),
).
	Exclude(matrix.Where{"version": "1.5", "tls": "on"}).
	Extra("huge", matrix.Where{"size": "large", "version": "1.6"}, WithSize(50))

// TestMain keeps the variables of a run of other matrices away from these.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SEATRIAL_") {
			os.Unsetenv(name)
		}
	}
	os.Exit(m.Run())
}

func Example() {
	cases, err := caches.Cases()
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range cases {
		cache, err := fill.Apply(&Cache{}, c.Filler())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(c.Name(), *cache)
	}
	// Output:
	// size=small,version=1.5,tls=off {1 1.5 false}
	// size=small,version=1.6,tls=off {1 1.6 false}
	// size=small,version=1.6,tls=on {1 1.6 true}
	// size=large,version=1.5,tls=off {5 1.5 false}
	// size=large,version=1.6,tls=off {5 1.6 false}
	// size=large,version=1.6,tls=on {5 1.6 true}
	// size=large,version=1.6,tls=off,huge {50 1.6 false}
}

func ExampleChoice_Then() {
	cases, err := matrix.New("growth",
		matrix.Axis("size", matrix.Value("growing", WithSize(1)).Then(matrix.Update("add members", WithSize(3)))),
		matrix.Axis("end", matrix.Value[Cache]("kept"), matrix.Value[Cache]("deleted").Then(matrix.Delete[Cache]("delete"))),
	).Base(&Cache{}).Cases()
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range cases {
		fmt.Printf("%s %q\n", c.Name(), c.Steps())
	}
	// Output:
	// size=growing,end=kept ["apply the config" "add members"]
	// size=growing,end=deleted ["apply the config" "add members" "delete"]
}

func ExampleMatrix_Run() {
	_ = func(t *testing.T) { // the body of a Test function
		caches.Pairwise().Run(t, func(t matrix.T, c matrix.Case[Cache]) {
			t.Parallel()
			cache, err := fill.Apply(&Cache{}, c.Filler())
			if err != nil || cache.Version != c.Value("version") {
				t.Errorf("got %v, %v", cache, err)
			}
		})
	}
}

func ExampleMatrix_Jobs() {
	jobs, err := caches.Jobs(matrix.Target{Backend: "kind", K8sVersion: "1.34", Only: matrix.Where{"size": "small"}})
	if err != nil {
		log.Fatal(err)
	}
	text, _ := json.MarshalIndent(jobs, "", "  ")
	fmt.Println(string(text))
	// Output:
	// {
	//   "include": [
	//     {
	//       "name": "kind-1.34-1of1",
	//       "backend": "kind",
	//       "k8s": "1.34",
	//       "shard": "1/1",
	//       "env": {
	//         "SEATRIAL_AXIS_SIZE": "small",
	//         "SEATRIAL_BACKEND": "kind",
	//         "SEATRIAL_K8S_VERSION": "1.34",
	//         "SEATRIAL_SHARD": "1/1"
	//       }
	//     }
	//   ]
	// }
}
