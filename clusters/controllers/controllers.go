// Package controllers lets a trial take a [clusters.Config] as its subject.
//
// Pass [Builtin] to [framework.NewEnv]. A trial then checks each config against the rules, makes a node
// for each machine that the cluster takes, and runs seatrial's own reconcilers for etcd clusters,
// workloads and component sets. Builtin uses only the options that any operator's tests can use.
package controllers

import (
	"slices"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/internal/reconcilers"
	"github.com/seatrial/seatrial/framework"
)

// Builtin adds the kinds of packages anywhere and v1alpha1, their reconcilers, and the planner of
// clusters.Config, which checks the rules, assigns the machines and stages an upgrade.
// The clusters of one trial claim their machines from one pool.
func Builtin() framework.EnvOption {
	return framework.Combine(
		framework.WithScheme(anywhere.AddToScheme, v1alpha1.AddToScheme),
		framework.WithCRDs(slices.Concat(anywhere.CRDs(), v1alpha1.CRDs())...),
		framework.WithControllers(reconcilers.Setup),
		framework.WithPoolPlanner(ruleIDs(), plan),
	)
}
