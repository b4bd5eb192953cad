// Package fillers holds the options that shape a [clusters.Config]. Those that EKS Anywhere's
// own tests use have the same names here.
//
//	config, err := fill.Apply(clusters.New("prod"),
//		fillers.WithControlPlaneCount(3),
//		fillers.WithControlPlaneHardware(4),
//		fillers.WithWorkerNodeGroup("md-0", fillers.WithLabel("tier", "db")),
//	)
//
// Fillers run in order and the last write wins. They do not validate, so a test can build a wrong
// config on purpose; package check judges the result. A filler whose target is missing returns an
// error that lists what exists. Package [fill] has the means to write more.
package fillers

import (
	"errors"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/internal/suggest"
)

type (
	// Filler changes a whole config.
	Filler = fill.Filler[clusters.Config]
	// MachineFiller changes one machine config. [WithMachineConfig] and its kin choose which.
	MachineFiller = fill.Filler[anywhere.TinkerbellMachineConfig]
	// GroupFiller changes one worker group. [WithWorkerNodeGroup] chooses which.
	GroupFiller = fill.Filler[anywhere.WorkerNodeGroupConfiguration]
)

var (
	errNoCluster    = errors.New("the config has no Cluster; start from clusters.New or fillers.FromFiles")
	errNoDatacenter = errors.New("the config has no TinkerbellDatacenterConfig; start from clusters.New or fillers.FromFiles")
)

// onConfig makes a filler that can count on there being a Cluster.
func onConfig(change func(*clusters.Config) error) Filler {
	return fill.Func(func(c *clusters.Config) error {
		if c.Cluster == nil {
			return errNoCluster
		}
		return change(c)
	})
}

func onCluster(change func(*anywhere.ClusterSpec)) Filler {
	return onConfig(func(c *clusters.Config) error {
		change(&c.Cluster.Spec)
		return nil
	})
}

// notFound is the error for a target that is missing.
func notFound(what, name string, existing []string) error {
	if len(existing) == 0 {
		return fmt.Errorf("no %s %q: the config has none", what, name)
	}
	const most = 20
	list := strings.Join(existing[:min(most, len(existing))], ", ")
	if len(existing) > most {
		list += fmt.Sprintf(" and %d more", len(existing)-most)
	}
	return fmt.Errorf("no %s %q: the config has %s%s", what, name, list, suggest.Hint(name, existing))
}

// orNil turns the empty string into an absent field.
func orNil[S ~string](s S) *S {
	if s == "" {
		return nil
	}
	return &s
}

func setKey[M ~map[string]V, V any](m *M, key string, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] = value
}
