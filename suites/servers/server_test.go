package servers_test

import (
	"context"
	"slices"

	"github.com/seatrial/seatrial/clusters/render/configfile"
)

// A server is a real program's reader of config files, with a way to write files for it.
type server struct {
	reader
	dialect
	version    string
	constraint configfile.Constraint
	stock      []string // the config files that come with the program
	parameters []parameter
}

// A reader asks a real program about a file. It is for one goroutine.
type reader interface {
	// read returns what the program makes of a file, or errRefused.
	read(ctx context.Context, text string) (reading, error)
	// readPart is read for an overlay, which may lack what the program needs to start.
	readPart(ctx context.Context, text string) (reading, error)
	// compare returns a *disagreement if filematch sees other values in the file than the program did.
	compare(ctx context.Context, text string, got reading) error
}

// A dialect writes lines as the users of one program do.
type dialect interface {
	// base writes a whole file that sets the parameters, and starts with a stock file unless that is empty.
	base(d dice, stock string, parameters []parameter) string
	// overlay writes a file that sets only the parameters.
	overlay(d dice, parameters []parameter) string
	// spell returns one of the names by which an update can mean the parameter.
	spell(d dice, p parameter) string
	// update returns a value for an update, and the simplest file that says what the update means.
	update(d dice, p parameter, name string) (value, meaning string)
}

// A reading is what a program makes of one file. The maps go by each parameter's main name.
type reading struct {
	// values has the final value of every parameter that the program shows. The items of a list are on lines of their own.
	values map[string]string
	// stated has the parameters that the file sets, with an item for each line that does.
	stated map[string][]string
	// numbers has the parameters that are numbers, in bytes or milliseconds if they have a unit.
	numbers map[string]int64
}

func newReading() reading {
	return reading{values: map[string]string{}, stated: map[string][]string{}, numbers: map[string]int64{}}
}

func (r reading) states(name string) bool { return len(r.stated[name]) > 0 }

// A parameter is one setting that edits may touch.
type parameter struct {
	name    string
	aliases []string
	kind    kind
	// value writes a value as it stands in a file, with its quotes.
	value func(dice) string
	// free is true if the server takes any text.
	free bool
	// required is true if the server cannot start without the parameter.
	required bool
}

// A kind is the sort of value that a parameter takes.
type kind int

const (
	text kind = iota
	boolean
	integer
	storage
	duration
	words // several arguments on one line
	joint // all lines together are one setting
	list  // each line adds an item, and a patch replaces them all
	loads // each line loads something, and a patch takes none away
)

// addsUp is true if every line counts, and not only the last.
func (k kind) addsUp() bool { return k == joint || k == list || k == loads }

// named finds a parameter by its name or an alias. One that edits do not touch counts as text.
func named(parameters []parameter, name string) parameter {
	for _, p := range parameters {
		if p.name == name || slices.Contains(p.aliases, name) {
			return p
		}
	}
	return parameter{name: name}
}

// anyName picks the parameter's name, or sometimes an alias.
func (p parameter) anyName(d dice) string {
	if len(p.aliases) == 0 {
		return p.name
	}
	return d.mostly(p.name, p.aliases...)
}
