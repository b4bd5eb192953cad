package tally

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"sync"
	"testing"
)

var judged sync.Map // of the roots that have their cleanup

// JudgeAtEnd has go test fail with the [Counts.Verdict] after the last test of the run that test belongs to.
// It does nothing for a test that is not package testing's, such as Ginkgo's.
func JudgeAtEnd(test any) {
	above := Ancestors(test)
	if len(above) == 0 {
		return
	}
	root := above[0]
	if _, again := judged.LoadOrStore(root, true); again {
		return
	}
	root.Cleanup(func() {
		if root.Failed() || Partial() {
			return
		}
		if err := Total().Verdict(); err != nil {
			fmt.Fprintln(os.Stderr, "seatrial:", err) // go test does not print the root's own log
			root.Fail()
		}
	})
}

// wrapperDepth bounds the search through types that embed a test.
const wrapperDepth = 12

// Ancestors returns the tests of which a test of package testing is a subtest, the outermost first. That is the unnamed
// root, whose cleanups are the only code that runs after the last test in a package without a TestMain.
// Package testing has no call that leads to a test's parent.
func Ancestors(test any) []testing.TB { return ancestors(reflect.ValueOf(test), wrapperDepth) }

func ancestors(v reflect.Value, depth int) (above []testing.TB) {
	switch {
	case depth == 0:
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		return ancestors(v.Elem(), depth-1)
	case v.Kind() != reflect.Struct:
	case v.Type() == reflect.TypeFor[testing.T]():
		for parent := v.FieldByName("parent"); parent.Kind() == reflect.Pointer && !parent.IsNil(); parent = parent.Elem().FieldByName("parent") {
			if test, ok := reflect.TypeAssert[testing.TB](reflect.NewAt(parent.Type().Elem(), parent.UnsafePointer())); ok {
				above = slices.Insert(above, 0, test)
			}
		}
	default:
		for i := 0; i < v.NumField() && above == nil; i++ {
			if v.Type().Field(i).Anonymous {
				above = ancestors(v.Field(i), depth-1)
			}
		}
	}
	return above
}
