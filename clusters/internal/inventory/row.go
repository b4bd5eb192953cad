// Package inventory makes one list of machines from the rows of CSV files and from Tinkerbell's
// Hardware objects, and remembers the file and line of each value.
package inventory

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// Row is a machine as it was loaded.
type Row struct {
	Machine hardware.Machine
	// Object says that the row is a Hardware object, and not a line of a CSV.
	Object bool

	start place
	cells []cell // the values that are not at start
}

// File returns the name of the file that the row is in.
func (r *Row) File() string { return r.start.file }

type place struct {
	file string
	line int
}

// cell is the place of a column, or of one entry of it, such as a label.
type cell struct {
	column, entry string
	place
}

// FromCSV returns the rows of a file.
func FromCSV(file *hardware.File) []Row {
	rows := make([]Row, len(file.Machines))
	for i := range rows {
		rows[i] = Row{Machine: file.Machines[i], start: place{file.Name, file.Lines[i]}}
	}
	return rows
}

// Place returns the file and line of an entry of a column. With entry "" it returns those of the
// column, and with column "" those of the row.
func (r *Row) Place(column, entry string) (file string, line int) {
	at := r.start
	for _, c := range r.cells {
		if c.column == column && c.entry == entry {
			return c.file, c.line
		}
		if c.column == column && c.entry == "" {
			at = c.place
		}
	}
	return at.file, at.line
}

// takePlace records that a column, or an entry of it, has the value that it has in another row.
func (r *Row) takePlace(other *Row, column, entry string) {
	file, line := other.Place(column, entry)
	r.cells = slices.Insert(slices.Clip(r.cells), 0, cell{column, entry, place{file, line}})
}

// fields are the names that the columns have in a Hardware object, a Machine or a Secret.
var fields = map[string]string{
	"hostname": "metadata.name", "mac": "dhcp.mac", "ip_address": "dhcp.ip.address", "netmask": "dhcp.ip.netmask",
	"gateway": "dhcp.ip.gateway", "nameservers": "dhcp.name_servers", "vlan_id": "dhcp.vlan_id", "disk": "spec.disks[0].device",
	"bmc_ip": "spec.connection.host", "bmc_username": "data.username", "bmc_password": "data.password",
}

// InObjectTerms rewords a finding about a column for someone who is looking at a Hardware object.
func InObjectTerms(f finding.Finding) finding.Finding {
	column, rest, _ := strings.Cut(f.Message, " ")
	if field, ok := fields[column]; ok {
		f.Message = field + " " + strings.Replace(rest, "10.0.0.2|10.0.0.3", "[10.0.0.2, 10.0.0.3]", 1)
	}
	return f
}
