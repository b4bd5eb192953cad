package clusters

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/inventory"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
)

// origin records where the parts of a Config came from. Copies of a Config share its slices, so
// they are replaced and never changed.
type origin struct {
	documents []*document
	rows      []inventory.Row
	findings  finding.List
	// In a fleet, homes has the Cluster of each hostname whose file lies with one, and home is this Config's.
	homes map[string]int
	home  int

	// The objects of the inventory are in no field of the Config, as they hold secrets. Marshal writes them.
	exports  []*export
	withheld []*document      // the Secrets of BMCs that only a Machine shows to be such
	logins   sets.Set[string] // the names of those Secrets, loaded or not

	madeUp         *string // the name given to New, until a Cluster is loaded
	madeUpHardware bool
}

func (o origin) document(s *shelf, slot string) *document {
	for _, d := range onShelf(o.documents, s) {
		if key, _ := s.slot(d.loaded); key == slot {
			return d
		}
	}
	return nil
}

// Findings returns what loading found in the form of the files, and what is wrong with the rows of
// the hardware as they are now. Package check includes these with those of its own rules.
func (c *Config) Findings() finding.List {
	l, objects := &locator{config: c}, map[string]bool{}
	rows := hardware.Validate(c.Hardware, func(i int, column string) (string, int) {
		file, line := l.cell(i, column, "")
		objects[file] = objects[file] || line > 0 && l.rows[i].Object && !isTable(file)
		return file, line
	})
	for i, f := range rows {
		if objects[f.File] {
			rows[i] = inventory.InObjectTerms(f)
		}
	}
	return slices.Concat(c.origin.findings, rows)
}

// Position returns the file and line that gave the field at path its value, or for a field that
// the file leaves out, those of the nearest field around it. It returns "" and 0 if the value came
// from no file, or has been changed since.
//
// A path joins JSON names with dots. Map keys and list entries go in brackets, an entry by its name
// or else its index: machineConfigs[prod-cp].spec.users[0].name, hardware[cp-1].ip_address.
func (c *Config) Position(path string) (file string, line int) {
	return (&locator{config: c}).position(path)
}

// Locate returns findings with the [Config.Position] of each path filled in, where a finding has no
// file yet. It is much cheaper than a call of Position for each.
func (c *Config) Locate(findings finding.List) finding.List {
	l, located := locator{config: c}, slices.Clone(findings)
	for i, f := range located {
		if f.File == "" {
			located[i] = f.At(l.position(f.Path))
		}
	}
	return located
}

// locator answers for a Config that does not change meanwhile, and does each piece of work once.
type locator struct {
	config  *Config
	shelves map[*shelf][]tracked
	rows    []*inventory.Row // the origin of each machine
	hosts   map[string]int   // the first machine with each hostname
}

func (l *locator) position(path string) (string, int) {
	keys := yamldoc.Split(path)
	if len(keys) > 0 && keys[0] == "hardware" {
		return l.hardware(keys[1:])
	}
	at := slices.IndexFunc(shelves, func(s *shelf) bool { return len(keys) > 0 && s.field == keys[0] })
	if at < 0 {
		return "", 0
	}
	s, keys := shelves[at], keys[1:]
	if l.shelves == nil {
		l.shelves = map[*shelf][]tracked{}
	}
	if l.shelves[s] == nil {
		l.shelves[s], _ = l.config.track(s) // what cannot be encoded has no position
	}
	objects, i := l.shelves[s], 0
	if !s.single && len(keys) > 0 {
		trees := make([]*yaml.Node, len(objects))
		for i := range objects {
			trees[i] = objects[i].Current
		}
		i, keys = yamldoc.Find(trees, keys[0]), keys[1:]
	}
	if i >= 0 && i < len(objects) {
		if line := objects[i].Line(keys); line > 0 {
			return objects[i].file, line
		}
	}
	return "", 0
}

func (l *locator) hardware(keys []string) (string, int) {
	l.pairRows()
	if len(keys) == 0 {
		if len(l.rows) == 0 || slices.Contains(l.rows, nil) {
			return "", 0
		}
		file, _ := l.rows[0].Place("", "")
		return file, 0
	}
	i, named := l.hosts[keys[0]]
	if !named {
		var err error
		if i, err = strconv.Atoi(keys[0]); err != nil || i < 0 || i >= len(l.rows) {
			return "", 0
		}
	}
	keys = append(keys, "", "")
	return l.cell(i, keys[1], keys[2])
}

// cell returns the origin of a column of a machine or of an entry of it, or with column "" that of the whole row.
func (l *locator) cell(i int, column, entry string) (string, int) {
	l.pairRows()
	r := l.rows[i]
	if r == nil {
		return "", 0
	}
	was, is := reflect.ValueOf(&r.Machine).Elem(), reflect.ValueOf(&l.config.Hardware[i]).Elem()
	if field, ok := machineFields[column]; ok {
		was, is = was.Field(field), is.Field(field)
	}
	if !reflect.DeepEqual(was.Interface(), is.Interface()) {
		return "", 0
	}
	return r.Place(column, entry)
}

var machineFields = func() map[string]int {
	fields := map[string]int{}
	for field := range reflect.TypeFor[hardware.Machine]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fields[name] = field.Index[0]
	}
	return fields
}()

// pairRows finds the row of each machine by its hostname; those that share one pair up in order.
func (l *locator) pairRows() {
	if l.hosts != nil {
		return
	}
	machines, rows := l.config.Hardware, l.config.origin.rows
	waiting := make(map[string][]*inventory.Row, len(rows))
	for i := range rows {
		waiting[rows[i].Machine.Hostname] = append(waiting[rows[i].Machine.Hostname], &rows[i])
	}
	l.rows, l.hosts = make([]*inventory.Row, len(machines)), make(map[string]int, len(machines))
	for i := range machines {
		hostname := machines[i].Hostname
		if _, seen := l.hosts[hostname]; !seen {
			l.hosts[hostname] = i
		}
		if queue := waiting[hostname]; len(queue) > 0 {
			l.rows[i], waiting[hostname] = queue[0], queue[1:]
		}
	}
}
