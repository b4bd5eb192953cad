// Package settings is the one place that reads the SEATRIAL_ environment variables.
// docs/reference/settings.md describes each of them.
package settings

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/testcache"
)

const (
	prefix     = "SEATRIAL_"
	axisPrefix = prefix + "AXIS_"
)

// Settings holds the variables' values. A field is zero when its variable is unset or blank.
type Settings struct {
	Backend    string        // SEATRIAL_BACKEND, in lower case
	K8sVersion string        // SEATRIAL_K8S_VERSION: "1.34" or "1.34.3", without a leading v
	Timeout    time.Duration // SEATRIAL_TIMEOUT

	Assets            string        // SEATRIAL_ASSETS
	KubebuilderAssets string        // KUBEBUILDER_ASSETS
	AssetSources      []AssetSource // SEATRIAL_ASSET_SOURCES
	Cache             string        // SEATRIAL_CACHE
	Warm              bool          // SEATRIAL_WARM

	KindImage    string // SEATRIAL_KIND_IMAGE
	KindProvider string // SEATRIAL_KIND_PROVIDER, else KIND_EXPERIMENTAL_PROVIDER
	KindReuse    bool   // SEATRIAL_KIND_REUSE
	Kubeconfig   string // SEATRIAL_KUBECONFIG
	Context      string // SEATRIAL_CONTEXT

	NoSandbox bool // SEATRIAL_SANDBOX is false

	Artifacts    string // SEATRIAL_ARTIFACTS
	Keep         bool   // SEATRIAL_KEEP
	Shrink       bool   // SEATRIAL_SHRINK
	Replay       string // SEATRIAL_REPLAY
	UpdateGolden bool   // SEATRIAL_UPDATE_GOLDEN

	Axes     map[string][]string // SEATRIAL_AXIS_<NAME>, keyed by NAME in upper case
	Shard    Shard               // SEATRIAL_SHARD
	Results  string              // SEATRIAL_RESULTS
	Previous string              // SEATRIAL_PREVIOUS
	Job      string              // SEATRIAL_JOB
	CI       bool                // CI is set to anything but a false value
}

// Shard is one of Count parts of a matrix. Index starts at 1.
type Shard struct{ Index, Count int }

// AxisKey returns the name of an axis as its variable and [Settings.Axes] spell it.
func AxisKey(axis string) string { return strings.ToUpper(strings.ReplaceAll(axis, "-", "_")) }

// AxisVariable returns the variable that narrows an axis.
func AxisVariable(axis string) string { return axisPrefix + AxisKey(axis) }

// Load reads the process's environment. A test run that has called it is never replayed from go test's cache,
// which cannot notice a variable that was not there before, nor the binaries and clusters that the variables name.
func Load() (Settings, error) {
	s, err := Parse(os.Environ())
	return s, errors.Join(err, testcache.Disable())
}

// Parse reads NAME=value pairs. The error names every variable that is unknown or does not parse.
func Parse(environ []string) (Settings, error) {
	var s Settings
	parsers := s.parsers()
	values := map[string]string{}
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = strings.TrimSpace(value)
	}
	s.KubebuilderAssets = values["KUBEBUILDER_ASSETS"]
	s.KindProvider = values["KIND_EXPERIMENTAL_PROVIDER"]
	ci, err := parseBool(values["CI"])
	s.CI = values["CI"] != "" && (ci || err != nil)

	var errs []error
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		parse, known := parsers[name]
		if axis, ok := strings.CutPrefix(name, axisPrefix); ok && axis != "" {
			parse, known = s.axis(strings.ToUpper(axis)), true
		}
		switch {
		case known && value != "":
			if err := parse(value); err != nil {
				errs = append(errs, fmt.Errorf("%s=%q: %w", name, value, err))
			}
		case !known && strings.HasPrefix(strings.ToUpper(name), prefix):
			errs = append(errs, unknown(name))
		}
	}
	if s.CI && s.UpdateGolden {
		errs = append(errs, errors.New("SEATRIAL_UPDATE_GOLDEN is refused because CI is set: every golden file would match; update them on your own machine"))
	}
	return s, errors.Join(errs...)
}

// Names lists the SEATRIAL_ variables other than the axes, sorted.
func Names() []string { return slices.Sorted(maps.Keys(new(Settings).parsers())) }

