//go:build !linux

package servers_test

import "syscall"

// The packaged servers run only on Linux.
func processAttributes(*account) *syscall.SysProcAttr { return nil }
