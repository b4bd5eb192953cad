package docs_test

import (
	"errors"
	"os"
	"testing"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/verify"
	cachev1 "github.com/seatrial/seatrial/suites/operator/api/v1"
)

func _(t *testing.T, m *framework.Subject[cachev1.Memcached], file *os.File) {
	var result verify.Result
	found := m.TryVerify(t.Context(), verify.All(verify.Into(&result)))
	if err := errors.Join(found, result.Print(file, "junit")); err != nil {
		t.Fatal(err)
	}
}
