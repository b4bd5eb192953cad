// Package sample is the matrix that the test binaries in the neighbouring directories run.
package sample

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/matrix"
)

type Config struct{ Words []string }

func (c *Config) DeepCopy() *Config { return &Config{slices.Clone(c.Words)} }

func with(word string) fill.Filler[Config] {
	return fill.Set(func(c *Config) { c.Words = append(c.Words, word) })
}

func value(name string) matrix.Choice[Config] { return matrix.Value(name, with(name)) }

var Machines = matrix.New("machines",
	matrix.Axis("os", value("ubuntu"), value(`it's "a/b" (c|d) $HOME {{red}} 100%s \ é*`)),
	matrix.OpenAxis("version", with, "1.3", "1.34"),
	matrix.Axis("boot", value("net"), value("iso")),
).Extra("offline", nil, with("offline")).Pairwise()

var Licences = matrix.New("licences",
	matrix.Axis("licence", value("none"), value("paid").Requires("SAMPLE_TOKEN", "SAMPLE_KEY")),
).Requires(func(c matrix.Case[Config]) []string {
	if c.Value("licence") == "paid" {
		return []string{"SAMPLE_SEAT", "SAMPLE_KEY"}
	}
	return nil
})

// Body does what SAMPLE_DO says, with the words that the case's fillers wrote.
func Body(t testing.TB, c matrix.Case[Config]) {
	config, err := fill.Apply(new(Config), c.Filler())
	if err != nil {
		t.Fatal(err)
	}
	words := strings.Join(config.Words, "+")
	switch os.Getenv("SAMPLE_DO") {
	case "fail":
		t.Fatalf("got <%s>", words)
	case "fail in cleanup":
		t.Cleanup(func() { t.Errorf("got <%s>", words) })
	case "panic":
		panic("got <" + words + ">")
	case "panic in cleanup":
		t.Cleanup(func() { panic("got <" + words + ">") })
	case "skip":
		t.Skipf("got <%s>", words)
	case "leak":
		t.Fatalf("got %q", "port 1\nrequirepass hunter2\n")
	case "flake":
		flake(t, words)
	case "die":
		os.Exit(3)
	}
}
