package clusters

import (
	"regexp"
	"slices"
	"strings"
)

var helmSource = regexp.MustCompile(`^# Source: ([\w./@+-]{1,300})\s*$`)

// nameTemplates adds to the findings about the documents of Helm's output which template each came
// from. That is the file to mend, and the output itself may only have been in a pipe.
func (f *file) nameTemplates() {
	if !strings.Contains(f.text, "# Source: ") || len(findingsOf(f.documents)) == 0 {
		return
	}
	var starts []int
	var templates []string
	number := 0
	for line := range strings.Lines(f.text) {
		number++
		if match := helmSource.FindStringSubmatch(line); match != nil {
			starts, templates = append(starts, number), append(templates, match[1])
		}
	}
	for _, d := range f.documents {
		for i := range d.found {
			if above, _ := slices.BinarySearch(starts, d.found[i].Line); above > 0 {
				d.found[i].Message = "in " + templates[above-1] + ", " + d.found[i].Message
			}
		}
	}
}
