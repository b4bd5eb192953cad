package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/inspection"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/process"
	"github.com/seatrial/seatrial/framework/verify"
	"github.com/seatrial/seatrial/internal/settings"
)

// checkFlags are the flags of seatrial verify that stand for the options of package verify.
type checkFlags struct {
	ignore, known, only, skip []string
	noRollback                bool
	budget                    time.Duration
	older                     string
	olderInstall              []string
}

func (f *checkFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.ignore, "ignore", nil, "an object or field that rightly differs, as `KIND[/NAME][:PATH]` (may be repeated)")
	flags.StringArrayVar(&f.known, "known", nil, "let a finding pass for as long as it occurs, as `ID=REASON` (may be repeated)")
	flags.DurationVar(&f.budget, "budget", 0, "how long the checks may take (default: no limit)")
	flags.StringSliceVar(&f.only, "check", nil, "run only the checks of these `names` (may be repeated)")
	flags.StringSliceVar(&f.skip, "skip", nil, "leave out the checks of these `names` (may be repeated)")
	flags.BoolVar(&f.noRollback, "no-rollback", false, "do not go back from the last step to the first")
	flags.StringVar(&f.older, "upgrade-from", "", "also check the upgrade from an older release: its `program`, as for --operator")
	flags.StringArrayVar(&f.olderInstall, "upgrade-from-install", nil, "the `path` of that release's install manifest, if it is not that of --install (may be repeated)")
}

func (f *checkFlags) checks(command *cobra.Command, choice []process.Option) (c inspection.Checks, err error) {
	chosen, settingsErr := settings.Load()
	c = inspection.Checks{Only: f.only, Skip: f.skip, Budget: f.budget, Replay: chosen.Replay}
	var errs [3]error
	c.Options, errs[0] = f.options()
	c.Older, errs[1] = f.olderRelease(choice)
	if f.budget <= 0 && command.Flags().Changed("budget") {
		errs[2] = fmt.Errorf("--budget %s: want a positive duration such as 10m", f.budget)
	}
	if err := errors.Join(settingsErr, errors.Join(errs[:]...)); err != nil {
		return c, err
	}
	c.Options = append(c.Options, verify.Progress(inspection.Rewording{To: command.ErrOrStderr()}))
	return c, c.Validate()
}

func (f *checkFlags) olderRelease(choice []process.Option) (framework.Option, error) {
	switch {
	case f.older == "" && len(f.olderInstall) > 0:
		return nil, errors.New("--upgrade-from-install needs --upgrade-from")
	case f.older == "":
		return nil, nil
	case slices.Contains(f.olderInstall, "-"):
		return nil, errors.New("--upgrade-from-install cannot come from standard input; name a file")
	}
	program, err := findProgram(f.older)
	if err != nil {
		return nil, fmt.Errorf("--upgrade-from: %w", err)
	}
	if len(f.olderInstall) == 0 {
		return process.Older(program), nil
	}
	if _, err := process.ReadManifest(f.olderInstall...); err != nil {
		return nil, fmt.Errorf("--upgrade-from-install: %w", err)
	}
	return process.Older(append(choice, program, process.Install(f.olderInstall...))...), nil
}

var ignoreForm = regexp.MustCompile(`^(\w+(?:/[^\s]+?)?)(?::([a-z]\w*(?:[.\[].*)?))?$`)

func (f *checkFlags) options() (opts []verify.Option, err error) {
	if f.noRollback {
		opts = append(opts, verify.WithoutRollback())
	}
	for _, text := range f.known {
		id, reason, ok := strings.Cut(text, "=")
		if !ok {
			return nil, fmt.Errorf("--known %q: want ID=REASON, with the id of a finding", text)
		}
		opts = append(opts, verify.Known(id, reason))
	}
	for _, text := range f.ignore {
		switch parts := ignoreForm.FindStringSubmatch(text); {
		case parts == nil:
			return nil, fmt.Errorf("--ignore %q: want KIND[/NAME][:PATH], as in Secret/credentials:data[password]", text)
		case parts[2] == "":
			opts = append(opts, verify.Ignoring(parts[1]))
		default:
			opts = append(opts, verify.Ignoring(parts[1], parts[2]))
		}
	}
	return opts, nil
}
