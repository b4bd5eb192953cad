// Package freshdir makes a directory in a way that can be taken back, so that a command that fails leaves nothing half made.
package freshdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Make makes dir and its parents. Undo removes those that it made, if they are empty.
// It is to be called after an error of Make too.
func Make(dir string) (undo func(), err error) {
	var missing []string
	for path := filepath.Clean(dir); path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, path)
	}
	return func() {
		for _, path := range missing {
			_ = os.Remove(path) // it may never have been made
		}
	}, os.MkdirAll(dir, 0o755)
}
