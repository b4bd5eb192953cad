// Package operator holds what the sample operator's tests share. It uses only what any operator author has.
package operator

import (
	"errors"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/process"
	cachev1 "github.com/seatrial/seatrial/suites/operator/api/v1"
	cachev1beta1 "github.com/seatrial/seatrial/suites/operator/api/v1beta1"
	"github.com/seatrial/seatrial/suites/operator/controller"
	"github.com/seatrial/seatrial/suites/operator/webhook"
)

// Install is the whole operator, given its config directory.
func Install(config string) framework.EnvOption {
	return framework.Combine(
		framework.WithScheme(cachev1.AddToScheme, cachev1beta1.AddToScheme),
		framework.WithCRDPaths(filepath.Join(config, "crd", "bases")),
		framework.WithWebhooks(filepath.Join(config, "webhook"), webhook.SetupWithManager),
		framework.WithRole(filepath.Join(config, "rbac", "role.yaml")),
		framework.WithControllers(Controllers("")),
	)
}

// Program is the whole operator as it ships, given the directory of its project.
func Program(project string) framework.EnvOption {
	return framework.Combine(
		framework.WithScheme(cachev1.AddToScheme, cachev1beta1.AddToScheme),
		process.Operator(process.Build(filepath.Join(project, "cmd")), process.Install(filepath.Join(project, "dist", "install.yaml"))),
	)
}

// Controllers sets up both controllers, with a planted bug unless that is "".
func Controllers(bug string) func(ctrl.Manager) error {
	return func(mgr ctrl.Manager) error {
		return errors.Join(
			(&controller.MemcachedReconciler{Client: mgr.GetClient(), Bug: bug}).SetupWithManager(mgr),
			(&controller.FleetReconciler{Client: mgr.GetClient()}).SetupWithManager(mgr),
		)
	}
}

// Sample is a Memcached of one server.
func Sample() *cachev1.Memcached {
	return &cachev1.Memcached{ObjectMeta: metav1.ObjectMeta{Name: "sample"}, Spec: cachev1.MemcachedSpec{Size: 1}}
}

// WithSize sets the number of servers.
func WithSize(n int32) fill.Filler[cachev1.Memcached] {
	return fill.Set(func(m *cachev1.Memcached) { m.Spec.Size = n })
}

// WithOptions replaces the servers' flags.
func WithOptions(options map[string]string) fill.Filler[cachev1.Memcached] {
	return fill.Set(func(m *cachev1.Memcached) { m.Spec.Options = options })
}
