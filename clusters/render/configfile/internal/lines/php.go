package lines

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// PHP is the syntax of php.ini. Its sections are mere titles, except those for one path or host.
type PHP struct{}

// Parse implements [param.Format].
func (f PHP) Parse(text string) (param.Document, error) {
	plain, err := parse(f, text)
	if err != nil {
		return nil, err
	}
	d := &phpDocument{document: plain, arrays: map[id][]*line{}}
	d.names, d.sectioned = d, true
	for l := range d.all {
		if array, _, ok := strings.Cut(l.key, "["); ok && l.role == parameter {
			d.arrays[id{l.section, array}] = append(d.arrays[id{l.section, array}], l)
		}
	}
	return d, nil
}

// Fold implements [param.Format].
func (f PHP) Fold(name string) string {
	if isPHPScope(name) && strings.Contains(name, "=") {
		return phpScope(name[:len("PATH=")]) + name[len("PATH="):]
	}
	return f.fold(name)
}

func (PHP) fold(name string) string {
	if lower := strings.ToLower(name); lower == "extension" || lower == "zend_extension" {
		return lower
	}
	return name
}

// Names implements [param.Format]. The name of an array stands for its items, and a bare name for
// the setting of any path or host too.
func (PHP) Names(path []string) []string {
	section, key, _ := strings.Cut(path[0], param.Join)
	array, _, _ := strings.Cut(key, "[")
	return []string{key, array, section + "." + key}
}

func (PHP) spell(name string) string { return name + " = " }

func (PHP) dangles(string) bool { return false }

// length lets a quoted value run over several lines.
func (PHP) length(text string) int {
	first := singleLines{}.length(text)
	equals := strings.IndexAny(text[:first], "=;")
	if equals < 0 || text[equals] == ';' || strings.HasPrefix(text[skip(text, 0):], "[") {
		return first
	}
	value, _ := scanPHP(text, equals+1) // reading the line meets the error again
	return value.end + singleLines{}.length(text[value.end:])
}

