package workflow

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/clusters/hardware"
)

// Shape is a digest of an expanded workflow that leaves out the machine's MAC address, IP address and hostname.
// Workflows of one shape read and validate alike, so that work is done once for all of them.
type Shape [sha256.Size]byte

// identity holds the MAC address, IP address and hostname of a machine. One that YAML might read in
// a special way, or that could be a word of the text by chance, is left empty and so counts towards the shape.
type identity [3]string

// marks stand for the parts of an identity. YAML has none of these characters.
var marks = identity{"\x00", "\x01", "\x02"}

var ordinary = [len(marks)]*regexp.Regexp{
	regexp.MustCompile(`^[0-9a-f]{2}(:[0-9a-f]{2}){5}$`),
	regexp.MustCompile(`^\d+(\.\d+){3}$`),
	regexp.MustCompile(`^[a-z][a-z0-9.-]*[0-9.-][a-z0-9]*$`),
}

func identityOf(m *hardware.Machine) identity {
	own := identity{m.MACAddress, m.IPAddress, m.Hostname}
	for i := range own {
		if !ordinary[i].MatchString(own[i]) {
			own[i] = ""
		}
	}
	return own
}

func (own identity) shapeOf(text string) Shape {
	if strings.ContainsAny(text, strings.Join(marks[:], "")) {
		return sha256.Sum256([]byte("unmasked " + text))
	}
	// The lengths count, because names have a limit.
	return sha256.Sum256(fmt.Appendf(nil, "%d %d %d %s", len(own[0]), len(own[1]), len(own[2]), own.mask(text)))
}

func (own identity) mask(text string) string {
	for i, part := range own {
		if part != "" {
			text = strings.ReplaceAll(text, part, marks[i])
		}
	}
	return text
}

func (own identity) unmask(text string) string {
	for i, part := range own {
		text = strings.ReplaceAll(text, marks[i], part)
	}
	return text
}
