// Package process runs an operator as the program that it ships as, in any language and with any version of
// any library. Each trial gets an unchanged process of its own, with the arguments, environment, files, rights
// and webhooks of the operator's install manifest.
//
//	var env = framework.NewEnv(envtest.Backend(),
//		process.Operator(process.Build("../cmd"), process.Install("../dist/install.yaml")))
//
// The tests need not import the operator, so they can be a module of their own, and leave its go.mod alone.
// Fillers, waits, matchers, faults and the checks of package verify work as they do with [framework.WithControllers].
//
// Where Linux lets a user have namespaces, the process runs in a sandbox. It then finds an ordinary in-cluster
// config, and reaches nothing but the API server and the trial's stand-ins. Elsewhere it gets a kubeconfig, and trials take turns.
package process

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/engine/setup"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess"
)

// Option describes the operator. Pass options on, and do not call them: their argument is private.
type Option func(*subprocess.Spec) error

// Operator runs a program as the operator of every trial. It needs [Install], and [Build] or [Binary]. An Env has at most one.
func Operator(opts ...Option) framework.EnvOption {
	return func(e *setup.Env) error {
		if e.Program != nil {
			return errors.New("process.Operator is given twice; an Env runs one operator")
		}
		e.Program = &subprocess.Spec{}
		return describe(e.Program, opts)
	}
}

func describe(spec *subprocess.Spec, opts []Option) error {
	var errs []error
	for _, opt := range opts {
		errs = append(errs, opt(spec))
	}
	return errors.Join(errs...)
}

// Older runs another release of the Env's operator in one trial. It is for verify.UpgradeSafe.
//
//	process.Older(process.Binary("bin/manager-1.4"), process.Install("dist/install-1.4.yaml"))
//
// The release has the Env's program, manifest and [Quiet] unless it is given its own. It has the Env's variables,
// but not its [Args]. The cluster keeps the CRDs, the cluster-scoped objects and the webhooks of the Env's manifest.
func Older(opts ...Option) framework.Option {
	spec := &subprocess.Spec{}
	err := describe(spec, opts)
	if len(opts) == 0 {
		err = errors.New("process.Older has no option, so it is the Env's own operator; name its program with process.Binary or process.Build")
	}
	return func(o *engine.Options) { o.Program, o.Err = spec, errors.Join(o.Err, err) }
}

// Build compiles the Go main package in a directory, once, with the go.mod of its own module. The program runs in the root of that module.
func Build(dir string) Option {
	return program(func(s *subprocess.Spec) { s.Package = dir })
}

// Binary runs any executable, which is looked up in PATH if it is a bare name. It takes the place of the first
// word of the container's command, and args, if there are any, that of the other words. The container's args follow.
//
//	process.Binary("python3", "../operator/main.py")
func Binary(path string, args ...string) Option {
	return program(func(s *subprocess.Spec) { s.Binary, s.Command = path, args })
}

func program(set func(*subprocess.Spec)) Option {
	return func(s *subprocess.Spec) error {
		if s.Package != "" || s.Binary != "" {
			return errors.New("process.Operator has two programs; give it one of process.Build and process.Binary")
		}
		set(s)
		return nil
	}
}

// Install reads the operator's install manifest from files, from folders, or for "-" from standard input. A second use adds to the first.
func Install(paths ...string) Option {
	return func(s *subprocess.Spec) error { s.Paths = append(s.Paths, paths...); return nil }
}

// Deployment names the operator's, in a manifest that has several.
func Deployment(name string) Option {
	return func(s *subprocess.Spec) error { s.Choice.Deployment = name; return nil }
}

// Container names the operator's, in a Deployment that has several. The default is that of
// the annotation kubectl.kubernetes.io/default-container, or else the one called manager.
func Container(name string) Option {
	return func(s *subprocess.Spec) error { s.Choice.Container = name; return nil }
}

// Args adds arguments after those of the container.
func Args(args ...string) Option {
	return func(s *subprocess.Spec) error { s.Args = append(s.Args, args...); return nil }
}

// Env sets a variable, in place of any value that the container gives it. The process inherits none but PATH.
func Env(name, value string) Option {
	return func(s *subprocess.Spec) error {
		s.Env = append(s.Env, name+"="+value)
		return checkName(name)
	}
}

func checkName(name string) error {
	if name == "" || strings.ContainsAny(name, "=\x00") {
		return fmt.Errorf("%q is no name of an environment variable", name)
	}
	return nil
}

// Quiet sets how long an operator without metrics must do nothing before it counts as settled.
// The default is half a second. Make it longer than the operator's longest pause within a reconcile.
func Quiet(period time.Duration) Option {
	return func(s *subprocess.Spec) error {
		if s.Quiet = period; period <= 0 {
			return fmt.Errorf("process.Quiet(%s): the period must be positive", period)
		}
		return nil
	}
}

// WithEnv is [Env] for one trial and its side trials.
func WithEnv(name, value string) framework.Option {
	return func(o *engine.Options) {
		o.ProgramEnv, o.Err = append(o.ProgramEnv, name+"="+value), errors.Join(o.Err, checkName(name))
	}
}

// NeedsSandbox skips the test, with the reason, where there is no sandbox. It is for an operator that can run only in a pod.
func NeedsSandbox() framework.Option {
	return func(o *engine.Options) { o.NeedsSandbox = true }
}
