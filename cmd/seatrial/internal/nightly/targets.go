package nightly

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/internal/jobs"
	"github.com/seatrial/seatrial/internal/settings"
	"github.com/seatrial/seatrial/internal/suggest"
)

const defaultBackend = "default"

var backends = []string{"envtest", "kind", "existing", defaultBackend}

// Targets returns each backend with each version, and then the targets that are spelt out as for parseTarget.
// Given none of these, it returns one target. The shards are for all that do not give their own number.
func Targets(backends, versions, spelt []string, shards int) ([]jobs.Target, error) {
	var all []string
	if len(backends)+len(versions) > 0 || len(spelt) == 0 {
		for _, backend := range orElse(backends, defaultBackend) {
			for _, version := range orElse(versions, "") {
				all = append(all, strings.TrimSuffix(strings.TrimSpace(backend)+"@"+strings.TrimSpace(version), "@"))
			}
		}
	}
	var targets []jobs.Target
	for _, text := range append(all, spelt...) {
		target, err := parseTarget(text)
		if err != nil {
			return nil, fmt.Errorf("target %q: %w", text, err)
		}
		if target.Shards == 0 {
			target.Shards = shards
		}
		targets = append(targets, target)
	}
	return targets, nil
}

func orElse(list []string, only string) []string {
	if len(list) == 0 {
		return []string{only}
	}
	return list
}

// parseTarget reads BACKEND[@VERSION][/SHARDS], followed by any number of AXIS=VALUE,VALUE after spaces.
func parseTarget(text string) (target jobs.Target, err error) {
	words := orElse(strings.Fields(strings.ReplaceAll(text, ", ", ",")), "")
	head, shards, sharded := strings.Cut(words[0], "/")
	backend, version, versioned := strings.Cut(strings.ToLower(head), "@")
	if !slices.Contains(backends, backend) {
		return target, errors.New(suggest.Unknown("backend", backend, backends))
	}
	if backend != defaultBackend {
		target.Backend = backend
	}
	if versioned {
		if target.K8sVersion, err = settings.ParseVersion(version); err != nil {
			return target, err
		}
	}
	if sharded {
		if target.Shards, err = strconv.Atoi(shards); err != nil || target.Shards < 1 {
			return target, errors.New("want a number of shards after /, such as envtest@1.34/4")
		}
	}
	for _, word := range words[1:] {
		axis, values, _ := strings.Cut(word, "=")
		s, err := settings.Parse([]string{settings.AxisVariable(axis) + "=" + values})
		key := settings.AxisKey(axis)
		if err != nil || len(s.Axes[key]) == 0 {
			return target, fmt.Errorf("want AXIS=VALUE,VALUE in place of %q, as in 'kind@1.34/2 size=small,large'", word)
		}
		if target.Only == nil {
			target.Only = jobs.Narrowing{}
		}
		target.Only[key] = append(target.Only[key], s.Axes[key]...)
	}
	return target, nil
}

// spell is the reverse of parseTarget.
func spell(t jobs.Target) string {
	text := t.Backend
	if text == "" {
		text = defaultBackend
	}
	if t.K8sVersion != "" {
		text += "@" + t.K8sVersion
	}
	if t.Shards > 0 {
		text += "/" + strconv.Itoa(t.Shards)
	}
	for _, axis := range slices.Sorted(maps.Keys(t.Only)) {
		text += " " + strings.ToLower(axis) + "=" + strings.Join(t.Only[axis], ",")
	}
	return text
}
