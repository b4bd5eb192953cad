// Package formats finds a file syntax by its name.
package formats

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/lines"
	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
	"github.com/seatrial/seatrial/clusters/render/configfile/internal/scalars"
	"github.com/seatrial/seatrial/clusters/render/configfile/internal/tree"
)

// Named returns a format. Only INI has a use for section, and for the texts, which say whose files these are.
func Named(name, section string, texts ...string) (param.Format, error) {
	if name == "ini" && lines.IsMySQL(section, texts) {
		return lines.MySQL{Section: section}, nil
	}
	all := map[string]param.Format{
		"ini":         lines.INI{Section: section},
		"properties":  lines.Properties{Separator: "="},
		"props-plus":  lines.Properties{Separator: " = "},
		"props-ultra": lines.Properties{Separator: "="},
		"dotenv":      lines.Dotenv{},
		"postgresql":  lines.PostgreSQL{},
		"php-ini":     lines.PHP{},
		"redis":       lines.Redis{},
		"yaml":        tree.YAML{},
		"json":        tree.JSON{},
		"toml":        tree.TOML{},
		"hcl":         tree.HCL{},
		"xml":         tree.XML{},
	}
	if format, ok := all[name]; ok {
		return format, nil
	}
	return nil, fmt.Errorf("format %q is not one of %s", name, strings.Join(slices.Sorted(maps.Keys(all)), ", "))
}

// Scalars returns how the server of a format reads numbers and booleans from text.
func Scalars(format param.Format) scalars.Reader {
	switch format.(type) {
	case lines.MySQL:
		return scalars.MySQL
	case lines.PostgreSQL:
		return scalars.PostgreSQL
	case lines.PHP:
		return scalars.PHP
	case lines.Redis:
		return scalars.Redis
	}
	return scalars.Common
}

// Nests reports whether the parameters of a format can be maps.
func Nests(name string) bool {
	return slices.Contains([]string{"yaml", "json", "toml", "hcl", "xml"}, name)
}
