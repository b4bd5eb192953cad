package proc

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

var shellName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// lostInShell reports whether a shell drops or resets an entry of its environment, as dash and BusyBox do.
func lostInShell(entry string) bool {
	name, _, isVariable := strings.Cut(entry, "=")
	return isVariable && name != "" && (!shellName.MatchString(name) || slices.Contains([]string{"IFS", "OPTIND", "PPID"}, name))
}

// ToolEnv returns this process's environment for a build tool, which has no use for a variable that a shell would lose.
func ToolEnv() []string {
	return slices.DeleteFunc(os.Environ(), lostInShell)
}

// throughShell returns the command and environment to give the supervisor, so that the program gets all of its variables.
// A container may have one such as discovery.type. That travels as the value of another, which the unpacker, an env(1),
// expands by itself, so that no value shows in the list of processes.
func throughShell(unpacker string, command, env []string) (supervised, carried []string, err error) {
	var unset, set, name string
	carried = append([]string{}, env...) // nil would inherit
	for i, entry := range env {
		if lostInShell(entry) {
			carrier := fmt.Sprintf("_carried%d", i)
			carried[i], unset, set = carrier+"="+entry, unset+"-u "+carrier+" ", set+" ${"+carrier+"}"
			name, _, _ = strings.Cut(entry, "=")
		}
	}
	if set == "" {
		return command, carried, nil
	}
	if err := exec.Command(unpacker, "-S", unpacker).Run(); err != nil {
		return nil, nil, fmt.Errorf("a variable with a name such as %q needs %s -S, which fails here (%w); install GNU coreutils", name, unpacker, err)
	}
	if strings.Contains(command[0], "=") { // env would take it for one more variable
		command = append([]string{"/usr/bin/nice", "-n", "0"}, command...)
	}
	return append([]string{unpacker, "-S", unset + "--" + set}, command...), carried, nil
}
