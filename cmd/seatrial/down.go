package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/framework/envtest"
)

func newDownCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "down [NAME|VERSION]...",
		Short: "Stop warm and kept control planes",
		Long:  "Stop the given control planes, or all that `seatrial status` lists, and remove their files.",
		RunE: func(cmd *cobra.Command, args []string) error {
			var stopped []envtest.Plane
			err := tidily(cmd.Context(), func() (err error) {
				stopped, err = envtest.Down(cmd.Context(), args...)
				return err
			})
			for _, p := range stopped {
				fmt.Fprintf(cmd.OutOrStdout(), "Stopped control plane %s (%s).\n", p.Name, p.Version)
			}
			if err == nil && len(stopped) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "No control plane is running.")
			}
			return err
		},
	}
}
