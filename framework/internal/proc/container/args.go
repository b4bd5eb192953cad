package container

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// A wrapper runs the rest of its command line as a command.
	wrapper = regexp.MustCompile(`^(exec|env|tini|tini-static|dumb-init|catatonit|nohup|go-runner)$`)
	// An interpreter runs the first of its arguments that is no flag.
	interpreter = regexp.MustCompile(`^(python|pypy|node|ruby|perl|php|java|dotnet|sh|bash|ash|dash|zsh)[\d.]*$`)
	shell       = regexp.MustCompile(`^(sh|bash|ash|dash|zsh)$`)
	scriptFlag  = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
	assignment  = regexp.MustCompile(`^\w+=`)
)

// ArgsFor returns the container's arguments once a local program takes the place of the image's.
// Those are Command and Args less the words that start the program: its own name, a wrapper such as
// tini, an interpreter as in "python /app/op.py", or a shell as in `sh -c "exec /manager --flag"`.
func (s Setup) ArgsFor(program string) []string {
	name, words := path.Base(program), slices.Concat(s.Command, s.Args)
	if len(s.Command) == 0 && len(words) > 0 {
		// The image's entry point is not in the pod. Many are scripts that run their arguments, if those are a command.
		if first := path.Base(words[0]); isFlag(words[0]) || first != name && !shell.MatchString(first) {
			return words
		}
	}
	return s.argsIn(words, name)
}

func (s Setup) argsIn(words []string, name string) []string {
	words = unwrap(words)
	if len(words) == 0 {
		return nil
	}
	first, rest := path.Base(words[0]), words[1:]
	if first == name {
		return rest
	}
	if i := slices.IndexFunc(rest, scriptFlag.MatchString); shell.MatchString(first) && i >= 0 && i+1 < len(rest) &&
		!slices.ContainsFunc(rest[:i], func(word string) bool { return !isFlag(word) && word != "pipefail" }) {
		return s.argsInScript(rest[i+1:], name)
	}
	if interpreter.MatchString(first) && interpreter.MatchString(name) {
		return rest
	}
	launches := interpreter.MatchString(first) || path.Ext(first) == ".sh"
	for i, word := range rest {
		// In "/operator manager" the second word is a subcommand, and in "--config /etc/manager" it is a value.
		isPath := strings.Contains(word, "/") && (i == 0 || rest[i-1] == "--" || !isFlag(rest[i-1]))
		if !isFlag(word) && path.Base(word) == name && (launches || isPath) {
			return rest[i+1:]
		}
	}
	if interpreter.MatchString(first) {
		return rest[slices.IndexFunc(rest, func(word string) bool { return !isFlag(word) })+1:]
	}
	return rest
}

// argsInScript takes the command of a script that starts the program, or else its last one.
// The script is the first of the words, and the others are its $0, $1 and so on.
func (s Setup) argsInScript(words []string, name string) []string {
	if words[0] == "--" && len(words) > 1 {
		words = words[1:]
	}
	commands := splitScript(words[0], s.Env, words[1:])
	if len(commands) == 0 {
		return nil
	}
	for _, command := range slices.Backward(commands) {
		if bare := unwrap(command); len(bare) > 0 && path.Base(bare[0]) == name || command[0] == "exec" && len(bare) > 0 {
			return s.argsIn(command, name)
		}
	}
	return s.argsIn(commands[len(commands)-1], name)
}

// unwrap removes wrappers, with their flags and the variables that they set.
func unwrap(words []string) []string {
	wrapped := false
	for len(words) > 0 {
		switch word := words[0]; {
		case assignment.MatchString(word), wrapped && isFlag(word):
		case wrapper.MatchString(path.Base(word)):
			wrapped = true
		default:
			return words
		}
		words = words[1:]
	}
	return nil
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }
