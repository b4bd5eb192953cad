package binaries

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/framework/internal/proc"
)

// micromamba is the path of that program. It installs conda-forge's builds.
type micromamba string

func (micromamba) String() string { return "conda-forge through micromamba" }

func (m micromamba) fetch(ctx context.Context, j job) error {
	prefix := filepath.Join(j.scratch, "env")
	// The programs are statically linked, so their packages' dependencies are not needed.
	args := []string{
		string(m), "create", "--yes", "--quiet", "--no-deps", "--root-prefix", filepath.Join(j.scratch, "root"), "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", "kubernetes-server=" + j.version, "etcd",
	}
	// The user's variables, such as CONDARC, may hold relative paths, so the working directory stays the same.
	const name = "micromamba"
	err := j.group.Start(proc.Program{Name: name, Path: args[0], Args: args[1:], Env: append(os.Environ(), "MAMBA_REGISTER_ENVS=false"), WorkDir: "."})
	if err != nil {
		return err
	}
	err = j.group.Wait(ctx, name)
	exit, ended := errors.AsType[*proc.ExitError](err)
	if !ended {
		return err
	}
	if exit.Status != 0 {
		output, _ := j.group.Log(name, 1<<20)
		return fmt.Errorf("%s: %s\n%s", shellescape.QuoteCommand(args), exit.How(), bytes.TrimSpace(output))
	}
	for _, program := range programs {
		file := filepath.Join(j.scratch, "bin", program)
		err := os.Rename(filepath.Join(prefix, "bin", program), file)
		if err == nil {
			err = os.Chmod(file, 0o755) // a supervised program makes private files, but a cache may be shared
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
