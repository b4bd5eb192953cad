package early

import (
	"os"
	"testing"

	"github.com/seatrial/seatrial/internal/settings"
	"github.com/seatrial/seatrial/internal/testcache"
)

func TestMain(m *testing.M) {
	var err error
	switch os.Getenv("BEFORE") {
	case "settings":
		_, err = settings.Load()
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
	if err := testcache.Reads(os.Getenv("FILE")); err != nil {
		t.Fatal(err)
	}
}
