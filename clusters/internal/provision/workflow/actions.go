package workflow

import (
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

// The programs of the default workflow.
const (
	Image2Disk = "image2disk"
	WriteFile  = "writefile"
	Reboot     = "reboot"
)

// WorkerVolume is where the reboot action leaves the file that tells the installer to reboot.
const WorkerVolume = "/worker:/worker"

// Program returns what an action's image runs: its name without the registry, the tag and the digest.
func Program(image string) string {
	image, _, _ = strings.Cut(image, "@")
	name, _, _ := strings.Cut(image[strings.LastIndex(image, "/")+1:], ":")
	return name
}

// AsRun returns an action with the variables and the volumes that it inherits from its task.
func AsRun(task *anywhere.Task, action anywhere.Action) anywhere.Action {
	if own := action.Environment; len(task.Environment) > 0 {
		action.Environment = maps.Clone(task.Environment)
		maps.Copy(action.Environment, own)
	}
	action.Volumes = slices.Concat(task.Volumes, action.Volumes)
	return action
}
