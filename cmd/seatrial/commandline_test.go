package main

import (
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheShellMakesTheSameCallOfACommandLineThatShowsNoSecret(t *testing.T) {
	g := NewWithT(t)
	args := []string{
		"verify", "it's $HOME.yaml", "--ignore", "Secret/a:data[*]", "--env", "MODE=tulip one", "--env=db.pass=tulip'two", "--env", "API_TOKEN=tulip-three",
		"--arg", "--env", "--arg=--level=debug", "--arg=--password", "--arg", "tulip4", "--arg=--token=tulip5", "--arg", "--header=tulip-three", "--env", "PATH=/tulip", "",
	}
	line := commandLine(args)
	g.Expect(line).NotTo(ContainSubstring("tulip"))
	g.Expect(line).To(ContainSubstring("--arg=--level=debug"))

	shell := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+line)
	shell.Env = []string{"MODE=tulip one", "db_pass=tulip'two", "API_TOKEN=tulip-three", "ENV_PATH=/tulip", "ARG_4=tulip4", "ARG_5=--token=tulip5", "ARG_6=--header=tulip-three"}
	g.Expect(shell.Output()).To(BeEquivalentTo(strings.Join(args, "\n") + "\n"))

	unset := exec.CommandContext(t.Context(), "sh", "-c", "echo "+line)
	unset.Env = []string{}
	said, err := unset.CombinedOutput()
	g.Expect(err).To(HaveOccurred())
	g.Expect(string(said)).To(ContainSubstring("MODE"))
}
