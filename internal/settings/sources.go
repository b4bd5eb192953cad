package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// AssetSource is a place that the binaries of a control plane can come from.
type AssetSource string

// The sources.
const (
	Conda   AssetSource = "conda"
	Release AssetSource = "release"
	Build   AssetSource = "build"
)

// AssetSources are all the sources, in the order in which they are tried by default.
var AssetSources = []AssetSource{Conda, Release, Build}

func parseAssetSources(value string) (sources []AssetSource, _ error) {
	const want = "want conda, release or build, separated by commas"
	for name := range strings.FieldsFuncSeq(strings.ToLower(value), func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }) {
		source := AssetSource(name)
		if !slices.Contains(AssetSources, source) {
			return nil, fmt.Errorf("there is no source %q; %s", name, want)
		}
		if !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	if len(sources) == 0 {
		return nil, errors.New(want)
	}
	return sources, nil
}
