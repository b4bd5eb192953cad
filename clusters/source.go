package clusters

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/inventory"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/textfile"
)

// Source is a file or a directory to load.
type Source struct {
	// Name is what findings call the file and, if Reader is nil, its path. Of a directory, the YAML,
	// JSON and CSV files are read at any depth and in name order, less hidden ones. What in them is
	// no part of a cluster's config, such as a kustomization.yaml, is left out with a warning.
	Name   string
	Reader io.Reader
	// CSV says that the file is a hardware inventory: a CSV, or else Hardware objects. Nothing else
	// is taken from it. Without CSV, the file's extension decides what it is, or else its content.
	CSV bool
}

func sourcesAt(paths []string) []Source {
	sources := make([]Source, len(paths))
	for i, path := range paths {
		sources[i].Name = path
	}
	return sources
}

// file is what was read from one file.
type file struct {
	name string
	// found is about the file itself and its inventory. Each document has its own findings.
	found     finding.List
	documents []*document

	table   *hardware.File // nil unless the file is a CSV
	text    string         // empty if it is one
	objects inventory.Objects
	// listsHardware says that the file gives an inventory, even if that has no machines.
	listsHardware bool
	emptyList     bool
	// inDirectory says that nobody named the file itself.
	inDirectory bool
	// unread is for a directory. It has the files in it that are neither YAML, JSON nor CSV.
	unread []string
}

func (l Loader) readFile(s Source) (*file, error) {
	in := s.Reader
	if in == nil {
		opened, err := os.Open(s.Name)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		in = opened
	}
	if !isTable(s.Name) {
		data, err := readText(s.Name, in)
		if err != nil {
			return nil, err
		}
		if s.isYAML(data) {
			return l.readDocuments(s.Name, data), nil
		}
		in = strings.NewReader(data)
	}
	table, err := hardware.Read(s.Name, in)
	if err != nil {
		return nil, err
	}
	return &file{name: s.Name, table: table, found: table.Findings, listsHardware: table.Machines != nil}, nil
}

// readText reads as much as a file may have, and one byte more. An export of hardware may have the most.
func readText(name string, in io.Reader) (string, error) {
	data, err := textfile.Read(name, in, textfile.MaxCSVBytes)
	if err != nil || len(data) <= textfile.MaxCSVBytes || !mentionsHardware(data) {
		return data, err
	}
	rest, err := textfile.Read(name, in, manifest.MaxBulkBytes-len(data))
	return data + rest, err
}

func isTable(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".csv" || extension == ".tsv"
}

var (
	yamlKey   = regexp.MustCompile(`(?im)^[\s{]*"?(apiVersion|kind)"?\s*:|\A\s*\{\s*"\w+"\s*:`)
	csvHeader = regexp.MustCompile(`(?i)(host.?name|ip.?address|netmask|gateway|nameservers)"? *[,;\t|]`)
)

func (s Source) isYAML(data string) bool {
	if manifest.HasExtension(s.Name) && !s.CSV {
		return true
	}
	text := beginning(data, 64<<10)
	return yamlKey.MatchString(text) || !s.CSV && !csvHeader.MatchString(text)
}

// mentionsHardware reports whether a file is likely to hold Hardware objects or those of their BMCs.
func mentionsHardware(data string) bool {
	text := beginning(data, 1<<20)
	return strings.Contains(text, "tinkerbell.org/v1alpha1") || strings.Contains(text, "kubernetes.io/basic-auth")
}

// beginning returns the text of a file's first bytes, or "" if they are no text.
func beginning(data string, size int) string {
	start, _ := textfile.Decode(data[:min(len(data), size)], size)
	return start.Text
}
