package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/process"
	"github.com/seatrial/seatrial/framework/standin"
)

// operatorFlags are the flags that verify and exec share. They stand for the options of package process.
type operatorFlags struct {
	install, args, env, standins   []string
	program, deployment, container string
	quiet                          time.Duration
}

func (f *operatorFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.install, "install", nil, "the install manifest: a `path` to a file or directory, or - for standard input (may be repeated)")
	flags.StringVar(&f.program, "operator", "", "the operator: an executable `program`, or the directory of a Go main package")
	flags.StringVar(&f.deployment, "deployment", "", "the `name` of the operator's Deployment, if the manifest has several")
	flags.StringVar(&f.container, "container", "", "the `name` of the operator's container, if its pod has several")
	flags.StringArrayVar(&f.args, "arg", nil, "an `argument` for the operator, after those of its container (may be repeated)")
	flags.StringArrayVar(&f.env, "env", nil, "a variable for the operator, as `NAME=VALUE` (may be repeated)")
	flags.StringArrayVar(&f.standins, "standins", nil, "a `file` that says how pods answer the operator (may be repeated)")
}

// checkWithoutProgram refuses the flags that would have no effect.
func (f *operatorFlags) checkWithoutProgram() error {
	if f.deployment+f.container != "" || len(f.args)+len(f.env) > 0 {
		return errors.New("--deployment, --container, --arg and --env need --operator")
	}
	return nil
}

func (f *operatorFlags) operator() (framework.EnvOption, error) {
	switch {
	case f.program == "":
		return nil, errors.New("name the operator with --operator: an executable, or the directory of a Go main package")
	case len(f.install) == 0:
		return nil, errors.New("name the operator's install manifest with --install")
	}
	program, err := findProgram(f.program)
	if err != nil {
		return nil, fmt.Errorf("--operator: %w", err)
	}
	opts := []process.Option{program, process.Install(f.install...), process.Args(f.args...)}
	opts = append(opts, f.choice()...)
	if f.quiet != 0 {
		opts = append(opts, process.Quiet(f.quiet))
	}
	for i, variable := range f.env {
		name, value, ok := strings.Cut(variable, "=")
		if !ok || name == "" { // which is not shown, as it may be a secret that has lost its name
			return nil, fmt.Errorf("--env number %d does not have the form NAME=VALUE", i+1)
		}
		opts = append(opts, process.Env(name, value))
	}
	return process.Operator(opts...), nil
}

// choice says which container of a manifest is the operator.
func (f *operatorFlags) choice() (opts []process.Option) {
	if f.deployment != "" {
		opts = append(opts, process.Deployment(f.deployment))
	}
	if f.container != "" {
		opts = append(opts, process.Container(f.container))
	}
	return opts
}

// findProgram takes a bare name for a file of the working directory if there is one, and else looks in PATH.
func findProgram(name string) (process.Option, error) {
	info, err := os.Stat(name)
	if err != nil && !strings.Contains(name, "/") {
		found, err := exec.LookPath(name)
		return process.Binary(found), err
	}
	if err != nil {
		return nil, err
	}
	path, err := filepath.Abs(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return process.Build(path), nil
	case filepath.Ext(name) == ".go":
		return nil, fmt.Errorf("%s is a source file; name its directory, %s", name, filepath.Dir(name))
	case info.Mode()&0o111 == 0:
		return nil, fmt.Errorf("%s is not executable; give it a #! line if it is a script, and chmod +x", name)
	}
	return process.Binary(path), nil
}

func (f *operatorFlags) trialOptions() (opts []framework.Option, err error) {
	for _, file := range f.standins {
		standins, err := standin.FromFile(file)
		if err != nil {
			return nil, err
		}
		opts = append(opts, standins)
	}
	return opts, nil
}
