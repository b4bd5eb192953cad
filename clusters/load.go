package clusters

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/testcache"
	"github.com/seatrial/seatrial/internal/textfile"
)

// Load reads YAML and CSV files into a new Config, as [Loader.Load] does. The Config is never nil:
// after an error it holds what could be read.
func Load(paths ...string) (*Config, error) {
	c := new(Config)
	return c, c.Load(paths...)
}

// Load reads YAML and CSV files into c, as [Loader.Load] does.
func (c *Config) Load(paths ...string) error {
	sources := make([]Source, len(paths))
	for i, path := range paths {
		sources[i].Name = path
	}
	return Loader{}.Load(c, sources...)
}

// Source is a file to load.
type Source struct {
	// Name is what findings call the file and, if Reader is nil, its path.
	Name   string
	Reader io.Reader
	// CSV says that the file is a hardware inventory. Otherwise its extension decides, or else its content.
	CSV bool
}

// Loader loads files with options.
type Loader struct {
	// Strict makes errors of unknown fields and of repeated keys and documents, which otherwise warn.
	// In seatrial's own kinds, an unknown field and a repeat that differs are errors either way.
	Strict bool
}

// Load reads sources into a Config. A document replaces the one of its kind and name that the
// Config had, and a row the one with its hostname; the rest is added. Within one call, such a
// repetition is a finding.
//
// If a source cannot be read, Load returns that error and leaves the Config alone. Otherwise it
// loads all that it can, and the error joins each [finding.Finding] that kept it from loading more.
// Warnings, and what is wrong with the values in rows, are in [Config.Findings].
func (l Loader) Load(into *Config, sources ...Source) error {
	var (
		found       finding.List
		documents   []*document
		inventories []*hardware.File
	)
	for _, source := range sources {
		data, file, err := source.read()
		if err != nil {
			return err
		}
		if file != nil {
			inventories, found = append(inventories, file), append(found, file.Findings...)
			continue
		}
		reader := &yamldoc.Reader{File: source.Name, Strict: l.Strict}
		documents = append(documents, readDocuments(reader, data)...)
		found = append(found, reader.Findings()...)
	}
	found = append(found, into.addDocuments(documents, l.Strict)...)
	into.addHardware(inventories)

	earlier := slices.DeleteFunc(slices.Clone(into.origin.findings), func(f finding.Finding) bool {
		return slices.ContainsFunc(sources, func(s Source) bool { return s.Name == f.File })
	})
	found.Sort()
	into.origin.findings = slices.Concat(earlier, found)
	return found.Err()
}

// read returns the text of a YAML file, or else an inventory.
func (s Source) read() (yaml string, inventory *hardware.File, err error) {
	in := s.Reader
	if in == nil {
		if err := testcache.Reads(s.Name); err != nil {
			return "", nil, err
		}
		file, err := os.Open(s.Name)
		if err != nil {
			return "", nil, err
		}
		defer file.Close()
		in = file
	}
	extension := strings.ToLower(filepath.Ext(s.Name))
	if !s.CSV && extension != ".csv" && extension != ".tsv" {
		data, err := textfile.Read(s.Name, in, textfile.MaxCSVBytes)
		if err != nil {
			return "", nil, err
		}
		if manifest.HasExtension(s.Name) || !looksLikeCSV(data) {
			return data, nil, nil
		}
		in = strings.NewReader(data)
	}
	inventory, err = hardware.Read(s.Name, in)
	return "", inventory, err
}

var (
	yamlKey   = regexp.MustCompile(`(?im)^[\s{]*"?(apiVersion|kind)"?\s*:`)
	csvHeader = regexp.MustCompile(`(?i)(host.?name|ip.?address|netmask|gateway|nameservers)"? *[,;\t|]`)
)

func looksLikeCSV(data string) bool {
	const enough = 64 << 10
	start, err := textfile.Decode(data[:min(len(data), enough)], enough)
	return err == nil && !yamlKey.MatchString(start.Text) && csvHeader.MatchString(start.Text)
}

// addHardware appends the rows of files, in place of the machines that had their hostnames.
func (c *Config) addHardware(files []*hardware.File) {
	files = slices.DeleteFunc(files, func(f *hardware.File) bool { return f.Machines == nil })
	if len(files) == 0 {
		return
	}
	c.dropMadeUpHardware()
	count, replaced := 0, map[string]bool{}
	for _, file := range files {
		count += len(file.Machines)
		for i := range file.Machines {
			replaced[file.Machines[i].Hostname] = true
		}
	}
	// Each list is allocated once, as a large inventory would otherwise be held five times over.
	machines := append(make([]hardware.Machine, 0, len(c.Hardware)+count), c.Hardware...)
	machines = slices.DeleteFunc(machines, func(m hardware.Machine) bool { return replaced[m.Hostname] })
	rows := append(make([]row, 0, len(c.origin.rows)+count), c.origin.rows...)
	rows = slices.DeleteFunc(rows, func(r row) bool { return replaced[r.loaded.Hostname] })
	for _, file := range files {
		machines = append(machines, file.Machines...)
		for i := range file.Machines {
			rows = append(rows, row{file: file.Name, line: file.Lines[i]})
			file.Machines[i].DeepCopyInto(&rows[len(rows)-1].loaded)
		}
	}
	c.Hardware, c.origin.rows = machines, rows
}
