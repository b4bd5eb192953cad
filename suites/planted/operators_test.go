package main

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/verify"
	"github.com/seatrial/seatrial/suites/planted/operators"
)

// The sample operator has a suite of its own.
func TestEachSoundOperatorConverges(t *testing.T) {
	r := newRunner("..", false)
	t.Cleanup(func() { NewWithT(t).Expect(r.stop(context.WithoutCancel(t.Context()))).To(Succeed()) })
	for _, name := range operators.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			NewWithT(t).Expect(r.examine(t.Context(), testCase{operator: name}, verify.Converges())).To(Succeed())
		})
	}
}
