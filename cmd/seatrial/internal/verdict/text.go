package verdict

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/output"

	"github.com/seatrial/seatrial/clusters/check"
)

func (v *Verdict) writeText(w io.Writer) error {
	out := bufio.NewWriter(w) // keeps the first error for Flush
	for _, f := range v.Findings {
		fmt.Fprintln(out, output.Line(f.Error()))
	}
	for _, n := range v.notes() {
		fmt.Fprintln(out, output.Line(n.text))
	}
	fmt.Fprintln(out, v.summary())
	writeTable(out, v.machineRows())
	writeTable(out, v.spareRows())
	writeTable(out, v.rollRows())
	reasons, tally := v.reasons(), v.tally()
	if len(reasons) > 0 || tally != "" {
		fmt.Fprintln(out)
	}
	for _, r := range reasons {
		fmt.Fprintln(out, v.sentence(r, output.Line, output.Line))
	}
	if tally != "" {
		fmt.Fprintln(out, tally)
	}
	return out.Flush()
}

// writeTable writes nothing if there is only the row of headings.
func writeTable(out *bufio.Writer, rows [][]string) {
	if len(rows) < 2 {
		return
	}
	fmt.Fprintln(out)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = cmp.Or(output.Line(cell), "-")
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // out keeps the error
}

// machineRows has a row for each machine of the inventory, and for each that leaves and is no longer in it.
func (v *Verdict) machineRows() [][]string {
	changes := make(map[string]Change, len(v.Changes))
	for _, c := range v.Changes {
		if _, known := changes[c.Hostname]; !known || c.Fate != check.Leaves { // a machine may leave one cluster and join another
			changes[c.Hostname] = c
		}
	}
	var rows [][]string
	add := func(cluster, fate, causes string, cells ...string) {
		if v.several {
			cells = slices.Insert(cells, 1, cluster)
		}
		if v.Changes != nil {
			cells = append(cells, fate, causes)
		}
		rows = append(rows, cells)
	}
	add("CLUSTER", "CHANGE", "CAUSE", "MACHINE", "ROLE", "GROUP", "ADDRESS", "LABELS")
	list := func(m Machine) {
		c := changes[m.Hostname]
		delete(changes, m.Hostname)
		cluster := c.Cluster
		if m.Cluster != nil {
			cluster = cmp.Or(*m.Cluster, cluster)
		}
		add(cluster, string(c.Fate), c.causesIn(output.Line), m.Hostname, m.Role, m.Group, m.IPAddress, labels.Set(m.Labels).String())
	}
	for _, m := range v.Machines {
		list(m)
	}
	for _, c := range v.Changes {
		if _, unlisted := changes[c.Hostname]; unlisted {
			list(Machine{Hostname: c.Hostname})
		}
	}
	return rows
}

func (v *Verdict) spareRows() [][]string {
	rows := [][]string{{"SELECTOR", "SPARES"}}
	for _, s := range v.spares {
		rows = append(rows, []string{s.selector, strconv.Itoa(s.count)})
	}
	return rows
}

func (v *Verdict) rollRows() [][]string {
	rows := [][]string{{"UPGRADED", "TO", "HOW"}}
	for _, roll := range v.Rolling {
		how := fmt.Sprintf("rolling, maxSurge %d", roll.MaxSurge)
		if roll.InPlace {
			how = "in place"
		}
		rows = append(rows, []string{v.name(roll.Part), roll.KubernetesVersion, how})
	}
	return rows
}
