package proc_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/seatrial/seatrial/framework/internal/proc"
)

func TestOnlyItsOwnDirectoryIsRemoved(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a dir")
	w, err := proc.Mkdir(dir)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := proc.Mkdir(dir); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second warden: %v", err)
	}
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "file"), nil, 0o600), w.Pipe.Close()); err != nil {
		t.Fatal(err)
	}
	<-w.Done
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the directory is still there: %v", err)
	}
}
