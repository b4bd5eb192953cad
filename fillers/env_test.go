package fillers_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

func TestTheLabsVariablesAreKnownForEveryStep(t *testing.T) {
	want := []string{
		"T_TINKERBELL_INVENTORY_CSV", "T_TINKERBELL_SSH_AUTHORIZED_KEY", "T_TINKERBELL_CP_NETWORK_CIDR",
		"T_TINKERBELL_IMAGE_REDHAT_9_1_33", "T_TINKERBELL_IMAGE_REDHAT_9_1_34",
	}
	for _, name := range append(want, "T_CLUSTER_IP_POOL") {
		t.Setenv(name, "")
	}
	missing := func(lab fillers.Filler) ([]string, error) {
		return fill.MissingEnv(clusters.New("prod"), fillers.WithKubernetesVersion("1.33"), lab, fillers.WithKubernetesVersion("1.34"), lab)
	}
	g := NewWithT(t)
	g.Expect(missing(fillers.FromTinkerbellEnv(fillers.RedHat9))).To(ConsistOf(want))
	g.Expect(missing(fillers.FromTinkerbellEnvIfSet(fillers.RedHat9))).To(BeEmpty())
}
