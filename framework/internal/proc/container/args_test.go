package container_test

import (
	"slices"
	"testing"

	"github.com/seatrial/seatrial/framework/internal/proc/container"
)

func TestArgsFor(t *testing.T) {
	type w = []string
	for name, c := range map[string]struct {
		program             string
		command, args, want w
	}{
		"nothing":                       {"op", nil, nil, nil},
		"the image's entry point":       {"op", nil, w{"serve", "--a"}, w{"serve", "--a"}},
		"another name":                  {"/tmp/op", w{"/manager", "--a"}, w{"--b"}, w{"--a", "--b"}},
		"a subcommand of that name":     {"bin/manager", w{"/operator", "manager"}, w{"--a"}, w{"manager", "--a"}},
		"a value of that name":          {"manager", w{"/op", "--config", "/etc/manager"}, nil, w{"--config", "/etc/manager"}},
		"the name in the arguments":     {"/bin/redis-server", nil, w{"redis-server", "/r.conf"}, w{"/r.conf"}},
		"an interpreter":                {"./op.py", w{"python", "-u", "/app/op.py"}, w{"--a"}, w{"--a"}},
		"a script of another name":      {"local.py", w{"python3", "-m", "op", "--a"}, nil, w{"--a"}},
		"the interpreter itself":        {"/usr/bin/python3", w{"python", "/app/op.py"}, nil, w{"/app/op.py"}},
		"a wrapper":                     {"op", w{"/sbin/tini", "--", "/manager"}, w{"--a"}, w{"--a"}},
		"an entry script":               {"etcd", w{"/entry.sh", "etcd", "--a"}, nil, w{"--a"}},
		"a shell":                       {"op", w{"sh", "-c", "exec /manager --a 'b c'"}, nil, w{"--a", "b c"}},
		"a script in the arguments":     {"op", w{"/bin/bash", "-ec"}, w{"# go\nset -x\nL=2; /manager \\\n --n=$NS \"--l=${L} \\$\" ${NO:-d} 2>&1\n"}, w{"--n=shop", "--l=2 $", "d"}},
		"the parameters of a script":    {"op", w{"sh", "-c", `exec /manager "$@"`, "sh"}, w{"--a b"}, w{"--a b"}},
		"a command before the last":     {"db", w{"sh", "-c", "mkdir /d && db --dir /d | tee log"}, nil, w{"--dir", "/d"}},
		"a shell with no script":        {"op", w{"sh", "-c", ""}, nil, nil},
		"a flag -c of a shell's script": {"op.sh", w{"sh", "/op.sh", "-c", "conf"}, nil, w{"-c", "conf"}},
	} {
		if got := (container.Setup{Command: c.command, Args: c.args, Env: w{"NS=shop"}}).ArgsFor(c.program); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
