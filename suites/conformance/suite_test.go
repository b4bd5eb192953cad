// Package conformance holds the simulation to the real thing: the same specs run on envtest and on kind.
package conformance

import (
	"cmp"
	"os"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters/controllers"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/existing"
	"github.com/seatrial/seatrial/framework/kind"
	"github.com/seatrial/seatrial/framework/suite"
)

// patience allows for a real kubelet that pulls an image, or backs off before it tries a pod again.
const patience = 4 * time.Minute

var (
	env = suite.New(envtest.Backend(), kind.Backend(), existing.Backend(), controllers.Builtin(),
		framework.WithTimeout(patience), framework.WithManagerOptions(managerOptions))
	busybox = cmp.Or(os.Getenv("E2E_BUSYBOX_IMAGE"), "busybox:1.37")
)

func TestConformance(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(patience)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, "Conformance", Label("kind"))
}
