package clusters

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/plural"
)

// fileSet holds files, by whichever path they are reached.
type fileSet map[string]bool

// add reports whether the file is new to the set.
func (s fileSet) add(path string) bool {
	key := realPath(path)
	isNew := !s[key]
	s[key] = true
	return isNew
}

// realPath resolves what it can. A file that it cannot resolve fails when it is opened.
func realPath(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	absolute, _ := filepath.Abs(cmp.Or(resolved, path))
	return cmp.Or(absolute, path)
}

// readDirectory reads the files of a directory that are not among those seen. The first of the
// files that it returns stands for the directory itself.
func (l Loader) readDirectory(s Source, seen fileSet) ([]*file, error) {
	names, err := manifest.AllBelow(s.Name)
	if err != nil {
		return nil, err
	}
	directory := &file{name: s.Name}
	files, readElsewhere := []*file{directory}, false
	for _, name := range names {
		f := &file{name: name}
		switch info, err := os.Stat(name); {
		case err == nil && info.IsDir():
			f.leaveOut("it is a link to a directory")
		case !manifest.HasExtension(name) && !isTable(name):
			if !s.CSV && !seen[realPath(name)] {
				directory.unread = append(directory.unread, name)
			}
			continue
		case err != nil || !info.Mode().IsRegular():
			f.leaveOut("it is no regular file, or a link to none")
		case !seen.add(name):
			readElsewhere = true
			continue
		default:
			if f, err = l.readFile(Source{Name: name}); err != nil {
				return nil, err
			}
		}
		f.inDirectory, files = true, append(files, f)
	}
	if len(files) == 1 && !readElsewhere {
		return nil, fmt.Errorf("the directory %s holds no YAML, JSON or CSV file", s.Name)
	}
	around := neighboursOf(files)
	for _, f := range files[1:] {
		if reason := f.foreign(around); reason != "" {
			f.leaveOut(reason)
		} else if s.CSV {
			f.keepOnlyInventory()
		} else {
			f.leaveOutForeignDocuments()
		}
	}
	if !readElsewhere && !slices.ContainsFunc(files, (*file).counts) {
		empty := finding.Errorf("doc-syntax", "", "every file of the directory is left out; check that it is the right one")
		empty.Blocking = true
		directory.found = finding.List{empty.At(s.Name, 0)}
	}
	return files, nil
}

// counts reports whether a file adds anything to a config, if only an error.
func (f *file) counts() bool {
	return len(f.documents) > 0 || f.listsHardware || f.objects.Count > 0 || len(f.found.Errors()) > 0
}

const toHaveItRead = "; if that is wrong, name the file itself among those of the config"

// leaveOut drops all that was read from the file, and says so.
func (f *file) leaveOut(reason string) {
	*f = file{name: f.name, found: finding.List{finding.Warnf("doc-left-out", "", "the file is left out, since %s%s", reason, toHaveItRead).At(f.name, 0)}}
}

// leaveOutDocuments drops the documents for which there is a reason, with one warning for each reason.
func (f *file) leaveOutDocuments(remedy string, reasonFor func(*document) string) {
	var reasons []string
	dropped := map[string][]*document{}
	f.documents = slices.DeleteFunc(f.documents, func(d *document) bool {
		reason := reasonFor(d)
		if reason == "" {
			return false
		}
		if dropped[reason] == nil {
			reasons = append(reasons, reason)
		}
		dropped[reason] = append(dropped[reason], d)
		return true
	})
	if len(reasons) > 0 && !f.counts() {
		f.found = nil // the form of a file that is not used does not matter
	}
	for _, reason := range reasons {
		documents, verb := dropped[reason], "is"
		if len(documents) > 1 {
			verb = "are"
		}
		f.found = append(f.found, finding.Warnf("doc-left-out", "", "%s%s %s left out, since %s%s",
			plural.Of(len(documents), "document"), kindsOf(documents), verb, reason, remedy).At(f.name, documents[0].source.Line))
	}
}

// nameUnread says which files of a directory have been passed over for their names.
func (f *file) nameUnread() {
	const few = 10
	if len(f.unread) == 0 {
		return
	}
	var names []string
	for _, name := range f.unread[:min(few, len(f.unread))] {
		relative, _ := filepath.Rel(f.name, name) // the name starts with the directory's
		names = append(names, relative)
	}
	if more := len(f.unread) - few; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	f.found = append(f.found, finding.Warnf("doc-left-out", "", "only YAML, JSON and CSV files are read, which leaves out %s", strings.Join(names, ", ")).At(f.name, 0))
}

// kindsOf names the first few kinds of documents, in parentheses.
func kindsOf(documents []*document) string {
	const few = 5
	var kinds []string
	for _, d := range documents {
		if kind := d.kind().Kind; kindName.MatchString(kind) && !slices.Contains(kinds, kind) {
			if len(kinds) == few {
				kinds = append(kinds, "…")
				break
			}
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) == 0 {
		return ""
	}
	return " (" + strings.Join(kinds, ", ") + ")"
}

// leaveOutGeneratedCopies leaves out the copy of a config that eksctl anywhere writes beside the
// cluster's kubeconfig, if another file has that Cluster. Some people keep only the copy.
func leaveOutGeneratedCopies(files []*file) {
	isCopy := func(f *file, cluster *document) bool {
		return f.inDirectory && filepath.Base(f.name) == cluster.loaded.GetName()+"-eks-a-cluster.yaml"
	}
	originals := map[string]string{}
	for _, f := range files {
		for _, d := range onShelf(f.documents, clusterShelf) {
			if name := d.loaded.GetName(); !isCopy(f, d) {
				originals[name] = cmp.Or(originals[name], f.name)
			}
		}
	}
	for _, f := range files {
		for _, d := range onShelf(f.documents, clusterShelf) {
			if original := originals[d.loaded.GetName()]; isCopy(f, d) && original != "" {
				f.leaveOut("it is the copy that eksctl anywhere makes of " + original)
			}
		}
	}
}
