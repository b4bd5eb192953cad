package tally

import (
	"fmt"
	"os"
	"reflect"
	"sync"
	"testing"
)

var judged sync.Map // of the roots that have their cleanup

// JudgeAtEnd has go test fail with the [Counts.Verdict] after the last test of the run that test belongs to.
// It does nothing for a test that is not package testing's, such as Ginkgo's.
func JudgeAtEnd(test any) {
	root := rootOf(reflect.ValueOf(test), wrapperDepth)
	if root == nil {
		return
	}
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

// rootOf returns the unnamed test of which go test makes all others subtests. Its cleanups are the only code that
// runs after the last test in a package without a TestMain, and package testing has no call that leads to it.
func rootOf(v reflect.Value, depth int) testing.TB {
	switch {
	case depth == 0:
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		return rootOf(v.Elem(), depth-1)
	case v.Kind() != reflect.Struct:
	case v.Type() == reflect.TypeFor[testing.T]():
		var root testing.TB
		for parent := v.FieldByName("parent"); parent.Kind() == reflect.Pointer && !parent.IsNil(); parent = parent.Elem().FieldByName("parent") {
			root, _ = reflect.TypeAssert[testing.TB](reflect.NewAt(parent.Type().Elem(), parent.UnsafePointer()))
		}
		return root
	default:
		for i := range v.NumField() {
			if v.Type().Field(i).Anonymous {
				if root := rootOf(v.Field(i), depth-1); root != nil {
					return root
				}
			}
		}
	}
	return nil
}
