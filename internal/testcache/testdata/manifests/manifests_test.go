package manifests

import (
	"os"
	"testing"

	"github.com/seatrial/seatrial/clusters"
)

func TestManifests(t *testing.T) {
	if _, err := clusters.LoadManifests(os.Getenv("MANIFESTS")); err != nil {
		t.Fatal(err)
	}
}
