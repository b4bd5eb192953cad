package binaries

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/framework/internal/proc"
	"github.com/seatrial/seatrial/internal/settings"
)

// source supplies binaries.
type source interface {
	fmt.Stringer
	// fetch delivers those of the wanted programs that the source has. The first line of an error says enough by itself.
	fetch(context.Context, job) error
}

func sourcesOf(s settings.Settings) (sources []source) {
	names := s.AssetSources
	if len(names) == 0 {
		names = settings.AssetSources
	}
	byName := map[settings.AssetSource]source{
		settings.Conda:   conda{},
		settings.Release: officialReleases,
		settings.Build:   build{os: runtime.GOOS, arch: runtime.GOARCH},
	}
	for _, name := range names {
		sources = append(sources, byName[name])
	}
	return sources
}

// run runs a program from PATH to its end. Its output is the scratch group's log of that name.
func (j job) run(ctx context.Context, p proc.Program) error {
	command := p.Path
	var err error
	if p.Path, err = exec.LookPath(command); err != nil {
		return fmt.Errorf("%s is not installed, or not on PATH", command)
	}
	if err := j.scratch.Start(p); err != nil {
		return err
	}
	err = j.scratch.Wait(ctx, p.Name)
	exit, ended := errors.AsType[*proc.ExitError](err)
	if !ended {
		return err
	}
	if exit.Status == 0 {
		return nil
	}
	output, _ := j.scratch.Log(p.Name, 4<<10)
	return fmt.Errorf("%s %s\n%s\n%s", command, exit.How(), shellescape.QuoteCommand(append([]string{command}, p.Args...)), bytes.TrimSpace(output))
}
