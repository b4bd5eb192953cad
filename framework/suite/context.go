package suite

import (
	"context"
	"flag"
	"path/filepath"
	"sync"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/seatrial/seatrial/framework/internal/cases/deadline"
)

// Ginkgo gives a node's context only to its body and to its AroundNode decorators. GinkgoTB().Context() is another one,
// which no timeout ends. So every node gets a decorator. That must be arranged before the first node is declared.
func init() {
	ginkgo.AddTreeConstructionNodeArgsTransformer(func(kind types.NodeType, _ ginkgo.Offset, text string, args []any) (string, []any, []error) {
		if kind.Is(types.NodeTypeContainer) {
			return text, args, nil // the nodes in it would inherit a second one
		}
		return text, append(args, ginkgo.AroundNode(boundCalls)), nil
	})
}

// boundCalls runs a node, and has the calls on trials end when Ginkgo ends the node's context.
func boundCalls(ctx context.Context, body func(context.Context)) {
	node := deadline.Node{Deadline: testDeadline(), Place: placeOfSpec, Failures: func() string { return failureText(ginkgo.CurrentSpecReport()) }}
	node.Run(ctx, func() { body(ctx) })
}

func placeOfSpec() (file string, line int) {
	at := ginkgo.CurrentSpecReport().LeafNodeLocation
	return filepath.Base(at.FileName), at.LineNumber
}

var processStart = time.Now()

// testDeadline is that of go test -timeout, or zero. Ginkgo does not pass it on, so it is counted from the start of the
// process. That is early by the time that TestMain takes, which is safe, and allows for the tests before the suite.
var testDeadline = sync.OnceValue(func() time.Time {
	if f := flag.Lookup("test.timeout"); f != nil {
		if timeout, err := time.ParseDuration(f.Value.String()); err == nil && timeout > 0 {
			return processStart.Add(timeout)
		}
	}
	return time.Time{}
})
