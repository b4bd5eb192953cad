package early

import (
	"errors"
	"os"
	"testing"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/internal/settings"
	"github.com/seatrial/seatrial/internal/testcache"
)

type size struct{ n int }

func (s *size) DeepCopy() *size { return &size{s.n} }

func readSize() error {
	_, err := fill.Apply(new(size), fill.FromEnvOr("SIZE", 1, func(n int) fill.Filler[size] { return fill.Set(func(s *size) { s.n = n }) }))
	return err
}

func TestMain(m *testing.M) {
	var err error
	switch os.Getenv("BEFORE") {
	case "settings":
		_, err = settings.Load()
	case "filler":
		err = readSize()
	case "file":
		err = testcache.Reads("early_test.go")
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

func TestReads(t *testing.T) {
	t.Log(os.Getenv("BEFORE")) // so that each case has its own entry in the cache
	if err := errors.Join(testcache.Reads(os.Getenv("FILE")), readSize()); err != nil {
		t.Fatal(err)
	}
}
