package provision_test

import (
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/provision"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

const (
	cp     = hardware.ControlPlane
	worker = hardware.Worker

	publicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAKghirGNHmq9SeAVgCpHIzLTSglHcSSEiKwW2MqTVvj"
	pem       = "-----BEGIN CERTIFICATE-----\nTGFi\n-----END CERTIFICATE-----"
)

type chain = []fillers.Filler

var (
	bottlerocket = fillers.WithOsFamilyForAllTinkerbellMachines(anywhere.Bottlerocket)
	mirror       = fillers.WithRegistryMirror("harbor.lab", "", "", false, false)
	loginMirror  = fillers.WithRegistryMirror("harbor.lab", "", "", true, false)
	iam          = fillers.WithAWSIamConfig("aws", fillers.WithAWSIamAWSRegion("eu-north-1"))
	oidc         = fillers.WithOIDCConfig("dex", fillers.WithOIDCClientId("kubectl"), fillers.WithOIDCIssuerUrl("https://dex.lab"))
)

func configWith(t *testing.T, fs ...fillers.Filler) *clusters.Config {
	t.Helper()
	c, err := fill.Apply(clusters.New("lab"), fs...)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return c
}

func set(change func(*clusters.Config)) fillers.Filler { return fill.Set(change) }

func kubelet(fields map[string]any) *unstructured.Unstructured {
	u := &unstructured.Unstructured{Object: fields}
	u.SetKind("KubeletConfiguration")
	return u
}

func profileOf(t *testing.T, c *clusters.Config, role string) *provision.Profile {
	t.Helper()
	p, err := provision.ProfileOf(c, role, "md-0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return p
}

func filesOf(t *testing.T, c *clusters.Config, role string) map[string]string {
	t.Helper()
	files, err := profileOf(t, c, role).Files(&clusters.New("lab").Hardware[0])
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return files
}

// fields holds the wanted values of a YAML document, as YAML, by their paths. The steps of a path are parted by spaces,
// and a step into a list is an index, a name or a file's path. The value "null" means absent.
type fields map[string]string

func (want fields) check(t *testing.T, document string) {
	t.Helper()
	g := NewWithT(t)
	for path, value := range want {
		var node any
		g.Expect(yaml.Unmarshal([]byte(document), &node)).To(Succeed())
		for step := range strings.FieldsSeq(path) {
			if text, ok := node.(string); ok { // a file that is YAML itself
				g.Expect(yaml.Unmarshal([]byte(text), &node)).To(Succeed())
			}
			node = child(node, step)
		}
		g.Expect(yaml.Marshal(node)).To(MatchYAML(value), "%s in\n%s", path, document)
	}
}

func child(node any, step string) any {
	list, ok := node.([]any)
	if !ok {
		object, _ := node.(map[string]any)
		return object[step]
	}
	for i, entry := range list {
		if strconv.Itoa(i) == step || child(entry, "name") == step || child(entry, "path") == step {
			return entry
		}
	}
	return nil
}

// text is the YAML of a file's content.
func text(lines ...string) string { return strconv.Quote(strings.Join(lines, "\n") + "\n") }
