// Package etcdflags reads a container's command line and variables as etcd does. The etcd renderer
// and the rules both build on it, so they cannot disagree about what a member is started with.
package etcdflags

import (
	_ "embed" // for the table of flags
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// table has a line for each flag of etcd's server: its name, the type of its value, and the first and
// the last minor version of etcd 3 that has it. It covers the releases up to those of lastPatch.
//
//go:embed flags.txt
var table string

// lastPatch is, for each minor version, the last release whose flags are in the table.
var lastPatch = map[int]int{4: 45, 5: 33, 6: 14, 7: 1}

// Definition is what etcd's source says of a flag.
type Definition struct {
	kind        string
	first, last int
}

var definitions = sync.OnceValue(func() map[string]Definition {
	all := map[string]Definition{}
	for line := range strings.Lines(table) {
		var name string
		var d Definition
		if _, err := fmt.Sscan(line, &name, &d.kind, &d.first, &d.last); err != nil {
			panic(err) // the table is part of the program
		}
		all[name] = d
	}
	return all
})

// Lookup returns the definition of a flag that some version of etcd has.
func Lookup(name string) (Definition, bool) {
	d, ok := definitions()[name]
	return d, ok
}

// Names returns the flags that do something in some version of etcd, in sorted order.
func Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(definitions())), func(name string) bool { return definitions()[name].kind == "ignored" })
}

// VariableOf returns the name of the variable from which etcd reads a flag.
func VariableOf(flag string) string {
	return "ETCD_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// FlagOf is the reverse of [VariableOf]. It returns "" for a name that could be no flag's variable.
func FlagOf(variable string) string {
	flag := strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(variable, "ETCD_"), "_", "-"))
	if VariableOf(flag) != variable {
		return ""
	}
	return flag
}

// TakesValue reports whether the flag, if it has no "=", takes the next argument as its value.
func (d Definition) TakesValue() bool { return d.kind != "" && d.kind != "bool" && d.kind != "ignored" }

// Wants describes the values that the flag takes, if etcd would refuse this one. Otherwise it returns "".
func (d Definition) Wants(value string) (description string) {
	var err error
	switch d.kind {
	case "bool":
		description = "true or false"
		_, err = strconv.ParseBool(value)
	case "int":
		description = "a whole number without a unit"
		_, err = strconv.ParseInt(value, 0, 64)
	case "uint":
		description = "a whole number from 0 up, without a unit"
		_, err = strconv.ParseUint(value, 0, 64)
	case "duration":
		description = "a duration with a unit, such as 5s"
		_, err = time.ParseDuration(value)
	}
	if err == nil {
		return ""
	}
	return description
}

// In reports whether a version has the flag. Any flag may be in a version that is not known.
func (d Definition) In(v Version) bool { return !v.Known() || d.first <= v.minor && v.minor <= d.last }

// Version is a release of etcd 3. The zero value stands for one that is not known.
type Version struct{ minor, patch int }

var imageVersion = regexp.MustCompile(`(?:^|/)etcd:v?3\.(\d+)\.(\d+)(?:$|[-@])`)

// VersionOf reads the version from the tag of an image that is called etcd.
func VersionOf(image string) (v Version) {
	if match := imageVersion.FindStringSubmatch(image); match != nil {
		v.minor, _ = strconv.Atoi(match[1]) // too many digits give a version that is not known
		v.patch, _ = strconv.Atoi(match[2])
	}
	return v
}

// Known reports whether the table covers the minor version.
func (v Version) Known() bool { return lastPatch[v.minor] > 0 }

// Surveyed reports whether the table covers this very release. A later one may have gained a flag.
func (v Version) Surveyed() bool { return v.Known() && v.patch <= lastPatch[v.minor] }

func (v Version) String() string {
	if !v.Known() {
		return "etcd"
	}
	return fmt.Sprintf("etcd 3.%d", v.minor)
}
