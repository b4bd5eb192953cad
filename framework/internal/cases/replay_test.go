package cases

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAReplayKeepsTheSettingsThatMatter(t *testing.T) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "SEATRIAL_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{"K8S_VERSION": "v1.33", "SANDBOX": "off", "TIMEOUT": "90s", "SHARD": "2/3", "AXIS_OS": "a b, c", "KEEP": "on", "REPLAY": "earlier"} {
		t.Setenv("SEATRIAL_"+name, value)
	}
	NewWithT(t).Expect(Replay("edit:a[*]", "run")).
		To(Equal("SEATRIAL_K8S_VERSION=1.33 SEATRIAL_SANDBOX=false SEATRIAL_TIMEOUT=1m30s SEATRIAL_SHARD= SEATRIAL_AXIS_OS='a b,c' SEATRIAL_REPLAY='edit:a[*]' run"))
}
