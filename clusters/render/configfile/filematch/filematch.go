// Package filematch has Gomega matchers that parse the text of a config file and match one parameter:
//
//	Expect(text).To(filematch.INI("mysqld.max_connections", "500"))
//	Expect(text).To(filematch.YAML("net.port", BeNumerically(">", 1024)))
//
// The actual value is a string or a []byte. A file that does not parse is an error, so it fails a
// negated assertion too. A message shows no password or token, whether found or wanted.
//
// The wanted value is one of:
//
//   - A string, which is compared with the value's text, without its quotes and escapes.
//   - A number or a bool. In a format with types the value must have that type; in the others its text
//     must read as one, where on, yes, 1 and a key on its own are true.
//   - A slice, for a list or a repeated key, or a map with string keys: their items are wanted values.
//   - nil, for a null.
//   - A matcher. It sees a string in the formats without types (true for a key on its own), else a string,
//     int64, float64, bool or nil; a list or a repeated key is a []any, and a map a map[string]any.
package filematch

import (
	"github.com/onsi/gomega/types"
)

// INI matches the parameter section.key, or a key that stands before any section. In a file of MySQL's,
// it matches the value that the option ends up with, and mysqld stands for all of the server's groups.
func INI(name string, want any) types.GomegaMatcher { return newMatcher("ini", name, want) }

// Properties matches a key of a Java properties file.
func Properties(name string, want any) types.GomegaMatcher {
	return newMatcher("properties", name, want)
}

// PostgreSQL matches the last value of a parameter in postgresql.conf. A number is in the parameter's own unit.
func PostgreSQL(name string, want any) types.GomegaMatcher {
	return newMatcher("postgresql", name, want)
}

// PHPINI matches the last value of a setting in php.ini, whatever its section. A value with constants or
// variables is its text.
func PHPINI(name string, want any) types.GomegaMatcher { return newMatcher("php-ini", name, want) }

// Dotenv matches a variable of a .env file.
func Dotenv(name string, want any) types.GomegaMatcher { return newMatcher("dotenv", name, want) }

// Redis matches a directive's arguments, joined by single spaces. Where arguments say what a line is
// about, they are part of the name, as in "user alice" and "sentinel down-after-milliseconds shop".
func Redis(name string, want any) types.GomegaMatcher { return newMatcher("redis", name, want) }

// YAML matches the value at a dotted path. At each level the longest key that exists is taken.
func YAML(name string, want any) types.GomegaMatcher { return newMatcher("yaml", name, want) }

// JSON matches the value at a dotted path, as [YAML] does.
func JSON(name string, want any) types.GomegaMatcher { return newMatcher("json", name, want) }

// TOML matches the value at a dotted path, as [YAML] does. A date is its text.
func TOML(name string, want any) types.GomegaMatcher { return newMatcher("toml", name, want) }

// HCL matches the value at a path of block types, labels and an attribute, as in "listener.tcp.address".
// An expression that is no literal is its text.
func HCL(name string, want any) types.GomegaMatcher { return newMatcher("hcl", name, want) }

// XML matches the text at a path of element names from the root, as in "config.server.port", or an
// attribute, as in "config.server.@id".
func XML(name string, want any) types.GomegaMatcher { return newMatcher("xml", name, want) }
