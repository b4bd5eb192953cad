package hardware

import (
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/abridged"
)

// Validate applies the rules for each row, and those across rows. If locate is not nil, it gives
// the file and line from which a column of machines[row] came. Of a rule that is broken more than
// 50 times, the first five findings are returned, and the fifth counts the others.
func Validate(machines []Machine, locate func(row int, column string) (file string, line int)) finding.List {
	return validate(machines, locate).found.List()
}

// wrongRows counts the machines that have an error. A missing BMC login is none, as some fleets waive it throughout.
func wrongRows(machines []Machine) int { return len(validate(machines, nil).wrong) }

func validate(machines []Machine, locate func(row int, column string) (file string, line int)) *validator {
	if locate == nil {
		locate = func(int, string) (string, int) { return "", 0 }
	}
	v := &validator{machines: machines, locate: locate, wrong: map[int]bool{}}
	for _, column := range []int{colHostname, colIP, colMAC, colBMCIP} {
		v.first[column] = make(map[string]int, len(machines))
	}
	for v.row = range machines {
		v.machine(&machines[v.row])
	}
	return v
}

type validator struct {
	machines []Machine
	locate   func(int, string) (string, int)
	row      int
	first    [columnCount]map[string]int // the first row with each value, for the unique columns
	found    abridged.Findings
	wrong    map[int]bool // see wrongRows
}

var (
	diskPath  = regexp.MustCompile(`^(/dev/[\w-]+)+$`)
	partition = regexp.MustCompile(`^(?:(/dev/(?:[shv]d|xvd)[a-z]+)\d+|(/dev/(?:nvme\d+n|mmcblk|md)\d+)p\d+)$`)
)

func (v *validator) machine(m *Machine) {
	if len(validation.IsDNS1123Subdomain(m.Hostname)) == 0 {
		v.unique("csv-dup-hostname", colHostname, m.Hostname)
	} else {
		v.invalid("csv-hostname", colHostname, m.Hostname, "a DNS name", "use lower-case letters, digits, hyphens and dots, as in worker-1")
	}
	if v.address("csv-ip", colIP, m.IPAddress) {
		v.unique("csv-dup-ip", colIP, canonicalIP(m.IPAddress))
	}
	v.address("csv-gateway", colGateway, m.Gateway)
	if len(m.Nameservers) == 0 || slices.Contains(m.Nameservers, "") {
		v.add(finding.Error, "csv-nameservers", colNameservers, "nameservers is empty or has an empty entry; give one or more, as in 10.0.0.2|10.0.0.3")
	}
	if m.Netmask == "" {
		v.invalid("csv-netmask", colNetmask, "", "", "give one, such as 255.255.255.0")
	}
	if mac, ok := parseMAC(m.MACAddress); ok {
		v.unique("csv-dup-mac", colMAC, mac)
	} else {
		v.invalid("csv-mac", colMAC, m.MACAddress, "a MAC address", "write six pairs of hex digits, as in 02:00:0a:80:01:01")
	}
	if !diskPath.MatchString(m.Disk) {
		v.invalid("csv-disk", colDisk, m.Disk, "a device directly under /dev", "name the disk as in /dev/sda or /dev/nvme0n1")
	} else if whole := partition.FindStringSubmatch(m.Disk); whole != nil {
		v.add(finding.Warning, "csv-disk-partition", colDisk, "disk %s is a partition, and the image needs a whole disk; use %s", m.Disk, whole[1]+whole[2])
	}
	v.labels(m.Labels)
	v.bmc(m)
	if id, err := strconv.Atoi(m.VLANID); m.VLANID != "" && (err != nil || id < 1 || id > 4094) {
		v.invalid("csv-vlan", colVLAN, m.VLANID, "a whole number from 1 to 4094", "correct it, or leave it empty for no VLAN")
	}
}

func (v *validator) labels(labels map[string]string) {
	const syntax = "use up to 63 letters, digits, hyphens, underscores and dots, with a letter or digit at each end"
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if len(validation.IsQualifiedName(key)) > 0 {
			v.add(finding.Error, "csv-labels", colLabels, "a label's key is not valid in Kubernetes; %s, after an optional prefix such as example.com/", syntax)
		} else if len(validation.IsValidLabelValue(labels[key])) > 0 {
			v.add(finding.Error, "csv-labels", colLabels, "a label's value is not valid in Kubernetes; %s", syntax)
		}
	}
}

