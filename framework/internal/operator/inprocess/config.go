package inprocess

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/seatrial/seatrial/framework/internal/traffic/ownership"
)

// Setup adds controllers to a manager.
type Setup = func(manager.Manager) error

// Config says what to run and where.
type Config struct {
	REST      *rest.Config
	Scheme    *runtime.Scheme
	Mapper    meta.RESTMapper
	Namespace string
	Setups    []Setup
	Faults    []Fault
	// Owned, when it is guarded, says which objects of a cluster with other users are the trial's. Admin then reads the others.
	Owned *ownership.Set
	Admin client.Reader
	// Fatal is told when the trial cannot go on: a panic, a missing right, a manager that stopped.
	Fatal func(error)
}
