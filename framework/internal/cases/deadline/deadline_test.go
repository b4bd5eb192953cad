package deadline

import (
	"context"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestTheTimeThatIsKeptBack(t *testing.T) {
	for all, want := range map[time.Duration]time.Duration{
		time.Hour: 30 * time.Second, 2 * time.Minute: 12 * time.Second, 20 * time.Second: 5 * time.Second, 4 * time.Second: 2 * time.Second, -time.Second: 0,
	} {
		NewWithT(t).Expect(reserve(all)).To(Equal(want), "of %s", all)
	}
}

func TestACallEndsWithItsNodeOnlyIfThatIsCutShort(t *testing.T) {
	g := NewWithT(t)
	spec := struct{}{}
	begin := func(test any) context.Context {
		call, stop := ForCall(t.Context(), test)
		t.Cleanup(func() { stop(nil) })
		return call
	}

	var leftRunning context.Context
	ctx, finish := context.WithCancel(t.Context())
	Node{}.Run(ctx, func() { leftRunning = begin(spec) })
	finish()

	ctx, timeOut := context.WithCancelCause(t.Context())
	Node{}.Run(ctx, func() {
		call, plain := begin(spec), begin(t)
		timeOut(errors.New("too late"))
		<-call.Done()
		g.Expect(context.Cause(call)).To(MatchError("the spec has ended: too late"))
		g.Expect(begin(spec).Err()).To(HaveOccurred(), "a later call of the same node")
		g.Expect(plain.Err()).To(Succeed())
	})
	g.Expect(leftRunning.Err()).To(Succeed())
	g.Expect(begin(spec).Err()).To(Succeed(), "a call after the node")
}
