package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/child"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/inspection"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/process"
	"github.com/seatrial/seatrial/framework/verify"
)

func newExecCommand() *cobra.Command {
	var operator operatorFlags
	command := &cobra.Command{
		Use:   "exec [--install PATH --operator PROGRAM] -- COMMAND...",
		Short: "Run kuttl, chainsaw, helm or kubectl on a throwaway cluster",
		Long: `Exec starts a cluster, runs a command with KUBECONFIG set, and removes the cluster.
Workloads get pods in every namespace, but no container runs, so it needs no
container engine. With --operator, that program runs beside the command with the
rights and webhooks of its install manifest, and sees every namespace.

It exits as the command does. It exits 1 if the operator ends or lacks a right, and
2 for a wrong call or a cluster that does not start.`,
		Example: `  seatrial exec -- kubectl apply -f app.yaml
  seatrial exec --install dist/install.yaml --operator ./cmd -- kubectl kuttl test tests/e2e`,
		RunE: func(command *cobra.Command, words []string) error {
			if len(words) == 0 {
				return errors.New("name a command, as in: seatrial exec -- kubectl get nodes")
			}
			if _, err := exec.LookPath(words[0]); err != nil {
				return fmt.Errorf("the command cannot be run: %w", err)
			}
			cluster, err := describeCluster(&operator)
			if err != nil {
				return err
			}
			return tidily(command.Context(), func() error { return cluster.run(command.Context(), words) })
		},
	}
	operator.add(command)
	command.Flags().SetInterspersed(false) // the flags after the command's name are its own
	return command
}

// throwaway describes the cluster of one command.
type throwaway struct {
	env      []framework.EnvOption
	trial    []framework.Option
	operator bool
	manifest process.Manifest // what is installed when there is no operator
}

func describeCluster(flags *operatorFlags) (c throwaway, err error) {
	c.env, c.operator = []framework.EnvOption{envtest.Backend(), framework.WithWholeClusters()}, flags.program != ""
	if c.trial, err = flags.trialOptions(); err != nil {
		return c, err
	}
	if c.operator {
		operator, err := flags.operator()
		c.env = append(c.env, operator)
		return c, err
	}
	if err := flags.checkWithoutProgram(); err != nil || len(flags.install) == 0 {
		return c, err
	}
	c.manifest, err = process.ReadManifest(flags.install...)
	c.env = append(c.env, framework.WithCRDs(c.manifest.CRDs...))
	return c, err
}

func (c throwaway) run(ctx context.Context, words []string) (err error) {
	env := framework.NewEnv(c.env...)
	// Stop closes the trial without judging it, as the command is the judge.
	defer func() { complain(env.Stop(context.WithoutCancel(ctx))) }()
	trial, err := env.Open(ctx, c.trial...)
	var kubeconfig string
	if err == nil {
		kubeconfig, err = c.start(ctx, trial)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		if trial != nil {
			closeFailed(ctx, trial)
		}
		return verdictOn(err)
	}
	command := exec.Command(words[0], words[1:]...)
	// kubectl would leave a directory in the home for each cluster's address.
	command.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig, "KUBECACHEDIR="+filepath.Join(filepath.Dir(kubeconfig), "kubectl-cache"))
	takeSignals(ctx)
	running, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(trial.Context(), stop)()
	status, err := child.Run(running, command)
	switch {
	case err != nil:
		return fmt.Errorf("the command cannot be run: %w", err)
	case trial.Context().Err() != nil:
		defer closeFailed(ctx, trial)
		return verdictOn(fmt.Errorf("while the command ran: %w", trial.TrySettle(ctx))) // which reports why the trial has ended
	case status == 128+int(syscall.SIGINT): // the person has seen enough
		return exitStatus(status)
	case status != 0:
		ended := fmt.Errorf("the command ended with status %d", status)
		if report := trial.Review(ended); report.Error() != ended.Error() {
			tell(report)
		}
		closeFailed(ctx, trial)
		return exitStatus(status)
	}
	tell(trial.Review(nil))
	return nil
}

// tell prints a report that has no bearing on the exit status.
func tell(report error) {
	if report != nil {
		fmt.Fprintln(os.Stderr, "seatrial:", inspection.Reword(report.Error()))
	}
}

// closeFailed saves the artefacts of a trial that has returned an error.
func closeFailed(ctx context.Context, trial *framework.Trial) {
	complain(trial.Close(context.WithoutCancel(ctx)))
}

// verdictOn rewords an error of the trial, and makes a refusal of one that is the operator's doing.
func verdictOn(err error) error {
	reworded := inspection.RewordError(err)
	if len(verify.ResultOf(err).Findings) > 0 {
		return refusal{reworded}
	}
	return reworded
}

func (c throwaway) start(ctx context.Context, trial *framework.Trial) (kubeconfig string, err error) {
	if kubeconfig, err = trial.TryKubeconfig(ctx); err != nil {
		return "", err
	}
	if c.operator { // the command may need its webhooks at once
		return kubeconfig, trial.TrySettle(ctx)
	}
	if err := c.install(ctx, kubeconfig); err != nil {
		return "", trial.Review(err)
	}
	return kubeconfig, nil
}

// install creates the manifest's objects, and names those that it cannot.
func (c throwaway) install(ctx context.Context, kubeconfig string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	cluster, err := client.New(config, client.Options{})
	if err != nil {
		return err
	}
	leftOut := c.manifest.LeftOut
	for _, obj := range c.manifest.Objects {
		name := fmt.Sprintf("%s %q", obj.GetKind(), obj.GetName())
		if err := client.IgnoreAlreadyExists(cluster.Create(ctx, obj)); meta.IsNoMatchError(err) {
			leftOut = append(leftOut, name+", whose CRD is missing")
		} else if err != nil {
			return fmt.Errorf("install %s: %w", name, err)
		}
	}
	if len(leftOut) > 0 {
		fmt.Fprintln(os.Stderr, "seatrial: left out of the install manifest:", strings.Join(leftOut, "; "))
	}
	return nil
}
