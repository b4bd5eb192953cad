package sample

import (
	"os"
	"sync"
	"testing"
)

// Mishap does at a place outside the cases what SAMPLE_OUTSIDE says, as in "fail first".
func Mishap(t testing.TB, place string) {
	switch os.Getenv("SAMPLE_OUTSIDE") {
	case "fail " + place:
		t.Fatal("broken " + place)
	case "panic " + place:
		panic("broken " + place)
	case "die " + place:
		os.Exit(3)
	case "skip " + place:
		t.Skip("skipped " + place)
	}
}

var tried sync.Map

// flake fails the first attempt at each test.
func flake(t testing.TB, words string) {
	if _, again := tried.LoadOrStore(t.Name(), true); !again {
		t.Fatalf("got <%s>", words)
	}
}
