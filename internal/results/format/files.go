package format

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/seatrial/seatrial/internal/freshdir"
	"github.com/seatrial/seatrial/internal/results"
)

// PageFile is the name of the HTML page.
const PageFile = "report.html"

type writeFunc func(io.Writer, *results.Report) error

type reportFile struct {
	name  string
	write writeFunc
}

func filesIn(dir string) []reportFile {
	return []reportFile{
		{"junit.xml", writeJUnit},
		{results.ReportFile, writeJSON},
		{"summary.md", writeMarkdown},
		{PageFile, func(w io.Writer, report *results.Report) error { return writeHTML(w, dir, report) }},
	}
}

// WriteAll writes the four files into dir, which it makes if need be. They get their names only when all
// are whole, so a full disk or a cancelled context leaves everything as it was.
func WriteAll(ctx context.Context, dir string, report *results.Report) error {
	undo, err := freshdir.Make(dir)
	defer undo() // which leaves a directory that has the files
	if err != nil {
		return err
	}
	id, files, report := rand.Text(), filesIn(dir), report.RelativeTo(dir)
	draft := func(name string) string { return filepath.Join(dir, "."+name+"."+id) }
	for _, file := range files {
		defer os.Remove(draft(file.name))
		if err := writeFile(ctx, draft(file.name), file.write, report); err != nil {
			return fmt.Errorf("write %s: %w", filepath.Join(dir, file.name), err)
		}
	}
	for _, file := range files {
		if err := os.Rename(draft(file.name), filepath.Join(dir, file.name)); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(ctx context.Context, path string, write writeFunc, report *results.Report) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(cancellable{ctx, file}, 64<<10)
	if err = write(buffered, report); err == nil {
		err = buffered.Flush()
	}
	return errors.Join(err, file.Close())
}

type cancellable struct {
	ctx context.Context
	io.Writer
}

func (c cancellable) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Writer.Write(p)
}
