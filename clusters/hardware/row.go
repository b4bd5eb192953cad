package hardware

import (
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/finding"
)

// readMachine turns a record that fits the header into a machine.
func (r *reader) readMachine(record []string, line int) {
	var row cells
	var extra map[string]string
	for i, cell := range record {
		switch column := r.columns[i]; {
		case column >= 0:
			row[column] = cell
		case cell != "":
			if extra == nil {
				extra = map[string]string{}
			}
			name := r.names[i]
			if name == "" {
				name = fmt.Sprintf("column %d", i+1)
			}
			extra[name] = cell
		}
	}
	// Any cell of a shifted row may be the password, so such a row must not be used or shown.
	if own, holder, shifted := misplaced(&row); shifted {
		r.fail("csv-syntax", line, "the cells are out of step with the header: what belongs under %s is under %s; look for a missing or extra cell",
			columnNames[own], columnNames[holder])
		return
	}
	r.Machines = append(r.Machines, Machine{
		Hostname: row[colHostname], IPAddress: row[colIP], Netmask: row[colNetmask], Gateway: row[colGateway],
		Nameservers: r.readNameservers(row[colNameservers], line), MACAddress: r.readMAC(row[colMAC], line),
		Disk: row[colDisk], Labels: r.readLabels(row[colLabels], line),
		BMCIPAddress: row[colBMCIP], BMCUsername: row[colBMCUsername], BMCPassword: row[colBMCPassword],
		VLANID: row[colVLAN], Extra: extra,
	})
	r.Lines = append(r.Lines, line)
	added := &r.Machines[len(r.Machines)-1]
	r.entries += len(added.Nameservers) + len(added.Labels) + len(added.Extra)
}

// misplaced finds a column that lacks its kind of value while one that takes no such value has it.
func misplaced(row *cells) (own, holder int, found bool) {
	isMAC := func(cell string) bool { _, ok := parseMAC(cell); return ok }
	isDisk := func(cell string) bool { return strings.HasPrefix(cell, "/dev/") }
	addresses := []int{colIP, colNetmask, colGateway, colNameservers, colBMCIP}
	for _, kind := range []struct {
		column int
		fits   func(string) bool
		also   []int
	}{{colMAC, isMAC, nil}, {colDisk, isDisk, nil}, {colIP, isIP, addresses}, {colNetmask, isIP, addresses}, {colGateway, isIP, addresses}} {
		if kind.fits(row[kind.column]) {
			continue
		}
		for other, cell := range row {
			if kind.fits(cell) && !slices.Contains(kind.also, other) {
				return kind.column, other, true
			}
		}
	}
	return 0, 0, false
}

func (r *reader) readNameservers(cell string, line int) []string {
	if cell == "" {
		return nil
	}
	var servers []string
	for entry := range strings.SplitSeq(cell, "|") {
		parts := strings.FieldsFunc(entry, func(c rune) bool { return strings.ContainsRune(",; \t\n", c) })
		if len(parts) == 0 {
			parts = []string{""}
		} else if parts[0] != entry {
			r.tolerate(line, "nameservers are not separated by | alone", "write them as in 10.0.0.2|10.0.0.3")
		}
		servers = append(servers, parts...)
	}
	return servers
}

func (r *reader) readLabels(cell string, line int) map[string]string {
	if cell == "" {
		return nil
	}
	labels := map[string]string{}
	sound := true
	for i, pair := range strings.Split(cell, "|") {
		if key, value, _ := strings.Cut(pair, "="); strings.Count(pair, "=") == 1 {
			labels[trim(key)] = trim(value)
		} else if sound {
			sound = false
			path := fmt.Sprintf("hardware[%d].labels", len(r.Machines))
			r.found.Add(finding.Errorf("csv-labels", path,
				"label %d is not one key=value pair; separate labels with |, as in type=worker|rack=a", i+1).At(r.Name, line))
		}
	}
	return labels
}

func (r *reader) readMAC(cell string, line int) string {
	mac, ok := parseMAC(cell)
	if !ok {
		return cell
	}
	if _, err := net.ParseMAC(cell); err != nil || !strings.ContainsAny(cell, ":-.") {
		r.tolerate(line, "a MAC address has unusual separators or none", "write it as "+mac)
	}
	return mac
}

var looseMAC = regexp.MustCompile(`^(?i)([0-9a-f]{2})` + strings.Repeat(`[-:._ ]?([0-9a-f]{2})`, 5) + `$`)

// parseMAC returns an address in lower case with colons, whatever its separators were.
func parseMAC(written string) (mac string, ok bool) {
	if address, err := net.ParseMAC(written); err == nil {
		return address.String(), true
	}
	if octets := looseMAC.FindStringSubmatch(written); octets != nil {
		return strings.ToLower(strings.Join(octets[1:], ":")), true
	}
	return "", false
}
