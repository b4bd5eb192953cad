package templating

import (
	"errors"
	"fmt"
	"maps"
)

// Templates test the result of a look-up to see whether a pod has a port or a volume, so finding
// nothing is no error. To print that nothing is one.

var errNoContainer = errors.New("there is no container to look in")

func (e *Engine) containerByName(containers []any, name string) any {
	return e.orNil(containers, "container", name)
}

func (e *Engine) portByName(container map[string]any, name string) (any, error) {
	if container == nil {
		return nil, errNoContainer
	}
	return e.orNil(container["ports"], "port", name), nil
}

// volumeSourceByName gives the source of any kind of volume, although templates call it getPVCByName.
func (e *Engine) volumeSourceByName(volumes []any, name string) any {
	volume, found := e.orNil(volumes, "volume", name).(map[string]any)
	if !found {
		return nil
	}
	source := maps.Clone(volume)
	delete(source, "name")
	return source
}

func (e *Engine) mountPathByName(container map[string]any, name string) (any, error) {
	if container == nil {
		return nil, errNoContainer
	}
	mount, found := e.orNil(container["volumeMounts"], "volume mount", name).(map[string]any)
	if !found {
		return absent(""), nil
	}
	path, _ := mount["mountPath"].(string)
	return path, nil
}

// absent is the empty text that KubeBlocks gives for a mount or a variable that is not there. A template can test
// and compare it. It prints as absentMark, which fails the file, so that a misspelt name cannot leave a silent gap.
type absent string

const absentMark = "seatrial-absent-7f3a9c"

func (absent) String() string { return absentMark }

func (e *Engine) errAbsent() error {
	return fmt.Errorf("the template uses a look-up that found nothing: %s; test the result with if, or give it a default", e.miss)
}

// orNil returns the entry of that name. If there is none, it notes that for the error of a template that goes on to use it.
func (e *Engine) orNil(list any, kind, name string) any {
	found, others := entry(list, name)
	if found == nil {
		e.miss = fmt.Sprintf("there is no %s %q among %q", kind, name, others)
		return nil
	}
	return found
}

// entry returns the entry of that name, or else the names that the list has.
func entry(list any, name string) (found map[string]any, others []string) {
	items, _ := list.([]any)
	for _, item := range items {
		object, _ := item.(map[string]any)
		other, _ := object["name"].(string)
		if other == name {
			return object, nil
		}
		others = append(others, other)
	}
	return nil, others
}