func unknown(name string) error {
	// Compared without the prefix, which would make every name resemble every other.
	var short []string
	for _, known := range Names() {
		short = append(short, known[len(prefix):])
	}
	rest := name[len(prefix):]
	if near := suggest.Near(rest, short); len(near) > 0 {
		return fmt.Errorf("unknown variable %s; did you mean %s?", name, prefix+near[0])
	}
	if head, axis, ok := strings.Cut(rest, "_"); ok && len(suggest.Near(head, []string{"AXIS"})) > 0 {
		return fmt.Errorf("unknown variable %s; did you mean %s?", name, axisPrefix+strings.ToUpper(axis))
	}
	return fmt.Errorf("unknown variable %s; there are %s and %s<NAME>", name, strings.Join(Names(), ", "), axisPrefix)
}

func (s *Settings) parsers() map[string]func(string) error {
	return map[string]func(string) error{
		prefix + "BACKEND":       into(&s.Backend, lower),
		prefix + "K8S_VERSION":   into(&s.K8sVersion, ParseVersion),
		prefix + "TIMEOUT":       into(&s.Timeout, parseTimeout),
		prefix + "ASSETS":        into(&s.Assets, text),
		prefix + "ASSET_SOURCES": into(&s.AssetSources, parseAssetSources),
		prefix + "CACHE":         into(&s.Cache, text),
		prefix + "WARM":          into(&s.Warm, parseBool),
		prefix + "KIND_IMAGE":    into(&s.KindImage, text),
		prefix + "KIND_PROVIDER": into(&s.KindProvider, lower),
		prefix + "KIND_REUSE":    into(&s.KindReuse, parseBool),
		prefix + "KUBECONFIG":    into(&s.Kubeconfig, text),
		prefix + "CONTEXT":       into(&s.Context, text),
		prefix + "SANDBOX":       into(&s.NoSandbox, parseFalse),
		prefix + "ARTIFACTS":     into(&s.Artifacts, text),
		prefix + "KEEP":          into(&s.Keep, parseBool),
		prefix + "SHRINK":        into(&s.Shrink, parseBool),
		prefix + "REPLAY":        into(&s.Replay, text),
		prefix + "UPDATE_GOLDEN": into(&s.UpdateGolden, parseBool),
		prefix + "SHARD":         into(&s.Shard, parseShard),
		prefix + "RESULTS":       into(&s.Results, text),
		prefix + "PREVIOUS":      into(&s.Previous, text),
		prefix + "JOB":           into(&s.Job, text),
	}
}

func (s *Settings) axis(name string) func(string) error {
	return func(value string) error {
		var list []string
		for item := range strings.SplitSeq(value, ",") {
			if item = strings.TrimSpace(item); item != "" {
				list = append(list, item)
			}
		}
		if len(list) == 0 {
			return errors.New("want values separated by commas")
		}
		if s.Axes == nil {
			s.Axes = map[string][]string{}
		}
		s.Axes[name] = list
		return nil
	}
}

func into[V any](field *V, parse func(string) (V, error)) func(string) error {
	return func(value string) (err error) {
		*field, err = parse(value)
		return err
	}
}

func text(value string) (string, error)  { return value, nil }
func lower(value string) (string, error) { return strings.ToLower(value), nil }

func parseBool(value string) (bool, error) {
	switch strings.ToLower(value) {
	case "1", "true", "yes", "on":
		return true, nil
	case "0", "false", "no", "off":
		return false, nil
	}
	return false, errors.New("want true or false")
}

func parseFalse(value string) (bool, error) {
	yes, err := parseBool(value)
	return !yes && err == nil, err
}

var versionForm = regexp.MustCompile(`^[vV]?(\d+\.\d+(?:\.\d+)?)$`)

// ParseVersion accepts a Kubernetes version with or without its patch number, and drops a leading v.
func ParseVersion(value string) (string, error) {
	match := versionForm.FindStringSubmatch(value)
	if match == nil {
		return "", errors.New("want a version such as 1.34 or 1.34.3")
	}
	return match[1], nil
}

func parseTimeout(value string) (time.Duration, error) {
	d, err := time.ParseDuration(value)
	if err != nil || d <= 0 {
		return 0, errors.New("want a positive duration such as 90s")
	}
	return d, nil
}

func parseShard(value string) (Shard, error) {
	first, second, _ := strings.Cut(value, "/")
	index, errIndex := strconv.Atoi(strings.TrimSpace(first))
	count, errCount := strconv.Atoi(strings.TrimSpace(second))
	if errIndex != nil || errCount != nil || index < 1 || index > count {
		return Shard{}, errors.New("want INDEX/COUNT with INDEX from 1 to COUNT, such as 2/5")
	}
	return Shard{Index: index, Count: count}, nil
}
