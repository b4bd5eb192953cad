package plain

import (
	"testing"

	"github.com/seatrial/seatrial/framework/matrix"
	"github.com/seatrial/seatrial/framework/matrix/testdata/sample"
)

func body(t matrix.T, c matrix.Case[sample.Config]) {
	t.Parallel()
	sample.Body(t, c)
}

func TestFirst(t *testing.T) { sample.Mishap(t, "first") }

func TestBoots(t *testing.T) {
	t.Cleanup(func() { sample.Mishap(t, "in a cleanup") })
	sample.Machines.Run(t, body)
	sample.Licences.Run(t, body)
}

func TestBootsAgain(t *testing.T) {
	sample.Mishap(t, "between")
	t.Run("it's (slow)", func(t *testing.T) { sample.Machines.Run(t, body) })
}

func TestLast(t *testing.T) {
	t.Parallel()
	sample.Mishap(t, "last")
}
