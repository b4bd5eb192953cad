package workflow

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

const maxName = 199 // bytes

// validate finds all that Tinkerbell would refuse in an expanded workflow.
func (t *Template) validate(w *anywhere.Workflow) []Fault {
	var faults []Fault
	invalid := func(at Place, format string, args ...any) {
		faults = append(faults, newFault(Invalid, at, format, args...))
	}
	checkName := func(at Place, what, name string, taken map[string]bool) {
		switch {
		case name == "":
			invalid(at.In("name"), "%s has no name", what)
		case len(name) > maxName:
			invalid(at.In("name"), "%s has a name of %d bytes, and the limit is %d", what, len(name), maxName)
		case taken[name]:
			invalid(at.In("name"), "%s has the name of an earlier one", what)
		}
		taken[name] = true
	}
	checkName(Whole, "the workflow", w.Name, map[string]bool{})
	if len(w.Tasks) == 0 {
		faults = append(faults, newFault(NoTasks, Whole.In("tasks"), "the workflow has no tasks"))
	}
	tasks := map[string]bool{}
	for i, task := range w.Tasks {
		at, what := t.Origin(w, i, -1), Called("task", task.Name, i)
		if task.Name == "" && task.Worker == "" {
			invalid(at, "%s has no name and no worker", what)
		} else if checkName(at, what, task.Name, tasks); task.Worker == "" {
			invalid(at.In("worker"), "%s has no worker", what)
		}
		actions := map[string]bool{}
		for j, action := range task.Actions {
			at, what := t.Origin(w, i, j), Called("action", action.Name, j)
			if checkName(at, what, action.Name, actions); action.Image == "" {
				invalid(at.In("image"), "%s has no image", what)
			} else if !isImage(action.Image) {
				invalid(at.In("image"), "%s has the image %.300q, which is no container reference", what, action.Image)
			}
		}
	}
	return faults
}

// Called is what a message calls a task or an action: by its name, or else by its number.
func Called(what, name string, index int) string {
	if name == "" || len(name) > maxName {
		return fmt.Sprintf("%s %d", what, index+1)
	}
	return fmt.Sprintf("%s %q", what, name)
}

// The grammar of a container reference.
const (
	hostLabel = `[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?`
	registry  = `(?:` + hostLabel + `(?:\.` + hostLabel + `)*|\[[a-fA-F0-9:]+\])(?::\d+)?`
	component = `[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*`
	digest    = `sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128}`
)

var reference = regexp.MustCompile(`^(?:` + registry + `/)?(` + component + `(?:/` + component + `)*)(?::\w[\w.-]{0,127})?(?:@(?:` + digest + `))?$`)

func isImage(image string) bool {
	m := reference.FindStringSubmatch(image)
	isID := len(image) == 64 && strings.Trim(image, "0123456789abcdef") == ""
	return m != nil && len(m[1]) <= 255 && !isID
}
