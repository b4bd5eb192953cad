// Command manager runs the operator of package store as a program, with metrics and leader election.
package main

import (
	"errors"
	"log"
	"log/slog"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/seatrial/seatrial/bench/store"
)

func main() {
	ctrl.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{LeaderElection: true, LeaderElectionID: "store"})
	if err != nil {
		return err
	}
	if err := errors.Join(store.AddToScheme(mgr.GetScheme()), store.SetupWithManager(mgr)); err != nil {
		return err
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}
