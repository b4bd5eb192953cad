package workflow

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// The default workflow is sound in itself. Only what a config or a row puts into it can stop it, so a
// caller that wants nothing but its faults need not expand it where both are plain.

// maxPlain keeps plain texts far below the limit on the size of a workflow.
const maxPlain = 4 << 10

// plainCells is for cells, which reach the workflow after it has been written as YAML, and so are not escaped.
var plainCells = regexp.MustCompile(`^[\w./:-]*$`)

// PlainDefault reports whether the default workflow of a machine config is sure to expand for every [PlainMachine].
func PlainDefault(c *clusters.Config, config *anywhere.TinkerbellMachineConfig) bool {
	in := inputsOf(c, &config.Spec)
	text := in.name + in.image + in.stack[0]
	for _, value := range in.proxy {
		text += value
	}
	return len(text) <= maxPlain && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '{' })
}

// PlainMachine reports whether a machine has a disk, an IPv4 netmask, and nothing odd in the cells that the default workflow uses.
func PlainMachine(m *hardware.Machine) bool {
	_, err := prefixLength(m.Netmask)
	cells := strings.Join(slices.Concat(m.Nameservers, []string{m.MACAddress, m.IPAddress, m.Gateway, m.Disk, m.VLANID}), ".")
	return err == nil && m.Disk != "" && len(cells) <= maxPlain && plainCells.MatchString(cells)
}
