package results

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on a record. The plan of a matrix of 100,000 cases, which is one line, is within them.
const (
	maxLine    = 128 << 20 // bytes
	maxItems   = 3_000_000 // in the arrays and objects of one line
	maxObjects = 200_000   // in one line
	maxName    = 64 << 10  // bytes of any text in a plan
	maxPlace   = 256       // bytes
	maxSeconds = 1e9
	// A file is read no further after this many lines that are no events.
	maxStrayLines = 30
	maxStrayText  = 500 // bytes that are kept of such a line
)

// record is the content of one file.
type record struct {
	Plan
	outcomes map[string]event
	problems []string
	// dir is where the file is.
	dir string
	// artifacts are by case, and under "" for the job.
	artifacts map[string][]string
	// first holds the cases that began before any had ended.
	first map[string]bool

	// The rest is for the record of a Process.
	vague   string
	notes   []string
	crash   []string // the first lines that the Go runtime wrote as the process died
	ended   bool
	records int
}

func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// readRecords reads the files below the directories, each once, and returns them in the order in which they began.
func readRecords(dirs []string) ([]record, error) {
	var paths []string
	for _, dir := range dirs {
		// The trailing separator makes the walk follow dir if it is a link.
		err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && strings.HasSuffix(path, logSuffix) {
				paths = append(paths, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(paths)
	var records []record
	for _, path := range slices.Compact(paths) {
		r, err := readRecord(path)
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	slices.SortStableFunc(records, func(a, b record) int { return a.Began.Compare(b.Began) })
	return records, nil
}

func readRecord(path string) (record, error) {
	file, err := os.Open(path)
	if err != nil {
		return record{}, err
	}
	defer file.Close()
	return parseRecord(path, file)
}

// parseRecord keeps all that it can read. Damage becomes a problem of the job, so that it cannot hide a failure.
func parseRecord(path string, content io.Reader) (record, error) {
	p := &parser{record: record{dir: filepath.Dir(path), outcomes: map[string]event{}, artifacts: map[string][]string{}, first: map[string]bool{}}, path: path}
	lines := bufio.NewScanner(decoded(content))
	lines.Buffer(nil, maxLine)
	lines.Split(scanLinesOnce())
	for lines.Scan() {
		if !p.parse(lines.Bytes()) {
			break
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		p.line++
		p.refuse(fmt.Sprintf("the line is longer than %d MiB", maxLine>>20))
	case err != nil:
		return record{}, err
	case p.planned == nil && len(p.problems) == 0:
		p.problems = append(p.problems, path+": the file is empty")
	}
	return p.record, nil
}

// scanLinesOnce is bufio.ScanLines, except that it does not search a long line anew after each short read.
func scanLinesOnce() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}

// parser builds a record from its lines.
type parser struct {
	record
	path        string
	line, stray int
	planned     map[string]bool // nil until the plan has been read
	warm        bool            // a case has ended
}

// parse takes the next line, and reports whether to go on.
func (p *parser) parse(line []byte) bool {
	p.line++
	if len(bytes.TrimSpace(line)) == 0 {
		return true
	}
	var e event
	switch {
	case crowded(line):
		p.refuse(fmt.Sprintf("the line has more than %d objects or %d items", maxObjects, maxItems))
	case p.Watcher != "" && line[0] != '{':
		p.stray++
		p.crash = append(p.crash, string(bytes.ToValidUTF8(line[:min(len(line), maxStrayText)], nil)))
	case json.Unmarshal(line, &e) != nil || !p.take(e):
		p.refuse("the record is cut short or damaged")
	}
	return p.planned != nil && p.stray < maxStrayLines
}

// take reports false for an event that no process writes at this point.
func (p *parser) take(e event) bool {
	e.Message = clip(e.Message)
	switch {
	case p.planned == nil && e.Plan != nil && e.Plan.sound():
		p.Plan, p.planned = *e.Plan, map[string]bool{}
		for _, c := range p.Cases {
			p.planned[c.Name] = true
		}
	case p.Watcher != "" && e.Case == "" && e.Status == Fail && e.Vague:
		p.vague = e.Message
	case e.Status == saved && (p.planned[e.Case] || p.Watcher != "" && e.Case == ""):
		for _, path := range e.Paths {
			p.artifacts[e.Case] = append(p.artifacts[e.Case], filepath.Join(p.dir, filepath.FromSlash(path)))
		}
	case e.Case == "" && e.Status == Fail:
		p.problems = append(p.problems, e.Message)
	case p.Watcher != "" && e.Status == noted:
		p.notes = append(p.notes, e.Message)
	case p.Watcher != "" && e.Status == ended:
		p.ended, p.records = true, e.Records
	case p.planned[e.Case] && weight(e.Status) > 0 && e.Seconds >= 0 && e.Seconds < maxSeconds:
		if e.Status == started {
			p.first[e.Case] = !p.warm
		}
		p.warm = p.warm || e.Status == Pass || e.Status == Fail
		if earlier := p.outcomes[e.Case]; earlier.Status == Fail {
			earlier.Flaky = earlier.Flaky || e.Status == Pass
			e = earlier
		}
		p.outcomes[e.Case] = e
	default:
		return false
	}
	return true
}

// refuse names the first bad line of a file.
func (p *parser) refuse(why string) {
	if p.stray++; p.stray == len(p.crash)+1 {
		p.problems = append(p.problems, fmt.Sprintf("%s:%d: %s", p.path, p.line, why))
	}
}

// crowded reports whether a JSON text has too many values to decode. Each costs far more memory than its bytes.
func crowded(line []byte) bool {
	items, objects, quoted := 0, 0, false
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] == '\\':
			i++
		case line[i] == '"':
			quoted = !quoted
		case line[i] == ',' && !quoted:
			items++
		case line[i] == '{' && !quoted:
			objects++
		}
	}
	return items > maxItems || objects > maxObjects
}

func (p Place) sound() bool { return len(p.Backend)+len(p.K8sVersion)+len(p.Shard) <= maxPlace }

func (p *Plan) sound() bool {
	short := func(texts ...string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return len(text) > maxName })
	}
	return p.Place.sound() && len(p.Jobs) <= maxShards && !slices.ContainsFunc(p.Jobs, func(job Place) bool { return !job.sound() }) &&
		short(p.Package, p.Test, p.Matrix, p.Output) && short(p.Axes...) &&
		!slices.ContainsFunc(p.Cases, func(c Planned) bool {
			return len(c.Values) != len(p.Axes) || !short(c.Name, c.Extra) || !short(c.Values...) || len(c.Rerun) > maxMessage
		})
}

// weight orders what different files say of one case: the heaviest counts. It is 0 for no word at all.
func weight(s Status) int {
	return 1 + slices.Index([]Status{unselected, paused, Skip, Pass, started, Fail}, s)
}
