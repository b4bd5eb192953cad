// Package scalars reads numbers and booleans from the text of a value, as each format's server does.
package scalars

import (
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// Reader is one server's way to read text.
type Reader struct {
	// Bool reads a boolean.
	Bool func(text string) (value, ok bool)
	// Integer reads the value of a parameter in a unit, which may be "".
	Integer func(name, text string, unit Unit) (int64, bool)
	// Real reads a number with a unit, for a server that has such. It may be nil.
	Real func(name, text string) (float64, bool)
	// Sized says that a letter after a number can only be a size.
	Sized bool
	// Hint says what the server takes for a type or a unit, where that is less than people expect.
	Hint map[string]string
}

// Common is for a format that has no one server.
var Common = Reader{
	Bool: param.ParseBool,
	Integer: func(_, text string, unit Unit) (int64, bool) {
		if i, err := strconv.ParseInt(text, 10, 64); err == nil || unit == "" {
			return i, err == nil
		}
		return units[unit](text)
	},
}

// MySQL takes a yes for off, with a warning.
var MySQL = Reader{
	Bool: func(text string) (value, ok bool) {
		value, ok = param.ParseBool(text)
		return value, ok && !strings.EqualFold(text, "yes")
	},
	Integer: Common.Integer,
	Sized:   true,
	Hint:    map[string]string{"boolean": "MySQL takes ON, OFF, TRUE, FALSE, 1 and 0"},
}

// Redis has units of 1000 beside those of 1024, and none for time.
var Redis = Reader{
	Bool: func(text string) (value, ok bool) {
		return strings.EqualFold(text, "yes"), strings.EqualFold(text, "yes") || strings.EqualFold(text, "no")
	},
	Integer: func(name, text string, unit Unit) (int64, bool) {
		if i, ok := Common.Integer(name, text, ""); ok || unit != Storage || strings.ContainsAny(text, " +-") {
			return i, ok
		}
		return redisStorage(text)
	},
	Sized: true,
	Hint: map[string]string{
		"boolean":        "Redis takes yes or no",
		string(Storage):  "Redis takes b, k, kb, m, mb, g and gb",
		string(Duration): "Redis takes no unit of time",
		string(Quantity): "Redis takes no Kubernetes quantity",
	},
}

var redisStorage = scaled(map[string]int64{"b": 1, "k": 1e3, "m": 1e6, "g": 1e9, "kb": 1 << 10, "mb": 1 << 20, "gb": 1 << 30})

// PHP reads a number with a prefix for its base and a letter for its size.
var PHP = Reader{
	Bool: func(text string) (value, ok bool) {
		if text == "" {
			return false, true
		}
		return param.ParseBool(text)
	},
	Integer: func(_, text string, unit Unit) (int64, bool) {
		shift := 0
		if i := strings.IndexAny(text, "kKmMgG"); i > 0 && i == len(text)-1 && unit != Duration {
			text, shift = strings.TrimRight(text[:i], " \t"), 10*(1+strings.Index("kmg", strings.ToLower(text[i:])))
		}
		i, err := strconv.ParseInt(text, 0, 64)
		return i << shift, err == nil && i<<shift>>shift == i && !strings.Contains(text, "_")
	},
	Hint: map[string]string{
		string(Storage):  "PHP takes K, M and G, without a B",
		string(Duration): "PHP takes no unit of time",
		string(Quantity): "PHP takes no Kubernetes quantity",
	},
}
