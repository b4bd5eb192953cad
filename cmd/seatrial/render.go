package main

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/render"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/verdict"
)

func newRenderCommand() *cobra.Command {
	var in input
	var namespace string
	command := &cobra.Command{
		Use:   "render FILE...",
		Short: "Print the Kubernetes objects that a config comes to",
		Long: `Render reads YAML and CSV files, or standard input for -, as one config. It prints
the ConfigMaps, StatefulSets and other objects that the config comes to, as YAML
that kubectl takes. It needs no cluster. Findings go to standard error.

It exits 0 with the objects, 1 with none if the config is refused, and 2 for a
wrong call or an unreadable file.`,
		Example: `  seatrial render cluster.yaml db.yaml --hardware hardware.csv
  seatrial render db.yaml --namespace shop | kubectl apply -f -`,
		RunE: func(command *cobra.Command, files []string) error {
			if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
				return fmt.Errorf("--namespace: %q is no name of a namespace; use lower-case letters, digits and dashes", namespace)
			}
			config, result, err := in.read(files, command.InOrStdin())
			if err != nil {
				return err
			}
			v := verdict.New(config, result, in.waived...)
			if len(v.Findings) > 0 {
				if err := verdict.Formats["text"](&verdict.Verdict{Findings: v.Findings}, command.ErrOrStderr()); err != nil {
					return err
				}
			}
			if len(v.Findings.Errors()) > 0 {
				return errReported
			}

			// A shortage that is still there has been waived, so the machines that can be had must do.
			config.Assignments = append([]hardware.Assignment{}, result.Plan.Assignments...)
			objects, err := render.Objects(config, namespace)
			if err != nil {
				return refusal{err}
			}
			if len(objects) == 0 {
				return refusal{errors.New("there is nothing to render: the files hold no Cluster and no other object")}
			}
			var out bytes.Buffer
			for _, object := range objects {
				text, err := yaml.Marshal(object)
				if err != nil {
					return refusal{fmt.Errorf("%s %q: %w", object.GetKind(), object.GetName(), err)}
				}
				fmt.Fprintf(&out, "---\n%s", text)
			}
			_, err = out.WriteTo(command.OutOrStdout())
			return err
		},
	}
	in.addFlags(command)
	command.Flags().StringVarP(&namespace, "namespace", "n", "", "move every object into this `namespace`; otherwise each keeps its own, or gets default")
	return command
}
