// Package testcache keeps go test from replaying a result whose inputs it cannot see.
//
// go test prints "ok (cached)" while the variables and files in the last run's log are unchanged. That log lacks:
//   - variables that are found by listing the environment, such as a new SEATRIAL_AXIS_ or a misspelt name;
//   - all that is read before the tests start, in a package variable or in TestMain;
//   - files outside the module, and all that a child process or a cluster holds.
package testcache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// logFile is where go test has asked for this process's log. It is "" when the result will not be cached anyway.
var logFile = func() string {
	if !testing.Testing() || len(os.Args) < 2 {
		return ""
	}
	if path, ok := strings.CutPrefix(os.Args[1], "-test.testlogfile="); ok {
		return path
	}
	return ""
}()

// Disable keeps the result of this test process out of the cache. It may be called at any time, also during
// package initialisation. In a program that go test did not start, it does nothing.
func Disable() error { return disable() }

// go test stores no result whose log is empty. The log is replaced and not just removed,
// because package testing creates it only when the tests start.
var disable = sync.OnceValue(func() error {
	if logFile == "" {
		return nil
	}
	if err := os.RemoveAll(logFile); err != nil {
		return err
	}
	if err := os.Symlink(os.DevNull, logFile); !errors.Is(err, fs.ErrExist) { // package fill may just have made the same link
		return err
	}
	return nil
})

// Reads is for code that is about to read a file. It calls [Disable] if go test would miss a change to that file.
func Reads(path string) error {
	if logFile == "" {
		return nil
	}
	if _, err := os.Stat(logFile); err == nil && inModule(path) {
		return nil
	}
	return Disable()
}

// moduleRoot is found at the start, as a test may change the directory.
var moduleRoot = func() string {
	if logFile == "" {
		return ""
	}
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return ""
}()

func inModule(path string) bool {
	path, err := filepath.Abs(path)
	return err == nil && moduleRoot != "" && strings.HasPrefix(path, moduleRoot+string(filepath.Separator))
}
