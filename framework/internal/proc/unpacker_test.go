package proc

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestWithoutAnUnpackerOnlyAVariableThatNeedsOneIsRefused(t *testing.T) {
	const likeBusyBox = "false"
	g := NewWithT(t)
	_, _, err := throughShell(likeBusyBox, []string{"/bin/store"}, []string{"PLAIN=1", "store.password=hunter2"})
	g.Expect(err).To(MatchError(And(ContainSubstring(`"store.password" needs false -S`), Not(ContainSubstring("hunter2")))))

	t.Setenv("INPUT_DRY-RUN", "true")
	t.Setenv("PLAIN", "1")
	command, env, err := throughShell(likeBusyBox, []string{"/bin/go"}, ToolEnv())
	g.Expect(command, err).To(Equal([]string{"/bin/go"}))
	g.Expect(env).To(ContainElement("PLAIN=1"))
}

func TestNoValueGoesIntoTheSupervisorsArguments(t *testing.T) {
	command, _, err := throughShell("/usr/bin/env", []string{"/bin/store"}, []string{"store.password=hunter2"})
	NewWithT(t).Expect(command, err).To(And(ContainElement("/bin/store"), Not(ContainElement(ContainSubstring("hunter2")))))
}