func (v *validator) bmc(m *Machine) {
	if !m.HasBMC() {
		return
	}
	if isIP(m.BMCIPAddress) {
		v.unique("csv-dup-bmc-ip", colBMCIP, canonicalIP(m.BMCIPAddress))
	} else if m.BMCRef == "" {
		v.invalid("csv-bmc", colBMCIP, m.BMCIPAddress, "an IP address", "give the BMC's address without a port, or empty all three bmc_ cells")
	}
	if m.BMCConsumerURL != "" && !isHTTPURL(m.BMCConsumerURL) {
		v.add(finding.Error, "csv-bmc", colBMCIP, "the consumer through which the BMC is reached by RPC has no valid URL; write it as in https://rpc.example.com/bmc")
	}
	// An export need not have the Machine and the Secret, and a Machine may name its host.
	if m.BMCRef != "" || m.BMCConsumerURL != "" {
		return
	}
	const remedy = "a machine with a BMC needs a user name and a password, unless BMCs are reached by RPC"
	if m.BMCUsername == "" {
		v.invalid("csv-bmc-credentials", colBMCUsername, "", "", remedy)
	}
	if m.BMCPassword == "" {
		v.invalid("csv-bmc-credentials", colBMCPassword, "", "", remedy)
	}
}

func (v *validator) address(rule string, column int, value string) bool {
	if !isIP(value) {
		v.invalid(rule, column, value, "an IP address", "write it as in 10.0.0.5, without a prefix length or leading zeros")
		return false
	}
	return true
}

// harmless matches the text that is surely an attempt at an address or a disk. Any other text in
// the wrong column may be a password.
var harmless = regexp.MustCompile(`^(\d{1,4}(\.\d{1,4}){2,4}([/:]\d+)?|(\w{1,3}[:-]){4,7}\w{1,3}|/dev/[\w/:.-]+)$`)

func (v *validator) invalid(rule string, column int, value, kind, remedy string) {
	switch name := columnNames[column]; {
	case value == "":
		v.add(finding.Error, rule, column, "%s is empty; %s", name, remedy)
	case harmless.MatchString(value) && value != v.machines[v.row].BMCPassword:
		v.add(finding.Error, rule, column, "%s %q is not %s; %s", name, value, kind, remedy)
	default:
		v.add(finding.Error, rule, column, "%s is not %s; %s", name, kind, remedy)
	}
}

func (v *validator) unique(rule string, column int, value string) {
	first, repeated := v.first[column][value]
	if !repeated {
		v.first[column][value] = v.row
		return
	}
	name := columnNames[column]
	other := "in " + v.path(first)
	if file, line := v.locate(first, name); line > 0 {
		other = fmt.Sprintf("at %s:%d", file, line)
	}
	v.add(finding.Error, rule, column, "%s %s is already used %s; give each machine its own", name, value, other)
}

func (v *validator) add(severity finding.Severity, rule string, column int, format string, args ...any) {
	if severity == finding.Error && rule != "csv-bmc-credentials" {
		v.wrong[v.row] = true
	}
	v.found.AddLazily(finding.Finding{Rule: rule, Severity: severity}, func(f *finding.Finding) {
		name := columnNames[column]
		f.Path, f.Message = v.path(v.row)+"."+name, fmt.Sprintf(format, args...)
		f.File, f.Line = v.locate(v.row, name)
	})
}

// path names a row by its hostname, or by its index if that is invalid or repeated.
func (v *validator) path(row int) string {
	hostname := v.machines[row].Hostname
	if first, valid := v.first[colHostname][hostname]; valid && first == row {
		return "hardware[" + hostname + "]"
	}
	return fmt.Sprintf("hardware[%d]", row)
}

func isHTTPURL(value string) bool {
	u, err := url.Parse(value)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

func isIP(value string) bool {
	_, err := netip.ParseAddr(value)
	return err == nil && !strings.Contains(value, "%")
}

// canonicalIP spells a valid address in one way, so that equal addresses compare equal.
func canonicalIP(value string) string { return netip.MustParseAddr(value).Unmap().String() }
