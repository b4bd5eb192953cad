// Package configfile renders the config files of a workload: it expands base and overlay templates,
// merges them, applies explicit updates, validates the result and says whether the change needs a reload
// or a restart.
//
// It does no I/O. Inputs are never changed, equal inputs give equal results, and a failure returns no
// partial result. Comments, order, letter case and digits survive a merge.
package configfile

import (
	"encoding/json"
	"errors"

	corev1 "k8s.io/api/core/v1"
)

// Every error of this package matches exactly one of these under [errors.Is].
var (
	// ErrRender is a template that fails, or files that a ConfigMap cannot hold.
	ErrRender = errors.New("cannot render")
	// ErrConstraint is a faulty constraint, or an update that it does not allow.
	ErrConstraint = errors.New("bad constraint or update")
	// ErrPolicy is an unknown policy.
	ErrPolicy = errors.New("unknown policy")
	// ErrParse is a managed file that is not in the constraint's format.
	ErrParse = errors.New("syntax error")
	// ErrSchema is a result that the constraint's schema rejects.
	ErrSchema = errors.New("schema violation")
	// ErrImmutable is a change to an immutable parameter.
	ErrImmutable = errors.New("immutable parameter")
)

// Format is the syntax of the managed files.
type Format string

// The formats. The three kinds of properties read alike; PropsPlus writes "key = value" for an update.
const (
	INI        Format = "ini"
	Properties Format = "properties"
	PropsPlus  Format = "props-plus"
	PropsUltra Format = "props-ultra"
	PostgreSQL Format = "postgresql"
	PHPINI     Format = "php-ini"
	Dotenv     Format = "dotenv"
	Redis      Format = "redis"
	YAML       Format = "yaml"
	JSON       Format = "json"
	TOML       Format = "toml"
	HCL        Format = "hcl"
	XML        Format = "xml"
)

// Policy says how an overlay combines with the base. An overlay with no files changes nothing.
type Policy string

const (
	// PolicyNone takes the overlay's files alone. It is the default.
	PolicyNone Policy = "none"
	// PolicyReplace takes the overlay's files whole, and keeps the base's other files.
	PolicyReplace Policy = "replace"
	// PolicyPatch sets each of the overlay's parameters, and takes its opaque files whole.
	PolicyPatch Policy = "patch"
	// PolicyAdd adds only the parameters and files that the base lacks.
	PolicyAdd Policy = "add"
)

// Action is what a running process needs to take up a change.
type Action string

// The actions, from the mildest.
const (
	ActionNone    Action = "none"
	ActionReload  Action = "reload"
	ActionRestart Action = "restart"
)

// Constraint describes a set of config files. The zero value has no format, treats every file as opaque
// text, and allows neither an overlay nor updates.
type Constraint struct {
	// Name identifies the constraint in errors. It is optional.
	Name   string `json:"name,omitempty"`
	Format Format `json:"format,omitempty"`
	// Section is the INI section whose keys go by their bare names; others go by section.key.
	Section string `json:"section,omitempty"`
	// Keys lists the managed files, which are parsed, merged by parameter and validated. The others are
	// opaque text. If it is empty, all files are managed.
	Keys []string `json:"keys,omitempty"`
	// Schema is an OpenAPI v3 schema, as JSON, for each managed file of the result. Its names may be dotted.
	Schema json.RawMessage `json:"schema,omitempty"`
	// Static parameters need a restart, Dynamic ones a reload, and Immutable ones may not change.
	// Nested names are dotted paths, and the name of a map stands for all that it holds.
	Static    []string `json:"static,omitempty"`
	Dynamic   []string `json:"dynamic,omitempty"`
	Immutable []string `json:"immutable,omitempty"`
}

// Template is the data of a template ConfigMap.
type Template struct {
	// Name identifies the template in errors, as in "ConfigMap default/mysql". It is optional.
	Name string
	// Files maps file names to text/template sources.
	Files map[string]string
}

// Input is what [Render] works from.
type Input struct {
	// Name identifies the result in errors, as in "ConfigMap shop-db-config". It is optional.
	Name          string
	Constraint    Constraint
	Policy        Policy
	Base, Overlay Template
	// Values is what templates see, after a round trip through JSON: a struct goes by its JSON field
	// names, and integers stay integers. The usual keys are cluster, component and podSpec. Unless given,
	// clusterDomain is "cluster.local", and componentResource holds the limits of podSpec's first
	// container as memorySize (bytes) and coreNum (rounded up), 0 where there is none.
	Values map[string]any
	// ConfigMap finds a ConfigMap for the template functions getEnvByName and import, or returns nil if
	// there is none. It is optional.
	ConfigMap func(name string) *corev1.ConfigMap
	// Updates maps file, then parameter, to a new value, or to nil to delete the parameter.
	Updates map[string]map[string]*string
	// Previous is the live data. It is nil on first creation, when nothing is compared.
	Previous map[string]string
}

// Result is the data of the rendered ConfigMap, and how it differs from the previous data.
type Result struct {
	Files  map[string]string
	Action Action
}
