package controlplane

import (
	"fmt"
	"path/filepath"
	"syscall"
)

const (
	// bytesToStart is the 64 MB that etcd reserves for its log, and room for its database and the programs' logs.
	bytesToStart = 80 << 20
	// bytesToGoOn is so little that a program that died with less has probably run out.
	bytesToGoOn = 4 << 20
)

// lackOfSpace returns an error if a control plane's directory has too little room. The programs cannot be
// left to say so: etcd buries it under a stack trace, in a log that may not have been written.
func lackOfSpace(dir string, needed uint64) error {
	var stat syscall.Statfs_t
	if syscall.Statfs(dir, &stat) != nil || stat.Blocks == 0 { // some file systems state no size
		return nil //nolint:nilerr // whatever is wrong with the directory shows when it is used
	}
	free := stat.Bavail * uint64(stat.Bsize) //nolint:gosec // a block size is positive
	if free >= needed {
		return nil
	}
	return fmt.Errorf("%w: the temporary directory %s has %d MiB free, and a control plane needs at least %d MiB; make room, or set TMPDIR to another directory",
		syscall.ENOSPC, filepath.Dir(dir), free>>20, bytesToStart>>20)
}
