package install

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/internal/manifest"
)

// stdinName stands for the path "-" in messages.
const stdinName = "standard input"

func nameOf(path string) string {
	if path == "-" {
		return stdinName
	}
	return path
}

// readPaths returns the objects of all files in the order of the paths. A file is read once.
func readPaths(paths []string, stdin io.Reader) (objects []manifest.Object, err error) {
	if len(paths) == 0 {
		return nil, errors.New("no install manifest is given")
	}
	held := map[string]int{} // by file
	for _, path := range paths {
		files, err := filesAt(path)
		if err != nil {
			return nil, err
		}
		count := 0
		for _, file := range files {
			if _, seen := held[file]; !seen {
				found, err := readFile(file, stdin)
				if err != nil {
					return nil, err
				}
				objects, held[file] = append(objects, found...), len(found)
			}
			count += held[file]
		}
		if count == 0 { // as when the command at the other end of a pipe has failed
			return nil, fmt.Errorf("%s holds no Deployment, and no other Kubernetes object", nameOf(path))
		}
	}
	return objects, nil
}

func filesAt(path string) ([]string, error) {
	if path == "-" {
		return []string{path}, nil
	}
	files, err := manifest.AllBelow(path)
	if err != nil {
		if absolute, absErr := filepath.Abs(path); absErr == nil && absolute != path {
			return nil, fmt.Errorf("install manifest: %w (that is %s)", err, absolute)
		}
		return nil, fmt.Errorf("install manifest: %w", err)
	}
	if dir := dirOf(files, "Chart.yaml"); dir != "" {
		return nil, fmt.Errorf("%s is a Helm chart, which has to be rendered first: install the output of `helm template --include-crds %s`", dir, shellescape.Quote(dir))
	}
	if dir := dirOf(files, "kustomization.yaml", "kustomization.yml", "Kustomization"); dir != "" {
		return nil, errKustomization(dir, dir)
	}
	if len(files) == 1 && files[0] == path {
		return files, nil
	}
	if files = slices.DeleteFunc(files, func(file string) bool { return !manifest.HasExtension(file) }); len(files) == 0 {
		return nil, fmt.Errorf("the folder %s holds no YAML or JSON file", path)
	}
	return files, nil
}

func errKustomization(place, dir string) error {
	return fmt.Errorf("%s holds a kustomization, which has to be built first: install the output of `kustomize build %s`", place, shellescape.Quote(dir))
}

// dirOf returns the directory of the topmost file with one of the names, or "". Of kubebuilder's
// many kustomizations, the one in "default" is the whole operator.
func dirOf(files []string, names ...string) (dir string) {
	rank := func(dir string) int {
		depth := 2 * len(strings.Split(filepath.Join(dir, "file"), string(filepath.Separator)))
		if filepath.Base(dir) == "default" {
			depth--
		}
		return depth
	}
	for _, file := range files {
		if slices.Contains(names, filepath.Base(file)) && (dir == "" || rank(filepath.Dir(file)) < rank(dir)) {
			dir = filepath.Dir(file)
		}
	}
	return dir
}

var helmAction = regexp.MustCompile(`\{\{[^}\n]*(\.(Values|Release|Chart|Capabilities|Files)\b|\b(include|template|define) ")`)

func readFile(path string, stdin io.Reader) (objects []manifest.Object, err error) {
	text, err := contents(path, stdin)
	if err != nil {
		return nil, err
	}
	path = nameOf(path)
	if objects, err = manifest.Parse(path, text); err == nil {
		return objects, nil
	}
	// A sound manifest may hold templates as text, so only a file that does not parse is taken for one.
	if at := helmAction.FindStringIndex(text); at != nil {
		return nil, errTemplate(fmt.Sprintf("%s:%d", path, strings.Count(text[:at[0]], "\n")+1))
	}
	return nil, err
}

func errTemplate(place string) error {
	return fmt.Errorf("%s: this is a Helm template, which has to be rendered first: install the output of `helm template --include-crds CHART`", place)
}

// drained holds the text of what can be read only once: this process's standard input, and pipes such as
// a shell makes for <(kustomize build). An Env that is started again reads its manifest again.
var drained sync.Map

func contents(path string, stdin io.Reader) (string, error) {
	read := func() (string, error) { return manifest.Reader{Large: true}.Contents(path) }
	info, err := os.Stat(path)
	once := err == nil && !info.Mode().IsRegular()
	if path == "-" {
		if stdin == nil {
			return "", errors.New("the install manifest is to come from standard input, but there is none")
		}
		read, once = func() (string, error) { return manifest.Text(stdinName, stdin) }, stdin == io.Reader(os.Stdin)
	}
	if !once {
		return read()
	}
	first, _ := drained.LoadOrStore(path, sync.OnceValues(read))
	return first.(func() (string, error))()
}
