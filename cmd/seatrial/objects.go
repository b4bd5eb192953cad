package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/clusters/render"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/internal/output"
	"github.com/seatrial/seatrial/internal/plural"
)

// mostMachinesListed is the size of a cluster up to which the ConfigMap of each machine has a row of its own.
const mostMachinesListed = 20

// row is a line of the table of objects.
type row struct {
	kind, name string
	state
	live *unstructured.Unstructured // nil unless the object is there
}

// printObjects lists what each config declares, then what the reconcilers should have made of it, and then what is left out.
func printObjects(ctx context.Context, subjects []*subject, out io.Writer) error {
	if len(subjects) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nKIND\tNAME\tSTATE")
	listed := sets.New[string]()
	for _, s := range subjects {
		rows, err := rowsOf(ctx, s, listed)
		if err != nil {
			return err
		}
		for _, r := range rows {
			if r.note != "" {
				r.word += " (" + r.note + ")"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\n", output.Line(r.kind), output.Line(r.name), output.Line(r.word))
		}
	}
	return table.Flush()
}

// rowsOf passes over the objects that are listed already, and adds the others to those.
func rowsOf(ctx context.Context, s *subject, listed sets.Set[string]) (rows []row, err error) {
	config, leftOut := s.Config(), s.LeftOut()
	counts := map[string]int{} // of the machines' ConfigMaps that have no row, by their state
	for _, object := range expected(s) {
		r := row{kind: object.GetKind(), name: object.GetName()}
		if further, is := strings.CutPrefix(object.GetNamespace(), s.Namespace()+"-"); is {
			r.name = further + "/" + r.name
		}
		id := kindName(object) + "/" + r.name
		if listed.Has(id) {
			continue
		}
		listed.Insert(id)
		if r.live, err = read(ctx, s.Client(), object); err != nil {
			return nil, err
		}
		switch {
		case r.live != nil:
			r.state = stateOf(r.live)
		case slices.ContainsFunc(leftOut, func(o framework.Omission) bool { return o.Part == "" && concerns(o, object) }):
			continue
		default:
			r.word = "missing"
		}
		if len(config.Assignments) > mostMachinesListed && r.kind == "ConfigMap" && strings.HasPrefix(r.name, config.Cluster.Name+"-machine-") {
			counts[r.word]++
		} else {
			rows = append(rows, r)
		}
	}
	qualifyOwners(rows)
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		rows = append(rows, row{kind: "ConfigMap", name: fmt.Sprintf("%s-machine-* (%s)", config.Cluster.Name, plural.Of(counts[word], "machine")), state: state{word: word}})
	}
	return withOmissions(rows, leftOut), nil
}

// expected returns the objects that were sent, and those that the reconcilers should have made. It has no further Namespace, which is nobody's object.
func expected(s *subject) (objects []*unstructured.Unstructured) {
	for _, object := range s.Objects() {
		if sent := object.(*unstructured.Unstructured); kindName(sent) != "Namespace" {
			objects = append(objects, sent)
		}
	}
	config := s.Config()
	config.Others = nil
	made, _ := render.Objects(config, s.Namespace()) // what does not render has said so in its condition
	return append(objects, slices.DeleteFunc(made, func(object *unstructured.Unstructured) bool {
		return slices.ContainsFunc(config.ConfigMaps, func(own *corev1.ConfigMap) bool {
			return object.GetKind() == "ConfigMap" && own.Name == object.GetName()
		})
	})...)
}

// read returns nil for an object that is not there.
func read(ctx context.Context, c client.Client, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(object.GroupVersionKind())
	err := c.Get(ctx, client.ObjectKeyFromObject(object), live)
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil, nil
	}
	return live, err
}

func concerns(o framework.Omission, object *unstructured.Unstructured) bool {
	return o.Kind == object.GetKind() && (o.Name == object.GetName() || o.Name == object.GetGenerateName())
}

// qualifyOwners keeps a Workload or a ComponentSet from being called ready when nothing that it has made has a pod.
func qualifyOwners(rows []row) {
	words := map[types.UID][]string{}
	for _, r := range rows {
		if r.live != nil {
			if owner := metav1.GetControllerOfNoCopy(r.live); owner != nil {
				words[owner.UID] = append(words[owner.UID], r.word)
			}
		}
	}
	for i, r := range rows {
		if r.word != ready || r.kind != "Workload" && r.kind != "ComponentSet" {
			continue
		}
		if made := words[r.live.GetUID()]; !slices.Contains(made, ready) && !slices.Contains(made, complete) {
			rows[i].state = state{noPods, "all of it is applied, and none of it asks for a pod"}
		}
	}
}

// withOmissions adds a row for each object that is left out, and a note to each that lacks a part.
func withOmissions(rows []row, leftOut []framework.Omission) []row {
	for _, o := range leftOut {
		if o.Part == "" {
			rows = append(rows, row{kind: o.Kind, name: o.Name, state: state{"left out", o.Reason}})
			continue
		}
		var namesakes []*row // an omission does not say which namespace it is about
		for i := range rows {
			if rows[i].live != nil && concerns(o, rows[i].live) {
				namesakes = append(namesakes, &rows[i])
			}
		}
		for _, r := range namesakes {
			if r.note = "its " + o.Part + " is left out, since " + o.Reason; len(namesakes) > 1 {
				r.note = "here or in another namespace, " + r.note
			}
		}
	}
	return rows
}
