package main

import (
	"fmt"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/internal/settings"
)

func newUpCommand() *cobra.Command {
	var opts envtest.UpOptions
	cmd := &cobra.Command{
		Use:   "up [VERSION]",
		Short: "Start a warm control plane for test runs to attach to",
		Long: `Start a control plane that stays up, unless one runs for that Kubernetes version.
Test runs attach to it when SEATRIAL_WARM=true. VERSION defaults to SEATRIAL_K8S_VERSION.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := settings.Load(); err != nil {
				return err
			}
			if opts.Idle <= 0 {
				return fmt.Errorf("--idle %s: want a positive duration such as 30m", opts.Idle)
			}
			exports := "SEATRIAL_WARM=true"
			if len(args) == 1 {
				var err error
				if opts.Version, err = settings.ParseVersion(args[0]); err != nil {
					return fmt.Errorf("version %q: %w", args[0], err)
				}
				exports += " SEATRIAL_K8S_VERSION=" + opts.Version
			}
			opts.Progress = cmd.ErrOrStderr()
			var plane envtest.Plane
			if err := tidily(cmd.Context(), func() (err error) {
				plane, err = envtest.Up(cmd.Context(), opts)
				return err
			}); err != nil {
				return refusal{err}
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Control plane %s (%s) is up.\n  test on it:  export %s\n  look at it:  kubectl --kubeconfig %s get pods -A\n",
				plane.Name, plane.Version, exports, shellescape.Quote(plane.Kubeconfig))
			return nil
		},
	}
	cmd.Flags().DurationVar(&opts.Idle, "idle", time.Hour, "how long a new control plane may go unused before it stops")
	return cmd
}
