package cases

import (
	"errors"
	"runtime/debug"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/settings"
)

func TestTheExitOfATestMainIsRecorded(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	process, err := Watch(results.GoTest, settings.Settings{Results: dir})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		current.Process = nil
		g.Expect(debug.SetCrashOutput(nil, debug.CrashOptions{})).To(Succeed())
	})
	g.Expect([]error{process.End(), Exiting(0, nil)}).To(HaveEach(Succeed()))
	g.Expect(results.Merge([]string{dir}, nil)).To(HaveField("Jobs", BeEmpty()))

	g.Expect([]error{Exiting(1, nil), Exiting(0, errors.New("kind did not stop"))}).To(HaveEach(Succeed()))
	g.Expect(results.Merge([]string{dir}, nil)).To(HaveField("Jobs", ConsistOf(HaveField("Problems", ContainElements(
		ContainSubstring("failed outside the cases"), ContainSubstring("kind did not stop"),
	)))))
}
