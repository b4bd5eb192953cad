// Command cmd runs the keeper with the quirks in the variable QUIRKS.
package main

import (
	"context"
	"log"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/seatrial/seatrial/framework/verify/internal/keeper"
)

func main() {
	ctrl.SetLogger(logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil)))
	options := keeper.Options("")
	options.Metrics.BindAddress = "127.0.0.1:0"
	options.LeaderElection, options.LeaderElectionID, options.LeaderElectionNamespace = true, "keeper", "keeper-system"
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), options)
	if err == nil {
		err = keeper.Setup(os.Getenv("QUIRKS"))(mgr)
	}
	if err == nil {
		err = mgr.Start(context.Background())
	}
	log.Fatal(err)
}
