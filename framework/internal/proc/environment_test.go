package proc_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/internal/proc"
)

func TestAProgramGetsVariablesOfAnyName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a=b", "env")
	g := NewWithT(t)
	g.Expect(os.Mkdir(filepath.Dir(path), 0o700)).To(Succeed())
	g.Expect(os.Symlink("/usr/bin/env", path)).To(Succeed())
	variables := []string{
		"PLAIN=1", "discovery.type=single-node", "log-level=", "-u=a flag", "2nd=x", "IFS=,", "OPTIND=x", "größe=1",
		`with space= "two" 'words' \n ${PLAIN} $(id) #=` + "\nand a line",
	}
	g, group := newGroup(t, proc.Program{Name: "p", Path: path, Args: []string{"-0"}, Env: variables})
	g.Expect(group.Wait(t.Context(), "p")).To(HaveField("Status", 0))
	log, err := group.Log("p", 1<<20)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strings.Split(string(log), "\x00")).To(And(ContainElements(variables), Not(ContainElement(HavePrefix("_carried")))))
}
