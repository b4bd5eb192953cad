package fill_test

import (
	"fmt"
	"log/slog"
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/fillers/fill"
)

// readAs returns the value that FromEnv hands to a filler function, printed.
func readAs[V fill.Value]() (text string, err error) {
	_, err = fill.Apply(&corev1.Pod{}, fill.FromEnv("FILL_VALUE", func(v V) podFiller {
		text = fmt.Sprint(v)
		if stringer, ok := any(&v).(fmt.Stringer); ok {
			text = stringer.String()
		}
		return WithHost("a")
	}))
	return text, err
}

func TestAVariableIsReadAsItsType(t *testing.T) {
	for _, c := range []struct {
		read                func() (string, error)
		text, want, refusal string
	}{
		{read: readAs[time.Duration], text: "5m", want: "5m0s"},
		{read: readAs[time.Duration], text: "0", want: "0s"},
		{read: readAs[time.Duration], text: "300", refusal: "is not a duration with a unit"},
		{read: readAs[metav1.Duration], text: "90s\r\n", want: "&Duration{Duration:1m30s,}"},
		{read: readAs[metav1.Duration], text: "300", refusal: "is not a duration with a unit"},
		{read: readAs[resource.Quantity], text: "10Gi", want: "10Gi"},
		{read: readAs[resource.Quantity], text: "10GB", refusal: "is not a resource.Quantity"},
		{read: readAs[resource.Quantity], text: "null", refusal: "is not a resource.Quantity"},
		{read: readAs[intstr.IntOrString], text: "25%", want: "25%"},
		{read: readAs[intstr.IntOrString], text: "3000000000", refusal: "is not a whole number that fits an int32"},
		{read: readAs[slog.Level], text: "warn", want: "WARN"},
		{read: readAs[slog.Level], text: "loud", refusal: "is not a slog.Level"},
		{read: readAs[int64], text: "300", want: "300"},
		{read: readAs[int32], text: "08", want: "8"},
		{read: readAs[int32], text: "0644", refusal: "could be octal"},
		{read: readAs[os.FileMode], text: "0644", refusal: "could be octal"},
		{read: readAs[int], text: "0x10", refusal: "is not a whole number"},
		{read: readAs[uint16], text: "65536", refusal: "is not a whole number that fits a uint16"},
		{read: readAs[uint16], text: "-1", refusal: "is not a whole number that fits a uint16"},
		{read: readAs[float64], text: "0.5", want: "0.5"},
		{read: readAs[float64], text: "NaN", refusal: "is not a number"},
	} {
		t.Run(c.text, func(t *testing.T) {
			t.Setenv("FILL_VALUE", c.text)
			if c.refusal == "" {
				NewWithT(t).Expect(c.read()).To(Equal(c.want))
				return
			}
			_, err := c.read()
			NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring("$FILL_VALUE"), ContainSubstring("%q %s", c.text, c.refusal))))
		})
	}
}
