package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/internal/secret"
)

// commandLine quotes a call of seatrial for the shell. In place of each value of --env, and of each --arg that holds
// a secret, it has a variable that the shell refuses to leave unset.
func commandLine(args []string) string {
	type word struct {
		index        int
		prefix, text string // the prefix is "--arg=" if flag and value are one word
	}
	words, values := make([]string, len(args)), map[string][]word{}
	for i := 0; i < len(args); i++ {
		words[i] = shellescape.Quote(args[i])
		switch flag, value, joined := strings.Cut(args[i], "="); {
		case flag != "--env" && flag != "--arg":
		case joined:
			values[flag] = append(values[flag], word{i, flag + "=", value})
		case i+1 < len(args):
			i++
			values[flag] = append(values[flag], word{i, "", args[i]})
		}
	}
	var known secret.Known
	for _, w := range values["--env"] {
		name, value, _ := strings.Cut(w.text, "=")
		variable := name
		if other := os.Getenv(name); other != "" && other != value { // such as PATH
			variable = "ENV_" + name
		}
		words[w.index] = w.prefix + shellescape.Quote(name+"=") + fromShell(variable)
		if secret.Is(name, value) {
			known.Add(value)
		}
	}
	var given []string
	for _, w := range values["--arg"] {
		given = append(given, w.text)
	}
	for i, shown := range known.Args(given, secret.Hide) {
		w := values["--arg"][i]
		if words[w.index] = w.prefix + shellescape.Quote(w.text); shown != w.text {
			words[w.index] = w.prefix + fromShell(fmt.Sprint("ARG_", i+1))
		}
	}
	return strings.Join(words, " ")
}

var unfitForShell = regexp.MustCompile(`^\d|\W`)

// fromShell is the value of the shell's variable of that name, or of the nearest name that it allows.
func fromShell(name string) string { return `"${` + unfitForShell.ReplaceAllString(name, "_") + `?}"` }
