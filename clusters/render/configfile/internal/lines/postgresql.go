package lines

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// PostgreSQL is the syntax of postgresql.conf.
type PostgreSQL struct{ singleLines }

const (
	pgBlank      = " \t"
	pgIdentifier = `[A-Za-z_\x{80}-\x{10FFFF}][\w\x{80}-\x{10FFFF}]*`
)

var (
	// pgToken matches the longest token: a word, a string, an integer with its unit, or a real.
	pgToken = func() *regexp.Regexp {
		token := regexp.MustCompile(`^(?:` + pgIdentifier + `[\w\x{80}-\x{10FFFF}.:/-]*` + `|'(?:[^'\\]|\\.|'')*'` +
			`|[-+]?(?:\d+|0x[0-9a-fA-F]+)[a-zA-Z]*` + `|[-+]?\d*\.\d*(?:[eE][-+]?\d+)?)`)
		token.Longest()
		return token
	}()
	pgName   = regexp.MustCompile(`^` + pgIdentifier + `(?:\.` + pgIdentifier + `)?$`)
	pgEscape = regexp.MustCompile(`''|\\[0-7]{1,3}|\\.`)

	pgIncludes = setOf("include include_dir include_if_exists")
	// pgRenamed holds the old names that PostgreSQL still answers to.
	pgRenamed = map[string]string{"sort_mem": "work_mem", "vacuum_mem": "maintenance_work_mem"}
)

// Parse implements [param.Format].
func (f PostgreSQL) Parse(text string) (param.Document, error) {
	d, err := parse(f, text)
	if err != nil {
		return nil, err
	}
	d.refusesMark = true
	return d, nil
}

// Fold implements [param.Format].
func (PostgreSQL) Fold(name string) string {
	name = strings.ToLower(name)
	return cmp.Or(pgRenamed[name], name)
}

func (f PostgreSQL) fold(name string) string { return f.Fold(name) }

// Names implements [param.Format].
func (PostgreSQL) Names(path []string) []string { return path }

func (PostgreSQL) spell(name string) string { return name + " = " }

// quote makes a string of a value that is not one token already.
func (PostgreSQL) quote(_, value string) string {
	if isPGValue(value) && pgToken.FindString(value) == value {
		return value
	}
	return "'" + strings.NewReplacer(`\`, `\\`, "'", "''").Replace(value) + "'"
}

// isPGValue reports whether a token can be a value. Two words with a dot between them can only be a name.
func isPGValue(token string) bool {
	return token != "" && (!strings.Contains(token, ".") || !pgName.MatchString(token))
}

func (f PostgreSQL) read(text string) (*line, error) {
	rest := strings.TrimLeft(text, pgBlank)
	if rest == "" || rest[0] == '#' {
		return &line{}, nil
	}
	l := &line{role: parameter, name: pgToken.FindString(rest), repeats: lastWins}
	if !pgName.MatchString(l.name) {
		return &line{}, errors.New("expected a name of letters, digits and _, and then a value; a comment starts with #")
	}
	rest = strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(rest[len(l.name):], pgBlank), "="), pgBlank)
	l.key, l.written = f.Fold(l.name), pgToken.FindString(rest)
	l.head, l.tail = text[:len(text)-len(rest)], rest[len(l.written):]
	switch after := strings.TrimLeft(l.tail, pgBlank); {
	case rest == "" || rest[0] == '#':
		return l, errors.New("there is no value; write '' for an empty one")
	case rest[0] == '\'' && (l.written == "" || strings.HasPrefix(l.tail, "'")):
		return l, errors.New("the quote is not closed")
	case !isPGValue(l.written) || after != "" && after[0] != '#':
		return l, errors.New("a value that is more than one number or word needs single quotes around it")
	}
	l.value = &param.Node{Kind: param.Text, Text: l.written}
	if l.written[0] == '\'' {
		l.value.Text = pgEscape.ReplaceAllStringFunc(l.written[1:len(l.written)-1], pgUnescape)
	}
	if pgIncludes[l.key] {
		l.repeats, l.item, l.readsFile = loads, l.value.Text, true
	}
	return l, nil
}

func pgUnescape(escape string) string {
	if code, err := strconv.ParseUint(escape[1:], 8, 16); err == nil {
		return string([]byte{byte(code & 0xff)})
	}
	if i := strings.IndexByte("bfnrt", escape[1]); i >= 0 {
		return "\b\f\n\r\t"[i : i+1]
	}
	return escape[1:]
}
