package generated_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/verify/internal/generated"
)

func learn(texts ...string) generated.Patterns {
	samples := make([]generated.Sample, len(texts))
	for i, text := range texts {
		samples[i].Text = text
	}
	return generated.Learn(samples)
}

func alike(ps generated.Patterns, texts ...string) bool {
	first, _ := ps.Mask(texts[0])
	for _, text := range texts {
		if masked, _ := ps.Mask(text); masked != first {
			return false
		}
	}
	return true
}

func drawn(alphabet string, length int) func(*rand.Rand) string {
	return func(r *rand.Rand) string {
		text := make([]byte, length)
		for i := range text {
			text[i] = alphabet[r.IntN(len(alphabet))]
		}
		return string(text)
	}
}

const (
	lower  = "abcdefghijklmnopqrstuvwxyz"
	digits = "0123456789"
)

var generators = map[string]func(*rand.Rand) string{
	"letters":       drawn(lower, 10),
	"suffix":        drawn("bcdfghjklmnpqrstvwxz2456789", 5),
	"alphanumeric":  drawn(lower+strings.ToUpper(lower)+digits, 16),
	"symbols":       drawn(lower+strings.ToUpper(lower)+digits+`!@#$%^&*()-_=+,.;:`, 20),
	"short hash":    drawn("0123456789abcdef", 8),
	"sha256":        func(r *rand.Rand) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, r.Uint64()))) },
	"unpadded hash": func(r *rand.Rand) string { return fmt.Sprintf("%x", r.Uint32()) },
	"decimal hash":  func(r *rand.Rand) string { return fmt.Sprint(r.Uint32()) },
	"base64": func(r *rand.Rand) string {
		return base64.StdEncoding.EncodeToString([]byte(drawn(lower+"\x00\xff\xfe", 25)(r)))
	},
	"clock": func(r *rand.Rand) string { return fmt.Sprintf("2040-01-01T10:%02d:%02dZ", r.IntN(60), r.IntN(60)) },
	"uuid": func(r *rand.Rand) string {
		hex := drawn("0123456789abcdef", 32)(r)
		return strings.Join([]string{hex[:8], hex[8:12], hex[12:16], hex[16:20], hex[20:]}, "-")
	},
}

var files = []string{"%s%.0s", "mode=%.0s%s", "postgres://app:%s@db:5432/app?mode=%s", "[server]\npassword = %s\nmode = %s\n", `{"password":"%s","mode":"%s"}`}

func TestAGeneratedValueIsExcusedAndNothingBesideIt(t *testing.T) {
	for name, generate := range generators {
		t.Run(name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			for range 5 {
				for _, file := range files {
					runs := make([]string, 8)
					for i := range runs {
						runs[i] = fmt.Sprintf(file, generate(r), "new")
					}
					ps := learn(runs[:5]...)
					if !alike(ps, runs...) {
						t.Fatalf("%q are taken to differ", runs)
					}
					wrong := []string{fmt.Sprintf(file, "", "new"), fmt.Sprintf(file, generate(r), "existing")}
					if file == files[0] || file == files[1] {
						wrong = wrong[indexOfWrong[file]:][:1]
					}
					for _, text := range wrong {
						if alike(ps, runs[0], text) {
							t.Fatalf("%q is taken for one of %q", text, runs)
						}
					}
				}
			}
		})
	}
}

// indexOfWrong says which mistake can show in a file that has only the value, or only the mode.
var indexOfWrong = map[string]int{files[0]: 0, files[1]: 1}

func TestARaceIsNotExcused(t *testing.T) {
	for _, outcomes := range [][2]string{
		{"new", "existing"}, {"master", "worker"}, {"db-0", "db-1"}, {"2", "3"}, {"67108864", "134217728"}, {"a,b,c", "c,a,b"}, {"true", "false"},
		{"RollingUpdate", "ScalingUpward"}, {"3fa9c1d2,77b0e4a1", "77b0e4a1,3fa9c1d2"}, {"x=1\ny=2", "y=2\nx=1"}, {"", "k3J9xQ2mZ7"}, {"v1beta1", "v1beta2"},
		{"password=k3J9xQ2mZ7 state=new", "password=8Hq1LmV4tR state=existing"}, {"k3J9xQ2mZ7,new", "8Hq1LmV4tR,old"},
	} {
		a, b := outcomes[0], outcomes[1]
		NewWithT(t).Expect(alike(learn(a, b), a, b)).To(BeFalse(), "%q from two runs", outcomes)
		NewWithT(t).Expect(alike(learn(a, b, a, b, b), a, b)).To(BeFalse(), "%q from five runs", outcomes)
	}
}

func TestANumberIsAVersionOnlyIfItCanBeOneInBothRuns(t *testing.T) {
	within := func(from, to string) func(string) bool { return func(n string) bool { return from <= n && n <= to } }
	first := generated.Sample{Text: "512", IsVersion: within("500", "599")}
	g := NewWithT(t)
	g.Expect(alike(generated.Learn([]generated.Sample{first, {Text: "640", IsVersion: within("600", "699")}}), "512", "1033")).To(BeTrue())
	g.Expect(generated.Learn([]generated.Sample{first, {Text: "256", IsVersion: within("600", "699")}})).To(BeEmpty())
}
