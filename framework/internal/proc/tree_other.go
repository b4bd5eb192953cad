//go:build !linux

package proc

import (
	"net/netip"
	"os/exec"
	"strconv"
	"strings"
)

// Wakefulness is not known here.
func (Tree) Wakefulness() Wakefulness { return Unknown }

// Listening returns the TCP addresses on which the processes listen.
func (t Tree) Listening() (addresses []netip.AddrPort) {
	// A supervisor leads the process group. lsof fails when it finds nothing.
	out, _ := exec.Command("/usr/sbin/lsof", "-nP", "-a", "-g", strconv.Itoa(t.root), "-iTCP", "-sTCP:LISTEN", "-Fn").Output()
	for line := range strings.FieldsSeq(string(out)) {
		if address, err := netip.ParseAddrPort(strings.Replace(strings.TrimPrefix(line, "n"), "*", "0.0.0.0", 1)); err == nil {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
