package binaries

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/seatrial/seatrial/framework/internal/proc"
)

// conda installs conda-forge's builds with micromamba.
type conda struct{}

func (conda) String() string { return "conda-forge" }

func (conda) fetch(ctx context.Context, j job) error {
	prefix := j.scratch.File("env")
	err := j.run(ctx, proc.Program{
		Name: "micromamba", Path: "micromamba",
		// The programs are statically linked, so their packages' dependencies are not needed.
		Args: []string{
			"create", "--yes", "--quiet", "--no-deps", "--root-prefix", j.scratch.File("root"), "--prefix", prefix,
			"--override-channels", "--channel", "conda-forge", "kubernetes-server=" + j.version, "etcd",
		},
		// The user's variables, such as CONDARC, may hold relative paths, so the working directory stays the same.
		Env: append(proc.ToolEnv(), "MAMBA_REGISTER_ENVS=false"), WorkDir: ".",
	})
	if err != nil {
		return fmt.Errorf("could not install kubernetes-server=%s: %w", j.version, err)
	}
	for _, program := range j.wanted() {
		if err := j.deliver(program, filepath.Join(prefix, "bin", program)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
