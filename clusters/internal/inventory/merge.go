package inventory

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/abridged"
)

// Merge makes one row of those that describe one machine in several files, and warns where they
// disagree. Other rows that share a hostname all stay, for the rule against that to report.
// It reuses the memory of rows.
func Merge(rows []Row) ([]Row, finding.List) {
	var found abridged.Findings
	rows = fold(rows, func(r *Row) bool { return r.Object }, func(first, again *Row) bool {
		if !first.Object {
			a, b := first.Machine, again.Machine
			a.Extra, b.Extra = nil, nil
			return reflect.DeepEqual(a, b)
		}
		// An export may lie beside the objects as they were first applied.
		if difference(&first.Machine, &again.Machine) != "" && owned(first) == owned(again) {
			return false
		}
		*first = combine(first, again, &found)
		return true
	})
	rows = fold(rows, func(*Row) bool { return true }, func(first, again *Row) bool {
		if first.Object == again.Object {
			return false
		}
		*first = combine(first, again, &found)
		return true
	})
	return rows, found.List()
}

// fold offers each row to the first that has its hostname and its class, and drops it if that one
// absorbs it. A hostname that a file repeats is a mistake in that file, and is never absorbed.
func fold(rows []Row, class func(*Row) bool, absorb func(first, again *Row) bool) []Row {
	type key struct {
		hostname string
		class    bool
	}
	type seen struct {
		first int
		file  string // the last that had the hostname
	}
	index, kept := make(map[key]seen, len(rows)), rows[:0]
	for _, row := range rows {
		k := key{row.Machine.Hostname, class(&row)}
		before, repeated := index[k]
		if !repeated {
			before.first = len(kept)
		}
		index[k] = seen{before.first, row.start.file}
		if kept = append(kept, row); repeated && before.file != row.start.file && absorb(&kept[before.first], &kept[len(kept)-1]) {
			kept = kept[:len(kept)-1]
		}
	}
	return kept
}

func owned(r *Row) bool { return r.Machine.Owner() != "" }

// combine follows EKS Anywhere, which applies a CSV over the Hardware that is free, and leaves alone
// the Hardware that is in use. The row that gives way supplies what the other one does not say.
func combine(first, again *Row, found *abridged.Findings) Row {
	winner, other := again, first
	if owned(first) && !owned(again) || owned(first) == owned(again) && !first.Object {
		winner, other = first, again
	}
	differing := difference(&winner.Machine, &other.Machine)
	if differing != "" {
		reason := "a CSV is applied over a Hardware object that is free"
		if owned(winner) {
			reason = "the machine is in use"
		}
		file, line := winner.Place(differing, "")
		found.Add(finding.Warnf("doc-duplicate", "", "this machine is also at %s:%d, where its %s column differs, and that one counts because %s; make them agree",
			file, line, differing, reason).At(other.Place(differing, "")))
	}
	row := *winner
	m, o := &row.Machine, &other.Machine
	for key, value := range o.Labels {
		if _, has := m.Labels[key]; !has {
			row.setLabel(key, value, other)
		}
	}
	if m.OtherDisks == nil && m.Disk == o.Disk {
		m.OtherDisks = o.OtherDisks
		row.takePlace(other, "other_disks", "")
	}
	if m.OtherFields == "" && differing == "" {
		m.OtherFields = o.OtherFields
	}
	m.BMCConsumerURL = cmp.Or(m.BMCConsumerURL, o.BMCConsumerURL)
	if m.Extra == nil {
		m.Extra = o.Extra
	}
	if !m.HasBMC() || m.BMCRef != "" && m.BMCPassword == "" && o.BMCPassword != "" {
		m.BMCRef, m.BMCIPAddress, m.BMCUsername, m.BMCPassword = o.BMCRef, o.BMCIPAddress, o.BMCUsername, o.BMCPassword
		for _, column := range []string{"bmc_ref", "bmc_ip", "bmc_username", "bmc_password"} {
			row.takePlace(other, column, "")
		}
	}
	return row
}

func (r *Row) setLabel(key, value string, from *Row) {
	if r.Machine.Labels == nil {
		r.Machine.Labels = map[string]string{}
	}
	r.Machine.Labels[key] = value
	r.takePlace(from, "labels", key)
}

// KeepOwner gives a line of a CSV the owner that an earlier Hardware object had. A CSV cannot set a machine free.
func (r *Row) KeepOwner(earlier *Row) {
	if r.Object || owned(r) {
		return
	}
	for _, key := range []string{hardware.OwnerLabel, hardware.OwnerNamespaceLabel} {
		if value, ok := earlier.Machine.Labels[key]; ok {
			r.setLabel(key, value, earlier)
		}
	}
}

// difference returns the first column to which two machines give different values, or "".
func difference(a, b *hardware.Machine) string {
	switch {
	case a.MACAddress != b.MACAddress:
		return "mac"
	case a.IPAddress != b.IPAddress:
		return "ip_address"
	case a.Netmask != b.Netmask:
		return "netmask"
	case a.Gateway != b.Gateway:
		return "gateway"
	case !slices.Equal(a.Nameservers, b.Nameservers):
		return "nameservers"
	case a.Disk != b.Disk:
		return "disk"
	case a.VLANID != b.VLANID:
		return "vlan_id"
	case a.BMCIPAddress != b.BMCIPAddress && a.BMCIPAddress != "" && b.BMCIPAddress != "":
		return "bmc_ip"
	}
	for key := range a.Labels {
		if value, ok := b.Labels[key]; ok && value != a.Labels[key] {
			return "labels"
		}
	}
	return ""
}
