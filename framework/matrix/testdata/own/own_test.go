package own

import (
	"os"
	"testing"

	"github.com/seatrial/seatrial/framework/matrix"
	"github.com/seatrial/seatrial/framework/matrix/testdata/sample"
)

var sizes = matrix.New("sizes", matrix.Axis("size", matrix.Value[sample.Config]("small")))

func TestSizes(t *testing.T) {
	sample.Mishap(t, "first")
	if os.Getenv("SAMPLE_DO") != "list" {
		sizes.Run(t, func(matrix.T, matrix.Case[sample.Config]) {})
	} else if _, err := sizes.Cases(); err != nil {
		t.Fatal(err)
	}
}
