//go:build linux && !race

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
)

func TestHugeInventoriesAreRefusedWithin1GiBOfAddresses(t *testing.T) {
	const header = "hostname,ip_address,netmask,gateway,nameservers,mac,disk,labels\n"
	var rows strings.Builder
	for i := range 100_000 {
		disk, a, b, c := "/dev/sda", i>>16, i>>8&255, i&255
		if i > 1000 { // past the rows by which a long file is judged
			disk = "sda"
		}
		fmt.Fprintf(&rows, "h-%d,10.%d.%d.%d,255.0.0.0,10.9.0.1,10.9.0.2,02:00:00:%02x:%02x:%02x,%s,type=worker\n", i, a, b, c, a, b, c, disk)
	}
	const named, piped = `seatrial check "$0"`, `cat "$0" | seatrial check -`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(header + strings.Repeat("語", 31<<19) + "\r\n")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for name, c := range map[string]struct{ rule, command, content string }{
		"one long row":           {"csv-limit", named, "\uFEFF" + header + strings.Repeat("a", 31<<20) + "\r\n"},
		"a piped row in UTF-16":  {"csv-limit", piped, wide},
		"many rows that are bad": {"csv-disk", named, header + rows.String()},
	} {
		t.Run(name, func(t *testing.T) {
			g, file := NewWithT(t), filepath.Join(t.TempDir(), "hardware.csv")
			g.Expect(os.WriteFile(file, []byte(c.content), 0o600)).To(Succeed())
			output, err := exec.CommandContext(t.Context(), "sh", "-c", "ulimit -v 1048576 && "+c.command, file).CombinedOutput()
			g.Expect(err).To(MatchError("exit status 1"), "%.300s", output)
			g.Expect(string(output)).To(ContainSubstring("[" + c.rule + "]"))
			g.Expect(len(output)).To(BeNumerically("<", 5000))
		})
	}
}
