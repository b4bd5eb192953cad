package conformance

import (
	"cmp"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"

	"github.com/seatrial/seatrial/framework"
)

var simulated = !strings.Contains("kind existing", strings.ToLower(cmp.Or(os.Getenv("SEATRIAL_BACKEND"), "envtest")))

// slow marks the specs that wait for a real cluster to notice something, or to try it again. On kind they run in the nightly workflow.
var slow = Label("slow")

// runs gives a container a script, which only a real kubelet runs. Its spec tells a simulated one the same through mimic.
func runs(c *corev1.Container, script string) { c.Command = []string{"sh", "-c", script} }

// mimic has the simulated kubelet do what the scripts of the named pods do.
func mimic(trial *framework.Trial, behavior framework.Behavior, names ...string) {
	GinkgoHelper()
	if simulated {
		trial.SteerPods(behavior, names...)
	}
}

// atLeast reports whether the API server has that minor version of Kubernetes, or a later one.
func atLeast(trial *framework.Trial, minor uint) bool {
	GinkgoHelper()
	info, err := discovery.NewDiscoveryClientForConfigOrDie(trial.RESTConfig()).ServerVersion()
	Expect(err).NotTo(HaveOccurred())
	return version.MustParseGeneric(info.GitVersion).Minor() >= minor
}
