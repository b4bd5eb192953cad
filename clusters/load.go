package clusters

import (
	"os"
	"slices"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/internal/testcache"
)

// Load reads files and directories into a new Config, as [Loader.Load] does. The Config is never nil:
// after an error it holds what could be read.
func Load(paths ...string) (*Config, error) {
	c := new(Config)
	return c, c.Load(paths...)
}

// Load reads files and directories into c, as [Loader.Load] does.
func (c *Config) Load(paths ...string) error {
	return Loader{}.Load(c, sourcesAt(paths)...)
}

// Loader loads files with options.
type Loader struct {
	// Strict makes errors of unknown fields and of repeated keys and documents, which otherwise warn.
	// In seatrial's own kinds, an unknown field and a repeat that differs are errors either way.
	Strict bool
}

// Load reads sources into a Config. A document replaces the one of its kind and name that the
// Config had, and a row the one with its hostname; the rest is added. Within one call, such a
// repetition is a finding, unless several files describe the same machine. A second Cluster is an
// error: see [Loader.LoadFleet].
//
// If a source cannot be read, Load returns that error and leaves the Config alone. Otherwise it
// loads all that it can, and the error joins each [finding.Finding] that kept it from loading more.
// Warnings, and what is wrong with the values in rows, are in [Config.Findings].
func (l Loader) Load(into *Config, sources ...Source) error {
	files, err := l.read(sources, into)
	if err != nil {
		return err
	}
	return l.load(into, files)
}

func (l Loader) load(into *Config, files []*file) error {
	pool := takeInventory(files, into.origin.logins)
	found, names := slices.Clone(pool.found), map[string]bool{}
	documents := documentsOf(files)
	for _, f := range files {
		found, names[f.name] = append(found, f.found...), true
	}
	found = append(found, findingsOf(documents)...)
	found = append(found, into.addDocuments(documents, l.Strict)...)
	into.addInventory(pool)
	into.keepExports(files, pool)

	earlier := slices.DeleteFunc(slices.Clone(into.origin.findings), func(f finding.Finding) bool { return names[f.File] })
	found.Sort()
	into.origin.findings = slices.Concat(earlier, found)
	return found.Err()
}

// read reads the sources in order. A file that is named is not read again as a part of a directory.
// Custom resources are checked against the CRDs of all the files, and of the config that they are for.
func (l Loader) read(sources []Source, into *Config) ([]*file, error) {
	isDirectory, seen := make([]bool, len(sources)), fileSet{}
	for i, s := range sources {
		if s.Reader != nil {
			continue
		}
		if err := testcache.Reads(s.Name); err != nil {
			return nil, err
		}
		if info, err := os.Stat(s.Name); err == nil && info.IsDir() {
			isDirectory[i] = true
		} else {
			seen.add(s.Name)
		}
	}
	var files []*file
	for i, s := range sources {
		if isDirectory[i] {
			found, err := l.readDirectory(s, seen)
			if err != nil {
				return nil, err
			}
			files = append(files, found...)
			continue
		}
		f, err := l.readFile(s)
		if err != nil {
			return nil, err
		}
		if s.CSV {
			f.demandInventory()
		} else {
			f.leaveOutSettings()
		}
		files = append(files, f)
	}
	leaveOutGeneratedCopies(files)
	leaveOutWhatKubernetesMakes(files)
	documents := documentsOf(files)
	kinds, ofCluster := catalogueOf(into, documents), len(onShelf(documents, clusterShelf)) > 0
	for _, f := range files {
		if ofCluster {
			f.leaveOutUndefined(kinds)
		} else {
			f.nameUnread()
		}
		f.conform(kinds, l.Strict)
		f.nameTemplates()
	}
	return files, nil
}

func documentsOf(files []*file) (documents []*document) {
	for _, f := range files {
		documents = append(documents, f.documents...)
	}
	return documents
}
