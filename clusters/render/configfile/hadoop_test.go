package configfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters/render/configfile"
)

// BenchmarkHadoop patches half of n properties, adds as many, updates a quarter, validates and classifies.
func BenchmarkHadoop(b *testing.B) {
	for _, n := range []int{1_000, 10_000} {
		// The attribute form lets 15,000 properties fit in a ConfigMap.
		text := func(from, value int) map[string]string {
			var s strings.Builder
			for i := range n {
				fmt.Fprintf(&s, "  <property name=\"dfs.p%d\" value=\"%d\"/>\n", from+i, value)
			}
			return map[string]string{"f": "<configuration>\n" + s.String() + "</configuration>\n"}
		}
		updates, value := map[string]*string{}, "3"
		for i := 0; i < n/4; i += 3 {
			updates[fmt.Sprint("dfs.p", i)] = nil
			updates[fmt.Sprint("configuration.dfs.p", i+1)] = &value
			updates[fmt.Sprint("dfs.new", i)] = &value
		}
		in := configfile.Input{
			Constraint: configfile.Constraint{Format: configfile.XML, Schema: []byte(`{"properties": {"dfs.p1": {"type": "integer"}}}`)},
			Policy:     configfile.PolicyPatch,
			Base:       configfile.Template{Files: text(0, 1)},
			Overlay:    configfile.Template{Files: text(n/2, 2)},
			Updates:    map[string]map[string]*string{"f": updates},
			Previous:   text(0, 1),
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := configfile.Render(in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
