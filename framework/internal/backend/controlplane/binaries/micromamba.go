package binaries

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"
)

// micromamba is the path of that program. It installs conda-forge's builds.
type micromamba string

func (micromamba) String() string { return "conda-forge through micromamba" }

// tethered runs a command, and kills it when the standard input ends, as it does if this process is killed.
const tethered = `exec 8<&0
"$@" 8<&- & command=$!
(read -r _ <&8; kill -s KILL "$command") >/dev/null 2>&1 &
wait "$command"; status=$?
kill "$!" 2>/dev/null
exit "$status"`

func (m micromamba) fetch(ctx context.Context, j job) error {
	prefix := filepath.Join(j.scratch, "env")
	// The programs are statically linked, so their packages' dependencies are not needed.
	args := []string{
		string(m), "create", "--yes", "--quiet", "--no-deps", "--root-prefix", filepath.Join(j.scratch, "root"), "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", "kubernetes-server=" + j.version, "etcd",
	}
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", tethered, "seatrial-fetch"}, args...)...)
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), "MAMBA_REGISTER_ENVS=false"), []*os.File{j.hold}
	tether, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	cmd.Cancel = tether.Close
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", shellescape.QuoteCommand(args), err, bytes.TrimSpace(out))
	}
	for _, program := range programs {
		err := os.Rename(filepath.Join(prefix, "bin", program), filepath.Join(j.scratch, "bin", program))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
