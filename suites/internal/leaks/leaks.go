// Package leaks fails a Ginkgo suite that leaves goroutines behind.
package leaks

import (
	"testing"

	"go.uber.org/goleak"

	"github.com/seatrial/seatrial/internal/settings"
)

const interrupts = "github.com/onsi/ginkgo/v2/internal/interrupt_handler.(*InterruptHandler).registerForInterrupts"

// Main is a suite's TestMain.
func Main(m *testing.M) {
	allowed := []goleak.Option{
		goleak.IgnoreAnyFunction(interrupts + ".func1"), goleak.IgnoreAnyFunction(interrupts + ".func2"),
		// Under ginkgo -p, the connection to the process that gathers the results.
		goleak.IgnoreAnyFunction("net/rpc.(*Client).input"),
		goleak.IgnoreAnyFunction("github.com/onsi/ginkgo/v2/internal.startPipeFactory"),
		// client-go keeps its connections to a cluster that outlives the suite.
		goleak.IgnoreAnyFunction("golang.org/x/net/http2.(*ClientConn).readLoop"),
	}
	if s, err := settings.Load(); err == nil && s.Warm {
		// The suite that starts a warm control plane is the parent of its programs, which outlive it.
		allowed = append(allowed, goleak.IgnoreAnyFunction("os/exec.(*Cmd).Wait"))
	}
	goleak.VerifyTestMain(m, allowed...)
}
