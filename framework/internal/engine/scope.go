package engine

import (
	"context"
	"sync/atomic"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess"
	"github.com/seatrial/seatrial/framework/internal/standins"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/internal/traffic/ownership"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// scope is what all the parts of a trial share: where it is, and whether it can go on.
type scope struct {
	Env       *Env
	Options   Options
	Namespace string
	// program is the Env's until the trial comes up, and then that of the options if they have one.
	program *subprocess.Installation

	life        context.Context // ends with Close, or with the reason why the trial cannot go on
	end         context.CancelCauseFunc
	outages     outages
	boxes       boxes
	provisioned atomic.Bool // set once Up has succeeded, for the goroutines of other tests

	// These are set in this order while the trial comes up. After a failure, the later ones are nil.
	owned   *ownership.Set
	place   backend.Place
	api     *connection
	record  *traffic.Recorder
	network *standins.Network
	runner  operator.Runner
}

// reachable reports whether the trial has a control plane that still answers.
func (s *scope) reachable() bool { return s.api != nil && s.place.Alive().Err() == nil }

func (s *scope) requeuer() operator.Requeuer { return operator.RequeuerOf(s.runner) }

func (s *scope) inspector() operator.Inspector { return operator.InspectorOf(s.runner, s.record) }

// workloads says whose workloads are the trial's.
func (s *scope) workloads() workloads.Trial {
	return workloads.Trial{Namespaces: s.Namespaces(), Simulated: !s.Env.Has(backend.Containers), Down: s.outages.now()}
}
