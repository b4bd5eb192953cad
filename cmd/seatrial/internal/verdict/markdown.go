package verdict

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/output"
	"github.com/seatrial/seatrial/internal/plural"
)

// GitHub takes a comment of up to 65,536 characters. Each list ends before the document has reached
// its number of bytes, so a long one cannot crowd out the next, and a job has room to add its own lines.
const (
	endOfFindings = 30_000
	endOfReasons  = 45_000
	endOfMachines = 60_000
)

// writeMarkdown writes a pull request comment or a job summary, with the verdict first.
func (v *Verdict) writeMarkdown(w io.Writer) error {
	var d document
	outcome := "passed"
	if v.Refused() {
		outcome = "failed"
	}
	fmt.Fprintf(&d, "### seatrial check %s: %s\n", outcome, v.summary())
	for _, n := range v.notes() {
		d.paragraph("**" + prose(n.text) + "**")
	}
	reasons := v.reasons()
	switch tally := v.tally(); {
	case tally != "":
		d.paragraph(tally)
	case v.withheld:
		d.paragraph("The machines are not listed, because an error keeps their roles from being known.")
	case v.Rolling != nil && len(reasons) == 0:
		d.paragraph("Nothing rolls.")
	}

	found := v.errorsFirst()
	d.list("Findings", tableHead("Severity", "Place", "Rule", "Message"), "finding", len(found), endOfFindings, func(i int) string {
		f := found[i]
		return tableRow(string(f.Severity), code(place(f.File, f.Line)), code(f.Rule), prose(f.Message))
	})
	d.list("Causes", "", "cause", len(reasons), endOfReasons, func(i int) string {
		line := "- " + v.sentence(reasons[i], prose, code)
		if machines := reasons[i].machines(code); machines != "" {
			line += ": " + machines
		}
		return line + "\n"
	})
	v.listMachines(&d)
	_, err := d.WriteTo(w)
	return err
}

// listMachines lists what an upgrade does to each machine, or else the role of each.
func (v *Verdict) listMachines(d *document) {
	withCluster := func(cluster string, cells ...string) []string {
		if v.several {
			return slices.Insert(cells, 1, cluster)
		}
		return cells
	}
	if v.Changes != nil {
		changes, head := v.movedFirst(), tableHead(withCluster("Cluster", "Machine", "Role", "Group", "Change", "Cause")...)
		d.list("Machines", head, "machine", len(changes), endOfMachines, func(i int) string {
			c := changes[i]
			return tableRow(withCluster(code(c.Cluster), code(c.Hostname), c.Role, code(c.Group), string(c.Fate), c.causesIn(code))...)
		})
		return
	}
	head := tableHead(withCluster("Cluster", "Machine", "Role", "Group", "Address")...)
	d.list("Machines", head, "machine", len(v.Machines), endOfMachines, func(i int) string {
		m, cluster := v.Machines[i], ""
		if m.Cluster != nil {
			cluster = *m.Cluster
		}
		return tableRow(withCluster(code(cluster), code(m.Hostname), m.Role, code(m.Group), code(m.IPAddress))...)
	})
}

type document struct{ bytes.Buffer }

func (d *document) paragraph(text string) { d.WriteString("\n" + text + "\n") }

// list writes a section of n lines, as far as they fit before the offset end, and says how many are left out.
func (d *document) list(title, head, noun string, n, end int, line func(int) string) {
	if n == 0 {
		return
	}
	d.WriteString("\n#### " + title + "\n\n" + head)
	for i := range n {
		text := line(i)
		if d.Len()+len(text) > end {
			d.paragraph(fmt.Sprintf("To fit into a comment, this list leaves out %s of %d. The formats `text` and `json` have them all.", plural.Of(n-i, noun), n))
			return
		}
		d.WriteString(text)
	}
}

func tableHead(cells ...string) string {
	return tableRow(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}

func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

var (
	// tame is what needs no escaping in a code span, even inside a table.
	tame = regexp.MustCompile(`^[\w./:=\[\]-]+$`)

	// GitHub finds mentions and references to issues after it has undone all escapes, so a zero-width
	// space must break them. Bare addresses are found before, so a backslash keeps them from becoming links.
	markup = strings.NewReplacer(
		"&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@&#8203;", "#", "#&#8203;", "://", `\://`, "www.", `www\.`,
		`\`, "&#92;", "`", "\\`", "|", `\|`, "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "]", `\]`, "$", `\$`)
)

// prose writes a user's text so that it is shown as it is, on one line.
func prose(text string) string { return markup.Replace(output.Line(text)) }

// code writes a name as code if that is safe, and otherwise as prose.
func code(name string) string {
	if tame.MatchString(name) {
		return "`" + name + "`"
	}
	return prose(name)
}
