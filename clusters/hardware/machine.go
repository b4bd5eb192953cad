// Package hardware reads and writes hardware.csv, the inventory of a bare-metal cluster. Each row
// of that file is a [Machine].
//
// [Read] accepts the file as spreadsheets and people save it, for example with semicolons between
// the cells. [File.Validate] reports what is wrong with the rows, and [Write] writes them again.
// [Objects] gives the Hardware objects that EKS Anywhere makes of them, which package clusters also reads.
package hardware

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/plural"
	"github.com/seatrial/seatrial/internal/secret"
)

// TypeLabel is the label by which machines are conventionally chosen.
const TypeLabel = "type"

// The labels of a Hardware object that is in use. They name the TinkerbellMachine that has taken it.
const (
	OwnerLabel          = "v1alpha1.tinkerbell.org/ownerName"
	OwnerNamespaceLabel = "v1alpha1.tinkerbell.org/ownerNamespace"
)

// The roles of a machine. They are also the conventional values of [TypeLabel].
const (
	ControlPlane = "control-plane"
	Worker       = "worker"
	ExternalEtcd = "etcd"
)

// Machine is a row of hardware.csv, or a Hardware object. The JSON names of its fields are the names of the columns.
// +kubebuilder:object:generate=true
type Machine struct {
	Hostname    string   `json:"hostname"`
	IPAddress   string   `json:"ip_address"`
	Netmask     string   `json:"netmask"`
	Gateway     string   `json:"gateway"`
	Nameservers []string `json:"nameservers"`
	// MACAddress is in lower case with colons, if it was read from a file.
	MACAddress string            `json:"mac"`
	Disk       string            `json:"disk"`
	Labels     map[string]string `json:"labels,omitempty"`

	BMCIPAddress string `json:"bmc_ip,omitempty"`
	BMCUsername  string `json:"bmc_username,omitempty"`
	BMCPassword  string `json:"bmc_password,omitempty" fill:"secret"`
	VLANID       string `json:"vlan_id,omitempty"`

	// OtherDisks are the disks after the first. Only a Hardware object can list them, as no column does.
	OtherDisks []string `json:"other_disks,omitempty"`
	// BMCRef is the spec.bmcRef.name of a Hardware object, which proves that there is a BMC even if its
	// address and login are unknown. It is empty where the three columns above say all that the objects do.
	BMCRef string `json:"bmc_ref,omitempty"`
	// BMCConsumerURL is the service through which the BMC is reached by RPC, which takes no login.
	BMCConsumerURL string `json:"bmc_consumer_url,omitempty"`
	// OtherFields is the JSON of what a Hardware object adds to the one that EKS Anywhere makes of the
	// same row, such as a second interface. The loader sets it, and leaves secrets out of it.
	OtherFields string `json:"other_fields,omitempty"`

	// Extra holds the cells of other columns by their header. Any of them may be a secret.
	Extra map[string]string `json:"extra,omitempty" fill:"secret"`
}

// HasBMC reports whether the machine has the address of a BMC, a login or a ref to one.
func (m *Machine) HasBMC() bool {
	return m.BMCIPAddress != "" || m.BMCUsername != "" || m.BMCPassword != "" || m.BMCRef != ""
}

// WithoutSecrets returns the machine without the login of its BMC and without its extra columns.
// The result shares its labels and lists with m.
func (m *Machine) WithoutSecrets() Machine {
	row := *m
	row.BMCUsername, row.BMCPassword, row.Extra = "", "", nil
	if row.BMCConsumerURL != "" {
		row.BMCConsumerURL = secret.Value("", row.BMCConsumerURL)
	}
	return row
}

// Vendor returns the cell of the vendor column in lower case, or "unspecified".
func (m *Machine) Vendor() string {
	for _, header := range slices.Sorted(maps.Keys(m.Extra)) {
		if strings.EqualFold(header, "vendor") && m.Extra[header] != "" {
			return strings.ToLower(m.Extra[header])
		}
	}
	return "unspecified"
}

// ByMAC indexes machines by their MAC address, in lower case with colons. Two machines with one
// address are an error.
func ByMAC(machines []Machine) (map[string]Machine, error) {
	index := make(map[string]Machine, len(machines))
	for _, m := range machines {
		mac, ok := parseMAC(m.MACAddress)
		if !ok {
			return nil, fmt.Errorf("machine %q has no valid MAC address", m.Hostname)
		}
		if first, taken := index[mac]; taken {
			return nil, fmt.Errorf("machines %q and %q share the MAC address %s", first.Hostname, m.Hostname, mac)
		}
		index[mac] = m
	}
	return index, nil
}

// Sorted returns the machines of an index in the order of their keys.
func Sorted(index map[string]Machine) []Machine {
	machines := make([]Machine, 0, len(index))
	for _, key := range slices.Sorted(maps.Keys(index)) {
		machines = append(machines, index[key])
	}
	return machines
}

// Split cuts machines into chunks of size, the remainder joining the last. It is an error if not
// even one chunk can be filled.
func Split(machines []Machine, size int) ([][]Machine, error) {
	if size < 1 || len(machines) < size {
		return nil, fmt.Errorf("cannot split %s into chunks of %d", plural.Of(len(machines), "machine"), size)
	}
	last := (len(machines)/size - 1) * size
	return append(slices.Collect(slices.Chunk(machines[:last], size)), slices.Clip(machines[last:])), nil
}
