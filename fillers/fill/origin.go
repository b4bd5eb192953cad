package fill

import (
	"fmt"
	"go/token"
	"path"
	"reflect"
	"regexp"
	"runtime"
	"strings"
)

// Origin says what a filler is called and where it was built.
//
// The name is that of the outermost function on the stack that starts with With or Without, in upper or
// lower case, or with Remove, or is one of seatrial's own fillers; the line is the one that called it.
// A function that starts with a lower-case remove counts only if there is no other, since a test's helpers are often named so too.
// The search ends at a function literal, such as the body of a spec. Without such a function,
// the name is that of the call to this package, as in "fill.Set".
type Origin struct {
	Name string
	// File is the whole path, as the compiler recorded it.
	File string
	Line int
	// Env is the environment variable that gave the filler its value, if one did.
	Env string
}

// String gives, for example, "WithSize (cache_test.go:31)" or "WithSize from $SIZE (cache_test.go:31)".
func (o Origin) String() string {
	name := o.Name
	if o.Env != "" {
		name += " from $" + o.Env
	}
	if o.File == "" {
		return name
	}
	return fmt.Sprintf("%s (%s:%d)", name, path.Base(o.File), o.Line)
}

func (o Origin) anonymous() bool { return strings.HasPrefix(o.Name, "fill.") }

var (
	thisPackage    = reflect.TypeFor[Origin]().PkgPath()
	builtinPackage = path.Dir(thisPackage)

	fillerName  = regexp.MustCompile(`^([Ww]ith(out)?|Remove)([A-Z0-9_]|$)`)
	removerName = regexp.MustCompile(`^remove([A-Z0-9_]|$)`)
	literalName = regexp.MustCompile(`\.func\d+(\.\d+)*$`)
)

// callSite finds the origin of the filler that the calling function of this package is building.
func callSite(fallback string) Origin {
	origin, wanted := Origin{Name: fallback}, true
	for _, frame := range stack(2) {
		pkg, function := splitFunction(frame.Function)
		if pkg == thisPackage {
			break // built while another filler is applied
		}
		if wanted {
			origin.File, origin.Line, wanted = frame.File, frame.Line, false
		}
		builtin := pkg == builtinPackage && !strings.HasSuffix(frame.File, "_test.go")
		if !builtin && literalName.MatchString(function) {
			break
		}
		name := function[strings.LastIndex(function, ".")+1:]
		if fillerName.MatchString(name) || builtin && token.IsExported(name) || origin.anonymous() && removerName.MatchString(name) {
			origin, wanted = Origin{Name: name}, true
		}
	}
	return origin
}

// panicSite, called by a deferred function, gives " at file:line" for the code that panicked.
func panicSite() string {
	for _, frame := range stack(2) {
		if pkg, _ := splitFunction(frame.Function); pkg != "runtime" && !strings.HasPrefix(pkg, "internal/") {
			return fmt.Sprintf(" at %s:%d", path.Base(frame.File), frame.Line)
		}
	}
	return ""
}

// stack lists the calls in progress, inlined ones included, without the innermost skip of them.
func stack(skip int) []runtime.Frame {
	var pcs [24]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(skip+2, pcs[:])])
	var list []runtime.Frame
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		list = append(list, frame)
	}
	return list
}

// splitFunction splits "example.com/a/b.(*T).F[...].func1" into "example.com/a/b" and "(*T).F.func1".
func splitFunction(full string) (pkg, function string) {
	dir, base := path.Split(strings.ReplaceAll(full, "[...]", ""))
	pkg, function, _ = strings.Cut(base, ".")
	return dir + pkg, function
}
