package format

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
)

// maxLinks bounds the files that are linked in one directory of artefacts. On kind it has a log for each container.
const maxLinks = 12

// folder is a directory of artefacts. Its files are linked one by one, as not every web server lists a directory.
type folder struct {
	Name, Href string
	// Files is empty if the directory has not come along with the results.
	Files []link
}

type link struct{ Name, Href string }

func href(relative string) string { return (&url.URL{Path: relative}).String() }

// folders looks into directories whose paths start at the page's own, which is dir.
func folders(dir string, relative []string) []folder {
	var all []folder
	for _, name := range relative {
		f := folder{Name: path.Base(name), Href: href(name + "/")}
		tree := os.DirFS(filepath.Join(dir, filepath.FromSlash(name)))
		for _, pattern := range []string{"*.*", "logs/*.log"} {
			files, _ := fs.Glob(tree, pattern) // which fails only on a bad pattern
			for _, file := range files[:min(len(files), maxLinks-len(f.Files))] {
				f.Files = append(f.Files, link{file, href(name + "/" + file)})
			}
		}
		all = append(all, f)
	}
	return all
}
