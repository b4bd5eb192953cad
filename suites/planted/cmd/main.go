// Command cmd is the operators of the planted set as they ship. It runs the one that the variable
// OPERATOR names, with the bug that PLANTED_BUG names, if any.
package main

import (
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"os"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
	"github.com/seatrial/seatrial/suites/planted/operators"
)

func main() {
	options := ctrl.Options{Scheme: runtime.NewScheme()}
	flag.StringVar(&options.Metrics.BindAddress, "metrics-bind-address", "0", "The address the metrics endpoint binds to, or 0 for no metrics.")
	flag.Parse()

	ctrl.SetLogger(logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil)))
	if err := run(options); err != nil {
		ctrl.Log.Error(err, "The manager has failed")
		os.Exit(1)
	}
}

func run(options ctrl.Options) error {
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, appv1.AddToScheme)
	if err := kinds.AddToScheme(options.Scheme); err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), options)
	if err != nil {
		return fmt.Errorf("make the manager: %w", err)
	}
	if err := operators.SetUp(mgr, os.Getenv("OPERATOR"), os.Getenv("PLANTED_BUG"), http.DefaultClient); err != nil {
		return err
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}
