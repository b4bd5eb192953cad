package nightly

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/seatrial/seatrial/internal/jobs"
)

const (
	outputFile = "output.log"
	// markerFile is in each directory that a job has made. No other directory is ever removed.
	markerFile = "seatrial-job.txt"
	markerText = "seatrial nightly has made this directory for one job. The next run removes it, with all that it holds.\n"
)

// Dir returns the directory of a job.
func (n Night) Dir(job jobs.Job) string { return filepath.Join(n.Out, job.Name) }

// Prepare gives each of the jobs a new directory, so that nothing of an earlier run counts for it.
// If they are the whole run, it also removes the directories that earlier runs have made for other jobs.
func (n Night) Prepare(chosen []jobs.Job, whole bool) error {
	var stale []string
	for _, job := range chosen {
		dir := n.Dir(job)
		if entries, err := os.ReadDir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		} else if len(entries) > 0 && !marked(dir) {
			return fmt.Errorf("%s is in the way, and no job has made it; remove it, or choose another --out", dir)
		}
		stale = append(stale, dir)
	}
	if whole {
		stale = subdirectories(n.Out)
	}
	for _, dir := range stale {
		if marked(dir) {
			if err := os.RemoveAll(dir); err != nil {
				return err
			}
		}
	}
	for _, job := range chosen {
		if err := os.MkdirAll(n.Dir(job), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(n.Dir(job), markerFile), []byte(markerText), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func marked(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, markerFile))
	return err == nil
}
