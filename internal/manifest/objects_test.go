package manifest_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/manifest"
)

func TestNoWantedObjectIsPassedOver(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "role.yaml")
	read := func(second string) ([]manifest.Object, error) {
		g.Expect(os.WriteFile(path, []byte("kind: Role\n---\n"+second), 0o600)).To(Succeed())
		return manifest.Read(path, "ClusterRole", "Role")
	}
	g.Expect(read("kind: ClusterRoleBinding\n---\nkind: Rule")).To(HaveLen(1))
	g.Expect(read("{kind: List, items: [{kind: ClusterRole}, {kind: Secret}]}")).To(HaveLen(2))
	for kind, meant := range map[string]string{"ClusterRoel": "ClusterRole", "role": "Role"} {
		_, err := read("kind: " + kind)
		g.Expect(err).To(MatchError(path + ":3: unknown kind " + kind + "; did you mean " + meant + "?"))
	}
}
