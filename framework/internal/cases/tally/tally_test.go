package tally_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestARunThatTestedNothingFails(t *testing.T) {
	binary, err := os.Executable()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())

	plain := func(args ...string) []string { return append([]string{binary, "-test.run"}, args...) }
	parallel := func(focus string) []string {
		return []string{"go", "tool", "ginkgo", "--procs=3", "--focus=" + focus, binary, "--", "-test.run=Specs"}
	}
	const nothing = `no trial ran, which is a failure because CI is set\s+`
	for name, c := range map[string]struct {
		command   []string
		variables string
		failure   string
	}{
		"all skipped":                  {plain("Lacking"), "CI=true", nothing + "1 trial skipped: needs .*: this backend is bare"},
		"all skipped, with Main":       {plain("Lacking"), "CI=true SAMPLE_MAIN=1", nothing},
		"a wrapped parallel subtest":   {plain("Wrapped"), "CI=true", nothing},
		"the rest skipped by the test": {plain("Lacking|GivingUp"), "CI=true", nothing},
		"only skipped by the test":     {plain("GivingUp"), "CI=true", ""},
		"outside CI":                   {plain("Lacking"), "CI=false SAMPLE_MAIN=1", ""},
		"a later trial of another Env": {plain("Lacking|Wrapped|Running"), "CI=true SAMPLE_MAIN=1", ""},
		"all specs skipped":            {plain("Specs", "-ginkgo.focus=lacking"), "CI=true", nothing + "3 trials skipped"},
		"some specs skipped":           {plain("Specs"), "CI=true SAMPLE_MAIN=1", ""},
		"all processes skipped":        {parallel("lacking"), "CI=true", nothing + "3 trials skipped"},
		"some processes skipped":       {parallel("."), "CI=true SAMPLE_MAIN=1", ""},
		"a replay of no sweep":         {plain("Running"), "SEATRIAL_REPLAY=restart:create:Secret:a:1", "replayed nothing"},
		"updating golden files in CI":  {plain("Running"), "CI=true SEATRIAL_UPDATE_GOLDEN=1", "refused because CI is set"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), c.command[0], c.command[1:]...)
			cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SEATRIAL_") })
			cmd.Env = append(cmd.Env, sampleVariable+"=1", "GORACE=atexit_sleep_ms=0") // the race detector would wait a second
			cmd.Env = append(cmd.Env, strings.Fields(c.variables)...)
			output, err := cmd.CombinedOutput()
			NewWithT(t).Expect(err == nil).To(Equal(c.failure == ""), string(output))
			NewWithT(t).Expect(string(output)).To(MatchRegexp(c.failure))
		})
	}
}
