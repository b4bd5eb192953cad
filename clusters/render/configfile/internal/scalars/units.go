package scalars

import (
	"math"
	"math/big"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Unit is a format that an integer may declare in a schema.
type Unit string

// Storage is read in bytes, a Duration in milliseconds, and a Quantity as Kubernetes reads one.
const (
	Storage  Unit = "storage"
	Duration Unit = "duration"
	Quantity Unit = "quantity"
)

// Known reports whether u is one of the units.
func (u Unit) Known() bool { return units[u] != nil }

var units = map[Unit]func(string) (int64, bool){
	Storage: scaled(map[string]int64{
		"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40, "p": 1 << 50, "e": 1 << 60,
		"kb": 1 << 10, "mb": 1 << 20, "gb": 1 << 30, "tb": 1 << 40, "pb": 1 << 50, "eb": 1 << 60,
	}),
	Duration: scaled(map[string]int64{
		"ms": 1, "s": 1000, "m": 60_000, "min": 60_000, "h": 3_600_000, "hour": 3_600_000, "d": 86_400_000, "day": 86_400_000,
	}),
	Quantity: quantity,
}

var withUnit = regexp.MustCompile(`^([-+]?\d{1,20}) ?([a-z]+)$`)

func scaled(factors map[string]int64) func(string) (int64, bool) {
	return func(text string) (int64, bool) {
		m := withUnit.FindStringSubmatch(strings.ToLower(text))
		if m == nil || factors[m[2]] == 0 {
			return 0, false
		}
		n, _ := new(big.Int).SetString(m[1], 10)
		n.Mul(n, big.NewInt(factors[m[2]]))
		return n.Int64(), n.IsInt64()
	}
}

// longExponent matches quantities that would take long to compute and cannot be integers of 64 bits.
var longExponent = regexp.MustCompile(`[eE][-+]?\d{3}`)

func quantity(text string) (int64, bool) {
	if len(text) > 64 || longExponent.MatchString(text) {
		return 0, false
	}
	q, err := resource.ParseQuantity(text)
	return q.Value(), err == nil && q.CmpInt64(math.MaxInt64) < 0 && q.CmpInt64(-math.MaxInt64) > 0
}
