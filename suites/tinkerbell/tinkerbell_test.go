package tinkerbell

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters/controllers"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/existing"
	"github.com/seatrial/seatrial/framework/kind"
	"github.com/seatrial/seatrial/framework/matrix"
	"github.com/seatrial/seatrial/framework/suite"
)

var env = suite.New(envtest.Backend(), kind.Backend(), existing.Backend(), controllers.Builtin())

func TestTinkerbell(t *testing.T) {
	// The matrix is described here and not at the top level, where the flags have not been read yet.
	cases := clusterMatrix
	if testing.Short() {
		cases = clusterMatrix.
			Exclude(matrix.Where{"settings": "sign-in,tuned"}). // the bare-metal suite has a spec for each
			ExcludeFunc(leftToTheFullRun).
			Pairwise()
	}
	suite.DescribeMatrix("A bare-metal cluster", cases, func(c testCase) {
		matrix.Play(GinkgoTB(), env, c, framework.Needs(framework.Pods, framework.NodeLayout))
	})
	RegisterFailHandler(Fail)
	RunSpecs(t, "Tinkerbell")
}

// leftToTheFullRun keeps the creation of every cluster, and one case each of a few other flows.
func leftToTheFullRun(c testCase) bool {
	switch c.Value("flow") {
	case "create":
		return false
	case "create-older-workers", "enable-ha", "upgrade", "autoscale", "add-group", "delete":
		return c.Value("os") != "ubuntu" || c.Value("version") != "1.34" || c.Value("topology") != "small" || c.Value("ha") != "off"
	}
	return true
}
