package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/render"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/verdict"
)

func newRenderCommand() *cobra.Command {
	var in input
	var namespace string
	var asHardware bool
	command := &cobra.Command{
		Use:   "render FILE...",
		Short: "Print the Kubernetes objects that configs come to",
		Long: `Render reads YAML and CSV files, directories of them, or standard input for -. It
prints the ConfigMaps, StatefulSets and other objects that they come to, as YAML
that kubectl takes. Among them is what each machine of each Cluster gets. It needs
no cluster. Findings go to standard error.

It exits 0 with the objects, 1 with none if the config is refused, and 2 for a
wrong call or an unreadable file.`,
		Example: `  seatrial render cluster.yaml db.yaml --hardware hardware.csv
  seatrial render db.yaml --namespace shop | kubectl apply -f -
  helm template shop ./chart | seatrial render -
  seatrial render hardware.csv --as-hardware`,
		RunE: func(command *cobra.Command, files []string) error {
			if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
				return fmt.Errorf("--namespace: %q is no name of a namespace; use lower-case letters, digits and dashes", namespace)
			}
			members, v, err := in.review(files, command.InOrStdin())
			if err != nil {
				return err
			}
			var objects []*unstructured.Unstructured
			switch {
			case v.Refused():
			case asHardware:
				objects, err = hardwareObjects(members[0].Next.Hardware)
			default:
				if objects, err = objectsOf(members, namespace); err == nil && !slices.Contains(in.waived, "doc-left-out") {
					v.Findings = append(v.Findings, unrendered(members, objects)...)
				}
			}
			if complaints := v.Complaints(); complaints != nil {
				if err := verdict.Formats["text"](complaints, command.ErrOrStderr()); err != nil {
					return err
				}
			}
			if v.Refused() {
				return errReported
			}
			if err != nil {
				return refusal{err}
			}
			return writeObjects(objects, command.OutOrStdout())
		},
	}
	in.addFlags(command)
	command.Flags().StringVarP(&namespace, "namespace", "n", "", "move every object into this `namespace`; otherwise each keeps its own, or gets default")
	command.Flags().BoolVar(&asHardware, "as-hardware", false, "print the inventory as Tinkerbell's Hardware objects, and nothing else")
	command.MarkFlagsMutuallyExclusive("as-hardware", "namespace")
	return command
}

func objectsOf(members []check.Member, namespace string) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	var errs []error
	for _, m := range members {
		// A shortage that is still there has been waived, so the machines that can be had must do.
		m.Next.Assignments = append([]hardware.Assignment{}, m.Plan.Assignments...)
		objects, err := render.Objects(withoutHardware(m.Next), namespace)
		all, errs = append(all, objects...), append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, errors.New("there is nothing to render: the files hold no Cluster and no other object; --as-hardware renders an inventory")
	}
	return all, nil
}

func hardwareObjects(machines []hardware.Machine) ([]*unstructured.Unstructured, error) {
	if len(machines) == 0 {
		return nil, errors.New("there is nothing to render: the files hold no machine")
	}
	return hardware.Objects(machines), nil
}

// writeObjects lets go of each object once it is written, and never holds the whole text.
// Its encoder is the one that kubectl uses, without the detour through JSON.
func writeObjects(objects []*unstructured.Unstructured, w io.Writer) error {
	out := bufio.NewWriter(w) // keeps the first error for Flush
	for i, object := range objects {
		text, err := yaml.Marshal(object.Object)
		if err != nil {
			return refusal{fmt.Errorf("%s %q: %w", object.GetKind(), object.GetName(), err)}
		}
		fmt.Fprintf(out, "---\n%s", text)
		objects[i] = nil
	}
	return out.Flush()
}
