package etcdflags

import (
	"path"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// QuotaFlag limits the size of etcd's database.
const QuotaFlag = "quota-backend-bytes"

// These are etcd's own numbers.
const (
	segmentBytes   = 64_000_000
	defaultMaxWALs = 5
	// BuiltInQuota is in force if the quota is 0 or not given.
	BuiltInQuota = 2 << 30
	// largestQuota is the most that etcd suggests. It warns of more.
	largestQuota = 8 << 30
)

// Disk is the volume that holds a member's database.
type Disk struct {
	// Size is 0 if it is not known.
	Size int64
	// Logs is the room that the write-ahead logs take on it.
	Logs int64
}

// Disk returns the volume of the data directory.
func (m *Member) Disk() (disk Disk) {
	data := m.volumeOf("data-dir")
	if data == "" {
		return disk
	}
	for _, volume := range m.set.Spec.Template.Spec.Volumes {
		if volume.Name != data {
			continue
		}
		if volume.EmptyDir != nil && volume.EmptyDir.SizeLimit != nil {
			disk.Size = volume.EmptyDir.SizeLimit.Value()
		} else if volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil {
			disk.Size = volume.Ephemeral.VolumeClaimTemplate.Spec.Resources.Requests.Storage().Value()
		}
	}
	for _, claim := range m.set.Spec.VolumeClaimTemplates { // it takes the place of a volume of its name
		if claim.Name == data {
			disk.Size = claim.Spec.Resources.Requests.Storage().Value()
		}
	}
	if logs := m.volumeOf("wal-dir"); logs == "" || logs == data {
		value, _, _ := m.Value("max-wals")
		kept, _ := strconv.ParseUint(value, 0, 31) // a larger number reads as the largest
		if kept == 0 {
			kept = defaultMaxWALs
		}
		// One more is begun before the next purge, and another is always allocated ahead.
		disk.Logs = (int64(kept) + 2) * segmentBytes
	}
	return disk
}

// volumeOf returns the name of the volume that holds the directory which a flag names, or "".
func (m *Member) volumeOf(flag string) string {
	dir, _, _ := m.Value(flag)
	var deepest corev1.VolumeMount
	for _, mount := range m.Container.VolumeMounts {
		if strings.HasPrefix(path.Clean(dir)+"/", path.Clean(mount.MountPath)+"/") && len(mount.MountPath) > len(deepest.MountPath) {
			deepest = mount
		}
	}
	return deepest.Name
}

// Quota returns a quota that suits the disk, which is always above 0.
//
// It sets aside the logs, and one segment's worth for snapshot files and the file system. The
// database gets half of the rest, as a defragmentation or a snapshot from the leader writes a second copy.
func (d Disk) Quota() int64 {
	return min(max((d.Size-d.Logs-segmentBytes)/2, d.Size/8, 1), largestQuota)
}

// Holds reports whether the logs fit beside a database of that size.
func (d Disk) Holds(quota int64) bool { return quota <= d.Size-d.Logs }