// quote makes a string of a value that PHP would refuse, cut short or calculate with though it is text.
func (PHP) quote(name, value string) string {
	// None is one of the three values of this setting, and to PHP a word for nothing.
	isSameSite := name == "session.cookie_samesite" && strings.EqualFold(value, "none")
	if v, err := scanPHP(value, 0); err == nil && v.end == len(value) && !v.textInSum && !isSameSite {
		return value
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`).Replace(value) + `"`
}

func (f PHP) read(text string) (*line, error) {
	content := strings.Trim(text, blank)
	switch {
	case content == "" || content[0] == ';':
		return &line{}, nil
	case content[0] == '[':
		name, err := readHeader(content)
		if name = unquote(name); err != nil || !isPHPScope(name) {
			return &line{}, err
		}
		return &line{role: header, key: phpScope(name)}, nil
	}
	equals := strings.IndexAny(text+";", "=;")
	l := &line{role: parameter, name: strings.Trim(text[:equals], blank), repeats: lastWins}
	if err := checkPHPName(l.name); err != nil {
		return &line{}, err
	}
	if !strings.HasPrefix(text[equals:], "=") {
		return &line{}, nil // PHP passes over a name without a value
	}
	l.name = l.name[strings.LastIndexByte(l.name, '\t')+1:] // and so over what stands before a tab
	value, err := scanPHP(text, equals+1)
	if err != nil {
		return l, err
	}
	l.divide(text, equals, value.end)
	l.key, l.value = f.fold(l.name), value.node(l.written)
	switch {
	case l.key == "extension" || l.key == "zend_extension":
		l.repeats, l.item = loads, strings.TrimSuffix(path.Base(l.value.Text), ".so")
	case strings.HasSuffix(l.key, "[]"):
		l.repeats, l.item = addsUp, l.value.Text
	}
	return l, nil
}

func checkPHPName(name string) error {
	label, offset, isArray := strings.Cut(name, "[")
	_, reserved := phpWords[strings.ToLower(label)]
	i := strings.IndexAny(label, phpOperators+`${}"`)
	switch {
	case name == "":
		return errors.New("there is no name before the =")
	case name[0] == '#' && (i >= 0 || isArray):
		return errors.New("a comment starts with ; in php.ini, and PHP stops at this line")
	case i >= 0:
		return fmt.Errorf("a name cannot hold %c", label[i])
	case isArray && (offset == "" || strings.IndexByte(offset, ']') != len(offset)-1):
		return errors.New("the name must end with the ] that closes its [")
	case reserved:
		return fmt.Errorf("%s is a reserved word, and cannot be a name", label)
	}
	return nil
}

// isPHPScope reports whether a section is for one path or host. PHP looks no further than these letters.
func isPHPScope(section string) bool {
	start := strings.ToUpper(section[:min(len(section), len("PATH"))])
	return (start == "PATH" || start == "HOST") && len(section) > len("PATH")
}

// phpScope returns the form in which such a section is compared.
func phpScope(section string) string {
	kind, where := strings.ToUpper(section[:len("PATH")]), strings.TrimLeft(section[len("PATH"):], "="+blank)
	if kind == "HOST" {
		where = strings.ToLower(where)
	}
	return kind + "=" + strings.TrimRight(where, `/\`)
}

// phpDocument is a php.ini, in which the settings for a path or a host go by section.key.
type phpDocument struct {
	*document
	arrays map[id][]*line
}

func (d *phpDocument) Root() *param.Node {
	return d.view(func(l *line) string { return l.section + param.Join + l.key })
}

// Subject has the settings of a path or a host under their bare names, unless the schema has their own.
func (d *phpDocument) Subject(described func(string) bool) *param.Node {
	return d.view(func(l *line) string {
		array, _, _ := strings.Cut(l.key, "[")
		for _, name := range []string{l.section + "." + l.key, l.key, array} {
			if described(name) {
				return name
			}
		}
		return l.key
	})
}

func (d *phpDocument) view(key func(*line) string) *param.Node {
	view := &param.Node{}
	for group := range d.groups {
		l := group[0]
		for _, value := range valueOf(group).Each() {
			view.Declare(key(l), strings.TrimPrefix(l.section+".", ".")+l.name, value)
		}
	}
	return view
}

// locate takes the longest section that the file has.
func (d *phpDocument) locate(name string) (section, key string) {
	if !isPHPScope(name) || !strings.Contains(name, "=") {
		return "", name
	}
	for i, c := range slices.Backward([]byte(name)) {
		if c == '.' && isPHPScope(name[:i]) && d.sections[phpScope(name[:i])] != nil {
			return phpScope(name[:i]), name[i+1:]
		}
	}
	return "", name
}

func (d *phpDocument) Reach(name string) error {
	section, key := d.locate(name)
	title, rest, _ := strings.Cut(key, ".")
	switch {
	case len(d.under(name)) > 0:
	case section == "" && isPHPScope(key) && strings.Contains(key, "="):
		return param.Errorf(0, name, "the file has no such section; an overlay can bring it")
	case rest != "" && strings.EqualFold(title, "PHP"), strings.Contains(rest, ".") && len(d.under(rest)) > 0:
		return param.Errorf(0, name, "a section of php.ini is no part of a name; write %.200s", rest)
	}
	return d.document.Reach(name)
}

// under takes the name of an array for its items.
func (d *phpDocument) under(name string) []*line {
	section, key := d.locate(name)
	items := slices.DeleteFunc(slices.Clone(d.arrays[id{section, key}]), func(l *line) bool { return l.removed })
	return append(items, d.document.under(name)...)
}

func (d *phpDocument) Find(name string) *param.Node {
	if lines := d.document.under(name); len(lines) > 0 {
		return found(lines)
	}
	var values []*param.Node
	for _, l := range d.under(name) {
		values = append(values, l.value)
	}
	return repeated(values)
}
