// Package setup holds what the options of an Env fill in. No program can write an option of its own, because the
// type that an option changes is internal. It is apart from the engine because the packages of the backends fill it in too.
package setup

import (
	"reflect"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess"
	"github.com/seatrial/seatrial/framework/internal/operator/webhooks"
)

// Env is a suite's set-up.
type Env struct {
	// Backends are those the suite can run on. The first is the default.
	Backends    []backend.Backend
	Schemes     runtime.SchemeBuilder
	CRDs        []*apiextensionsv1.CustomResourceDefinition
	Controllers []func(manager.Manager) error
	// ManagerOptions may be nil.
	ManagerOptions func(namespace string) manager.Options
	Webhooks       webhooks.Config
	// Program is the operator, if that is a process.
	Program *subprocess.Spec
	// Roles are what the controllers may do; with none, they may do anything.
	// A Role is kept in this type too, and is told apart by its Kind.
	Roles []rbacv1.ClusterRole
	// Planners are by the type of their config.
	Planners map[reflect.Type]Planner
	Timeout  time.Duration
	// Whole gives each trial all of a new cluster.
	Whole bool
}

// Planner is what plans the configs of one type T.
type Planner struct {
	// Plan is a func(framework.PlanRequest[T]) (framework.Plan, error).
	Plan any
	// Rules are the ids of all its rules. It is nil if the planner has not said which it has.
	Rules []string
	// Pooled says that it reads the trial's other subjects, which therefore must not change meanwhile.
	Pooled bool
}
