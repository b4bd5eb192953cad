package inventory

import (
	"cmp"
	"net"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/suggest"
)

const (
	hardwareVersion = "tinkerbell.org/v1alpha1"
	// maxEntries is for the labels, nameservers and disks of one object. Each takes far more memory than text.
	maxEntries = 200
)

// Objects collects what the Hardware objects of a file, rufio's Machines and their Secrets say.
type Objects struct {
	// Rows has a row for each Hardware object that could be read. [Join] adds what is known of its BMC.
	Rows []Row
	// Count is the number of objects, of all three kinds.
	Count int

	namespaces []string // of each row
	bmcs       []bmc
	logins     []login
}

// loginName matches the names that EKS Anywhere gives to the Secret of a BMC, and to its keys for RPC.
var loginName = regexp.MustCompile(`^bmc-.+-auth(-\d+)?$`)

// Holds reports whether an object is a part of an inventory, as far as the object alone tells.
func Holds(object *yaml.Node) bool {
	return isHardware(object) || isBMC(object) || IsSecret(object) && loginName.MatchString(manifest.Field(object, "metadata", "name").Value)
}

// isHardware is true also despite a slip, so that a mistyped machine is neither lost nor taken for a plain object.
func isHardware(object *yaml.Node) bool {
	kind, version := manifest.Field(object, "kind").Value, manifest.Field(object, "apiVersion").Value
	if kind != "Hardware" {
		return strings.Contains(version, hardwareVersion) && (suggest.Slip(kind, "Hardware") || manifest.Field(object, "spec", "interfaces").Kind != 0)
	}
	return !strings.Contains(version, ".") || strings.Contains(version, "tinkerbell") || suggest.Slip(version, hardwareVersion)
}

func isBMC(object *yaml.Node) bool {
	return manifest.Field(object, "kind").Value == "Machine" && strings.HasPrefix(manifest.Field(object, "apiVersion").Value, "bmc.tinkerbell.org/")
}

// IsSecret reports whether an object is a Secret.
func IsSecret(object *yaml.Node) bool {
	return manifest.Field(object, "kind").Value == "Secret" && manifest.Field(object, "apiVersion").Value == "v1"
}

// Add reads an object for which [Holds] or [IsSecret] is true. It keeps no part of the tree.
func (o *Objects) Add(r *yamldoc.Reader, object *yaml.Node) {
	o.Count++
	switch c := start(r, object); {
	case isBMC(object):
		o.addBMC(c)
	case IsSecret(object):
		o.addLogin(c)
	default:
		o.addHardware(c)
	}
}

func (o *Objects) addHardware(object cursor) {
	if kind := object.field("kind"); kind.text() != "Hardware" {
		object.reader.Report(kind.line, finding.Errorf("doc-kind", "", "the kind %q is not known; did you mean Hardware?", kind.text()))
	}
	if version := object.field("apiVersion"); version.text() != hardwareVersion {
		object.reader.Report(version.line, finding.Errorf("doc-api-version", "", "the Hardware has no apiVersion or a wrong one; write apiVersion: %s", hardwareVersion))
	}
	row := Row{Object: true, start: object.place(), cells: make([]cell, 0, 16)}
	read := func(column, entry string, c cursor) string {
		row.cells = append(row.cells, cell{column, entry, c.place()})
		return c.text()
	}
	metadata, spec := object.field("metadata"), object.field("spec")
	dhcp := spec.field("interfaces").first().field("dhcp")
	ip, servers, disks := dhcp.field("ip"), dhcp.field("name_servers"), spec.field("disks")
	m := &row.Machine
	*m = hardware.Machine{
		Hostname:   read("hostname", "", metadata.field("name")),
		MACAddress: canonicalMAC(read("mac", "", dhcp.field("mac"))),
		IPAddress:  read("ip_address", "", ip.field("address")),
		Netmask:    read("netmask", "", ip.field("netmask")),
		Gateway:    read("gateway", "", ip.field("gateway")),
		VLANID:     read("vlan_id", "", dhcp.field("vlan_id")),
		Disk:       read("disk", "", disks.first().field("device")),
		BMCRef:     read("bmc_ref", "", spec.field("bmcRef", "name")),
	}
	row.cells = append(row.cells, cell{"nameservers", "", servers.place()}, cell{"other_disks", "", disks.place()})
	for i, server := range servers.entries() {
		m.Nameservers = append(m.Nameservers, read("nameservers", strconv.Itoa(i), server))
	}
	for i, disk := range disks.entries() {
		if i > 0 {
			m.OtherDisks = append(m.OtherDisks, read("other_disks", strconv.Itoa(i-1), disk.field("device")))
		}
	}
	row.readLabels(metadata.field("labels"))
	id, namespace := spec.field("metadata", "instance", "id"), metadata.field("namespace").text()
	switch worker := id.text(); {
	case object.broken:
		return
	case len(m.Labels)+len(m.Nameservers)+len(m.OtherDisks) > maxEntries:
		object.reader.Report(object.line, finding.Errorf("doc-limit", Path, "the Hardware has more than %d labels, nameservers and disks; remove some", maxEntries))
		return
	case worker == "" && m.MACAddress != "":
		object.reader.Report(id.line, finding.Warnf("csv-mac", "", "%s is empty, and no workflow reaches a machine without it; set it to the MAC address", id.path))
	}
	m.OtherFields = otherFields(object.node, m)
	o.Rows, o.namespaces = append(o.Rows, row), append(o.namespaces, namespace)
}

// readLabels puts the column at the first label that is not valid, if there is one, since that is
// the line that a finding about the column means.
func (r *Row) readLabels(labels cursor) {
	var invalid place
	if labels.isMapping() && len(labels.node.Content) > 0 {
		r.Machine.Labels = map[string]string{}
		for key, node := range manifest.Entries(labels.node) {
			label := labels.child("a value of "+labels.path, key.Line, node)
			value := label.text()
			r.Machine.Labels[key.Value] = value
			r.cells = append(r.cells, cell{"labels", key.Value, label.place()})
			if len(validation.IsQualifiedName(key.Value))+len(validation.IsValidLabelValue(value)) > 0 {
				invalid = cmp.Or(invalid, label.place())
			}
		}
	}
	r.cells = append(r.cells, cell{"labels", "", cmp.Or(invalid, labels.place())})
}

func canonicalMAC(written string) string {
	if address, err := net.ParseMAC(written); err == nil {
		return address.String()
	}
	return written
}
