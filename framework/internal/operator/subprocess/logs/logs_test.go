package logs_test

import (
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/logs"
)

func TestAnErrorIsFoundInEveryFormat(t *testing.T) {
	for format, line := range map[string]string{
		"zap as JSON":  `{"level":"error","ts":1,"msg":"Reconciler error","controller":"db","controllerKind":"DB","DB":{"name":"a","namespace":"n"},"name":"a","error":"no \"x\" <here>","stacktrace":"f\n\tg.go:1"}`,
		"zap console":  "2026-01-01T00:00:00Z\tERROR\tReconciler error\t" + `{"controller": "db", "DB": {"name":"a"}, "name": "a", "error": "no \"x\" <here>"}`,
		"slog as JSON": `{"level":"ERROR","msg":"Reconciler error","controller":"db","name":"a","err":"no \"x\" \u003chere\u003e"}`,
		"slog as text": `time=1 level=ERROR msg="Reconciler error" controller=db DB.name=a name=a err="no \"x\" <here>"`,
		"klog":         `E0101 00:00:00.0 1 controller.go:1] "Reconciler error" err="no \"x\" <here>" controller="db" name="a"`,
		"message last": `{"level":"error","controller":"db","name":"a","error":"no \"x\" <here>","message":"Reconciler error"}`,
	} {
		NewWithT(t).Expect(logs.Errors("starting, with no error=yet\r\n"+line+"\r\n")).To(HaveExactElements(logs.Error{Controller: "db", Name: "a", Text: `no "x" <here>`}), format)
	}
}

const trace = `goroutine 7 [running]:
panic({0x1, 0x2})
	/go/src/runtime/panic.go:783 +0x132
example.com/op.(*R).Reconcile(0xc0, {0x3, 0x4})
	/src/op/r.go:42 +0x1f
sigs.k8s.io/controller-runtime/pkg/internal/controller.(*Controller).Reconcile(0x0?)
	/mod/controller.go:119 +0xb7
example.com/op.other()
	/src/op/other.go:1 +0x1
`

func TestAPanicComesWithTheOperatorsOwnCalls(t *testing.T) {
	g := NewWithT(t)
	want := "nil map\n  example.com/op.(*R).Reconcile\n    /src/op/r.go:42"
	for _, log := range []string{
		`{"msg":"Observed a panic","panic":"nil map","stacktrace":` + strconv.Quote(trace) + "}\n",
		"INFO\tObserved a panic in reconciler: nil map\t{}\n" + trace,
	} {
		text, found := logs.Panic(log)
		g.Expect(found).To(BeTrue())
		g.Expect(text).To(Equal(want))
	}
	_, found := logs.Panic(trace)
	g.Expect(found).To(BeFalse())
	g.Expect(strings.Join(logs.Ending("starting\npanic: nil map\n\n"+trace), "\n")).To(Equal("panic: " + want))
	g.Expect(logs.Ending(strings.Repeat("old\n", 50) + "KeyError: 'spec'\n")).To(And(HaveLen(12), ContainElement("KeyError: 'spec'")))
	g.Expect(logs.Ending("")).To(BeEmpty())
}
