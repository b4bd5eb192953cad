package proc

import (
	"bytes"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"sync"
)

// shellVariable matches an entry of an environment whose name every shell knows.
var shellVariable = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*=`)

// shellDropsOtherNames is true of dash, the /bin/sh of Debian and Ubuntu. The shells of macOS and Alpine pass them on.
var shellDropsOtherNames = sync.OnceValue(func() bool {
	const entry = "a.b=c"
	shell := exec.Command("/bin/sh", "-c", "/usr/bin/env")
	shell.Env = []string{entry}
	passed, _ := shell.Output() // a shell that does not run is reported when the supervisor starts
	return !bytes.Contains(passed, []byte(entry))
})

// throughShell returns the command and environment to give the supervisor, so that the program gets all of env.
// A container may have a variable such as discovery.type. It travels as the value of another, which env(1) unpacks
// by itself, so no value shows in the list of processes.
func throughShell(command, env []string) (supervised, carried []string) {
	var unset, set string
	carried = append([]string{}, env...) // nil would inherit
	for i, entry := range env {
		if !shellVariable.MatchString(entry) && shellDropsOtherNames() {
			name := fmt.Sprintf("_carried%d", i)
			carried[i], unset, set = name+"="+entry, unset+"-u "+name+" ", set+" ${"+name+"}"
		}
	}
	if set == "" {
		return command, carried
	}
	// Without nice, which changes nothing here, env would take a path that has a = for one more variable.
	return slices.Concat([]string{"/usr/bin/env", "-S", unset + "--" + set, "/usr/bin/nice", "-n", "0"}, command), carried
}
