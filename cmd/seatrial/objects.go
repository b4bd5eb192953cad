package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/clusters/render"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/internal/plural"
)

// mostMachinesListed is the size of a cluster up to which the ConfigMap of each machine has a row of its own.
const mostMachinesListed = 20

// objectID names an object in the namespace of a trial.
type objectID struct {
	schema.GroupVersionKind
	name string
}

// printObjects lists what each config declares, and then what the reconcilers should have made of it.
func printObjects(ctx context.Context, subjects []*subject, out io.Writer) error {
	if len(subjects) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nKIND\tNAME\tSTATE")
	escaped := func(text string) string { return strings.Trim(strconv.Quote(text), `"`) }
	listed := map[objectID]bool{}
	for _, s := range subjects {
		config, objects := s.Config(), s.Objects()
		made, _ := render.Objects(config, s.Namespace()) // what does not render has said so in its condition
		for _, object := range made {
			objects = append(objects, object)
		}
		counts := map[string]int{} // of the machines' ConfigMaps that have no row, by their state
		for _, object := range objects {
			id := objectID{object.GetObjectKind().GroupVersionKind(), object.GetName()}
			if listed[id] {
				continue
			}
			listed[id] = true
			state, err := stateOf(ctx, s.Client(), id)
			if err != nil {
				return err
			}
			if len(config.Assignments) > mostMachinesListed && id.Kind == "ConfigMap" && strings.HasPrefix(id.name, config.Cluster.Name+"-machine-") {
				counts[state]++
			} else {
				fmt.Fprintf(table, "%s\t%s\t%s\n", escaped(id.Kind), escaped(id.name), state)
			}
		}
		for _, state := range slices.Sorted(maps.Keys(counts)) {
			fmt.Fprintf(table, "ConfigMap\t%s-machine-* (%s)\t%s\n", escaped(config.Cluster.Name), plural.Of(counts[state], "machine"), state)
		}
	}
	return table.Flush()
}

// getsReady tells the kinds that have more to reach than existence.
func getsReady(object framework.Object) bool {
	return slices.Contains([]string{
		"Cluster.anywhere.eks.amazonaws.com", "EtcdCluster.seatrial.test", "Workload.seatrial.test", "ComponentSet.seatrial.test",
		"StatefulSet.apps", "Deployment.apps", "DaemonSet.apps", "Job.batch", "Pod",
	}, object.GetObjectKind().GroupVersionKind().GroupKind().String())
}

func stateOf(ctx context.Context, c client.Client, id objectID) (string, error) {
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(id.GroupVersionKind)
	switch err := c.Get(ctx, client.ObjectKey{Name: id.name}, live); {
	case apierrors.IsNotFound(err) || meta.IsNoMatchError(err):
		return "missing", nil
	case err != nil:
		return "", err
	case !getsReady(live):
		return "present", nil
	}
	if ready, err := match.BeReady().Match(live); !ready {
		return "not ready", err
	}
	return "ready", nil
}
