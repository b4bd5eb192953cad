// Command cmd is the sample operator as it ships, laid out as kubebuilder scaffolds one. It knows
// nothing of seatrial. The variable PLANTED_BUG plants one of the bugs of package controller.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	webhookserver "sigs.k8s.io/controller-runtime/pkg/webhook"

	cachev1 "github.com/seatrial/seatrial/suites/operator/api/v1"
	cachev1beta1 "github.com/seatrial/seatrial/suites/operator/api/v1beta1"
	"github.com/seatrial/seatrial/suites/operator/controller"
	"github.com/seatrial/seatrial/suites/operator/webhook"
)

func main() {
	options := ctrl.Options{LeaderElectionID: "memcached.cache.example.com"}
	var hooks webhookserver.Options
	flag.StringVar(&options.Metrics.BindAddress, "metrics-bind-address", "0", "The address the metrics endpoint binds to, or 0 for no metrics.")
	flag.BoolVar(&options.Metrics.SecureServing, "metrics-secure", true, "Serve the metrics over HTTPS, and only to those who may read them.")
	flag.StringVar(&options.HealthProbeBindAddress, "health-probe-bind-address", ":8081", "The address the probe endpoint binds to.")
	flag.BoolVar(&options.LeaderElection, "leader-elect", false, "Reconcile only while holding the leader's lease.")
	flag.StringVar(&hooks.CertDir, "webhook-cert-path", "", "The directory that holds the webhook certificate.")
	flag.Parse()

	log := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil))
	ctrl.SetLogger(log)

	options.WebhookServer = webhookserver.NewServer(hooks)
	if options.Metrics.SecureServing {
		options.Metrics.FilterProvider = authorizedOnly
	}
	if err := run(options); err != nil {
		log.Error(err, "The manager has failed")
		os.Exit(1)
	}
}

func run(options ctrl.Options) error {
	options.Scheme = runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, cachev1.AddToScheme, cachev1beta1.AddToScheme)
	if err := kinds.AddToScheme(options.Scheme); err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), options)
	if err != nil {
		return fmt.Errorf("make the manager: %w", err)
	}
	err = errors.Join(
		(&controller.MemcachedReconciler{Client: mgr.GetClient(), Bug: os.Getenv("PLANTED_BUG")}).SetupWithManager(mgr),
		(&controller.FleetReconciler{Client: mgr.GetClient()}).SetupWithManager(mgr),
		webhook.SetupWithManager(mgr),
		mgr.AddHealthzCheck("healthz", healthz.Ping),
		mgr.AddReadyzCheck("readyz", healthz.Ping),
	)
	if err != nil {
		return fmt.Errorf("set up the manager: %w", err)
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}
