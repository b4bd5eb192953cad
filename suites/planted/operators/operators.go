// Package operators has small operators for an App, each written in another common style. They know
// nothing of seatrial.
//
// Each file has one operator, and at its top the bugs that can be planted in it. With no bug it is
// sound. With one it still looks right to a test that only creates an App.
package operators

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

// +kubebuilder:rbac:groups=planted.example.com,resources=apps,verbs=get;list;watch;update
// +kubebuilder:rbac:groups=planted.example.com,resources=apps/status,verbs=update
// +kubebuilder:rbac:groups=core,resources=configmaps;secrets;services;persistentvolumeclaims,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=core,resources=pods,verbs=list;watch
// +kubebuilder:rbac:groups=apps,resources=deployments;statefulsets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=list;watch;create;update;delete
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// style is one operator.
type style struct {
	bugs []string
	// build adds the operator's watches to those of its App, and returns its reconciler.
	build func(kit, *builder.Builder) reconciler
}

// reconciler brings one App into line. A func serves, because an App that is gone needs nothing.
type reconciler func(context.Context, *appv1.App) (ctrl.Result, error)

func (r reconciler) Reconcile(ctx context.Context, app *appv1.App) (ctrl.Result, error) {
	return r(ctx, app)
}

// once makes a reconciler that never asks to run again.
func once(sync func(context.Context, *appv1.App) error) reconciler {
	return func(ctx context.Context, app *appv1.App) (ctrl.Result, error) { return ctrl.Result{}, sync(ctx, app) }
}

var styles = map[string]style{
	"apply":       applyStyle,
	"calls":       callsStyle,
	"certificate": certificateStyle,
	"checksum":    checksumStyle,
	"events":      eventsStyle,
	"expand":      expandStyle,
	"jobs":        jobsStyle,
	"parallel":    parallelStyle,
	"password":    passwordStyle,
	"polling":     pollingStyle,
	"prune":       pruneStyle,
	"rewrite":     rewriteStyle,
	"stamp":       stampStyle,
}

// Names lists the operators.
func Names() []string { return slices.Sorted(maps.Keys(styles)) }

// Bugs lists what can be planted in an operator.
func Bugs(name string) []string { return slices.Clone(styles[name].bugs) }

// SetUp adds an operator to a manager, with a planted bug unless that is "". It calls its pods through web.
func SetUp(mgr ctrl.Manager, name, bug string, web *http.Client) error {
	s, ok := styles[name]
	if !ok {
		return fmt.Errorf("no operator %q; there are %s", name, strings.Join(Names(), ", "))
	}
	if bug != "" && !slices.Contains(s.bugs, bug) {
		return fmt.Errorf("the operator %s has no bug %q; it has %s", name, bug, strings.Join(s.bugs, ", "))
	}
	k := kit{Client: mgr.GetClient(), live: mgr.GetAPIReader(), mgr: mgr, web: web, bug: bug}
	b := ctrl.NewControllerManagedBy(mgr).For(&appv1.App{})
	return b.Complete(reconcile.AsReconciler(k.Client, s.build(k, b)))
}

// kit is what every operator works with.
type kit struct {
	client.Client
	live client.Reader // reads past the cache
	mgr  ctrl.Manager
	web  *http.Client
	bug  string
}
