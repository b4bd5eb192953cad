package manifest

import (
	"fmt"
	"strings"
)

// The sizes of the largest files that are read.
const (
	maxBytes      = 8 << 20
	maxLargeBytes = 256 << 20
	// MaxBulkBytes is for a [Reader] that has Bulk set.
	MaxBulkBytes = 128 << 20
)

// The limits that apply before parsing. The largest ConfigMap has fewer marks, even if it lists single digits.
const (
	maxDocuments = 50_000
	maxMarks     = 600_000
)

// The limits on a file once its aliases are expanded.
const (
	maxDepth         = 100
	maxNodes         = 500_000
	maxExpandedBytes = 32 << 20
)

func (r Reader) maxBytes() int {
	switch {
	case r.Large:
		return maxLargeBytes
	case r.Bulk != nil:
		return MaxBulkBytes
	}
	return maxBytes
}

// budget returns the expander for a text of that size. A large file gets one more node and one more
// byte for each byte that it has, so only its aliases can exhaust the budget.
func (r Reader) budget(size int) expander {
	if !r.Large {
		size = 0
	}
	return expander{maxNodes: maxNodes + size, maxBytes: maxExpandedBytes + size}
}

// tooMuchToParse judges the nth part of a file by its punctuation. The parser has no limit of its own,
// and takes about 200 bytes for each key and value, of which one mark can start two.
func (r Reader) tooMuchToParse(part string, nth int) error {
	if r.Large {
		return nil
	}
	if nth > maxDocuments {
		return fmt.Errorf("the file has more than %d documents, or items of a List", maxDocuments)
	}
	marks := 0
	for _, mark := range []string{",", ":", "?", "[", "{", "- ", "-\t", "-\n", "#"} {
		marks += strings.Count(part, mark)
	}
	if marks > maxMarks {
		return fmt.Errorf("the document has more than %d commas, colons, dashes and other marks of YAML", maxMarks)
	}
	return nil
}
