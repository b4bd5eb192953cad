package verdict

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/plural"
)

// Formats are the ways to write a verdict, by name.
var Formats = map[string]func(*Verdict, io.Writer) error{
	"text":   (*Verdict).writeText,
	"json":   (*Verdict).writeJSON,
	"github": (*Verdict).writeGitHub,
}

func (v *Verdict) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

func (v *Verdict) writeText(w io.Writer) error {
	var out bytes.Buffer
	for _, f := range v.Findings {
		fmt.Fprintln(&out, printable(f.Error()))
	}
	fmt.Fprintln(&out, v.summary())
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	if len(v.Machines) > 0 {
		fmt.Fprintln(table, "\nMACHINE\tROLE\tGROUP\tADDRESS\tLABELS")
	}
	for _, m := range v.Machines {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n",
			m.Hostname, m.Role, printable(cmp.Or(m.Group, "-")), m.IPAddress, cmp.Or(labels.Set(m.Labels).String(), "-"))
	}
	if len(v.plan.Spares) > 0 {
		fmt.Fprintln(table, "\nSELECTOR\tSPARES")
	}
	for _, s := range v.plan.Spares {
		fmt.Fprintf(table, "%s\t%d\n", printable(s.Selector), len(s.Hostnames))
	}
	if len(v.plan.Rolling) > 0 {
		fmt.Fprintln(table, "\nUPGRADED\tTO\tHOW")
	}
	for _, d := range v.plan.Rolling {
		how := fmt.Sprintf("rolling, maxSurge %d", d.MaxSurge)
		if d.InPlace {
			how = "in place"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", printable(d.String()), printable(d.KubernetesVersion), how)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := out.WriteTo(w)
	return err
}

func (v *Verdict) summary() string {
	return plural.Of(len(v.Findings.Errors()), "error") + ", " + plural.Of(len(v.Findings.Warnings()), "warning")
}

// printable escapes what would start a new line or steer a terminal.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strconv.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// writeGitHub writes the workflow commands that annotate a line of a pull request.
func (v *Verdict) writeGitHub(w io.Writer) error {
	var out bytes.Buffer
	for _, f := range v.Findings {
		place := ""
		if f.File != "" && f.File != "-" {
			place = "file=" + commandProperty.Replace(strings.TrimPrefix(f.File, "./")) + ","
			if f.Line > 0 {
				place += fmt.Sprintf("line=%d,", f.Line)
			}
		}
		fmt.Fprintf(&out, "::%s %stitle=%s::%s\n", f.Severity, place, commandProperty.Replace(f.Rule), printable(commandData.Replace(f.Message)))
	}
	_, err := out.WriteTo(w)
	return err
}
