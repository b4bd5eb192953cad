package sizes

import (
	"testing"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/matrix"
)

type config struct{ Size string }

func (c *config) DeepCopy() *config { return new(*c) }

func withSize(size string) fill.Filler[config] { return fill.Set(func(c *config) { c.Size = size }) }

var sizes = matrix.New("sizes", matrix.OpenAxis("size", withSize, "small", "large"))

func TestSizes(t *testing.T) {
	sizes.Run(t, func(t matrix.T, c matrix.Case[config]) {
		if c.Value("size") == "large" {
			t.Fatal("large is broken")
		}
	})
}
