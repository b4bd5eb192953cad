package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/redact"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/report"
)

var notForFileName = regexp.MustCompile(`[^A-Za-z0-9_=-]+`)

// saveArtifacts writes all that is known of the trial into a new directory, which it returns.
func (r *Reporter) saveArtifacts(ctx context.Context) (string, error) {
	name := strings.Trim(notForFileName.ReplaceAllString(r.Options.Name, "-"), "-")
	dir, err := filepath.Abs(filepath.Join(r.Env.Settings.Artifacts, strings.TrimPrefix(name[:min(len(name), 120)]+"-"+r.Namespace, "-")))
	if err != nil {
		return "", err
	}
	logs := filepath.Join(dir, "logs")
	if err := os.MkdirAll(logs, 0o750); err != nil {
		return dir, err
	}

	redactor := r.secrets.redactor(ctx)
	files := map[string]*strings.Builder{}
	file := func(name string) *strings.Builder {
		files[name] = cmp.Or(files[name], &strings.Builder{})
		return files[name]
	}
	text := func(name, content string) { file(name).WriteString(redactor.Text(content)) }
	errs := []error{r.place.SaveLogs(ctx, logs)}
	var inventory []*unstructured.Unstructured
	if r.reachable() {
		inventory, err = r.objects.Inventory(ctx)
		errs = append(errs, err)
	}
	for _, obj := range inventory {
		obj.SetManagedFields(nil)
		redactor.LearnObject(obj.Object, r.secrets.tagged(obj))
	}
	errs = append(errs, redactFiles(logs, redactor))
	document := func(name string, value any) {
		encoded, err := yaml.Marshal(value)
		fmt.Fprintf(file(name), "---\n%s", encoded)
		errs = append(errs, err)
	}

	r.mu.Lock()
	for _, failure := range r.failures {
		if failure, ok := errors.AsType[*report.Failure](failure); ok {
			failure.KeepNames(redactor)
		}
		text("report.txt", failure.Error()+"\n\n")
	}
	r.mu.Unlock()
	for _, s := range r.subjects.all() {
		if last, ok := s.latest(); ok {
			document("config.yaml", redactor.Typed(last.Config))
			for _, w := range report.Redacted(last.Writes) {
				w.Value = redactor.Text(w.Value)
				fmt.Fprintln(file("fillers.txt"), w)
			}
		}
	}
	for _, obj := range inventory {
		if obj.GetKind() == "Event" {
			text("events.txt", eventLine(obj)+"\n")
		} else {
			document("objects.yaml", redactor.Object(obj.Object, r.secrets.tagged(obj)))
		}
	}
	if r.runner != nil {
		file("writes.txt").WriteString(r.writeHistory(redactor))
		text("logs/controllers.log", r.runner.Log())
	}
	for name, content := range r.networkFiles() {
		text(name, content)
	}
	if r.Env.webhooks != nil {
		for line := range strings.Lines(r.Env.webhooks.Log()) {
			if !trialname.OnlyOthers(line, r.Namespace) { // whose secrets this trial does not know
				text("logs/webhooks.log", line)
			}
		}
	}
	for name, content := range files {
		errs = append(errs, os.WriteFile(filepath.Join(dir, name), []byte(content.String()), 0o600))
	}
	return dir, errors.Join(errs...)
}

// redactFiles rewrites the logs that a backend has saved. On kind those of the containers are among them.
func redactFiles(dir string, redactor *redact.Redactor) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(redactor.Text(string(content))), 0o600)
	})
}

func eventLine(event *unstructured.Unstructured) string {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(event.Object, path...)
		return value
	}
	return fmt.Sprintf("%s %s %s %q: %s: %s", cmp.Or(text("lastTimestamp"), text("eventTime")), text("type"),
		text("involvedObject", "kind"), text("involvedObject", "name"), text("reason"), text("message"))
}

// writeHistory lists each write with the fields in which its result differs from that of the one before.
func (r *Reporter) writeHistory(redactor *redact.Redactor) string {
	var b strings.Builder
	last := map[object.Ref]diff.Value{}
	for _, w := range r.record.Writes() {
		fmt.Fprintf(&b, "%d. %s\n", w.Number, redactor.Text(w.String()))
		if w.Object == nil {
			continue
		}
		object := diff.Value{Real: w.Object.Object, Shown: redactor.Object(w.Object.Object, r.secrets.tagged(w.Object))}
		if before, ok := last[w.Ref]; ok {
			for _, m := range diff.Versions(before, object) {
				fmt.Fprintf(&b, "     %s: %s -> %s\n", m.Path, m.Want, m.Got)
			}
		}
		last[w.Ref] = object
	}
	return b.String()
}
