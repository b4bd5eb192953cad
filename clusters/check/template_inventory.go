package check

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"

	"github.com/seatrial/seatrial/clusters/internal/provision/workflow"
	"github.com/seatrial/seatrial/internal/plural"
)

// kernelDisk matches the kernel's name of a disk or of a partition. Any other name, such as a link, may be any disk's.
var kernelDisk = regexp.MustCompile(`^(?:(/dev/(?:sd|vd|xvd|hd)[a-z]+)(\d*)|(/dev/(?:nvme\d+n|mmcblk)\d+)(p\d+)?)$`)

// splitDevice returns the disk that a device is on, or "" if its name does not tell.
func splitDevice(device string) (disk string, isPartition bool) {
	m := kernelDisk.FindStringSubmatch(device)
	if m == nil {
		return "", false
	}
	return m[1] + m[3], m[2]+m[4] != ""
}

// disks compares the devices that the actions work on with the machine's row. It makes one remark for each disk.
func (v *review) disks(steps []step) {
	var listed []string
	for _, device := range workflow.Disks(v.user.Machine) {
		disk, _ := splitDevice(device)
		listed = append(listed, disk)
	}
	known := !v.user.standIn && len(listed) > 0 && !slices.Contains(listed, "")
	var unlisted []string
	places := map[string][]workflow.Place{}
	for _, s := range steps {
		for _, variable := range []string{"DEST_DISK", "BLOCK_DEVICE"} {
			device, at, needs := s.Environment[variable], v.compiled.Variable(s.place, variable), programs[s.program]
			disk, isPartition := splitDevice(device)
			switch {
			case disk == "":
			case known && !slices.Contains(listed, disk):
				if places[disk] == nil {
					unlisted = append(unlisted, disk)
				}
				if !slices.Contains(places[disk], at) {
					places[disk] = append(places[disk], at)
				}
			case variable != needs.device:
			case needs.writesImage && isPartition && device != v.user.Disk:
				v.remark(ruleTemplateAction, at, "device", "%s of %s is a partition, and an image needs a whole disk", variable, s.called).
					fix = "Use `{{ index .Hardware.Disks 0 }}`."
			case !needs.writesImage && !isPartition && device == v.user.Disk:
				v.remark(ruleTemplateAction, at, "device", "%s of %s is a whole disk, and the file system is on a partition", variable, s.called).
					fix = "Use `formatPartition`, as in `{{ formatPartition (index .Hardware.Disks 0) 2 }}`."
			}
		}
	}
	for _, disk := range unlisted {
		others := ""
		if n := len(places[disk]) - 1; n > 0 {
			others = fmt.Sprintf(", like %s,", plural.Of(n, "later value"))
		}
		first := places[disk][0]
		v.remark(ruleTemplateDisk, first, disk, "%s%s names the disk %s, where the inventory has %s", first.Key, others, disk, some(listed)).ofMachine = true
	}
}

// versionInName finds a Kubernetes version such as 1.34, 1-34 or kube134. It must be a number of its own, and one that EKS Anywhere could run.
var versionInName = regexp.MustCompile(`(?i)(?:(?:^|\D)1[._-]|(?:kube|kubernetes|k8s)[._-]?v?1)(1[89]|[2-5]\d)(\d*)`)

// imageVersion compares the version that an image's URL names, if it names one, with the role's.
func (v *review) imageVersion(s step) {
	image, err := url.Parse(s.Environment["IMG_URL"])
	minor, ok := minorOf(v.user.version)
	if err != nil || !ok {
		return
	}
	var named []string
	for _, m := range versionInName.FindAllStringSubmatch(image.Path+image.Opaque, -1) {
		if m[2] == "" {
			named = append(named, m[1])
		}
	}
	if len(named) > 0 && !slices.Contains(named, strconv.Itoa(minor)) {
		v.remark(ruleTemplateVersion, v.compiled.Variable(s.place, "IMG_URL"), string(v.user.version),
			"IMG_URL names Kubernetes 1.%s, and the machines are to run %s", named[0], v.user.version)
	}
}
