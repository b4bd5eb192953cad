package main

import (
	"runtime/debug"
	"syscall"
)

// fitAddressLimit collects garbage early under a tight ulimit -v. The Go runtime does not look at that limit, and
// of 1 GiB its own reservations leave about a quarter, which the largest files fit only without their garbage.
func fitAddressLimit() {
	const tight, garbagePercent = 2 << 30, 10
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) == nil && limit.Cur < tight {
		debug.SetGCPercent(garbagePercent)
	}
}
