package normalize_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/internal/object/normalize"
)

func TestWhichTimesComeFromTheClock(t *testing.T) {
	const year = 365 * 24 * time.Hour
	g, now := NewWithT(t), time.Now()
	in := func(d time.Duration) string { return now.Add(d).Format(time.RFC3339) }
	for text, want := range map[string]bool{in(0): true, in(-year): false, in(year): false, "noon": false} {
		g.Expect(normalize.FromThisRun(text)).To(Equal(want), text)
	}
}
