package inprocess

import (
	"errors"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// Options returns the options that an operator's main function gives its manager, for a trial's namespace.
type Options = func(namespace string) manager.Options

// takeOver copies those of an operator's options that decide what its reconcilers see and how they are run.
// The rest are about the process, such as its ports and its leader election.
func takeOver(opts *manager.Options, theirs manager.Options) error {
	if theirs.Cache.NewInformer != nil {
		return errors.New("Cache.NewInformer is not supported: seatrial needs its own informers to tell when the controllers have settled")
	}
	opts.Cache, opts.NewCache, opts.Client, opts.NewClient = theirs.Cache, theirs.NewCache, theirs.Client, theirs.NewClient
	theirs.Controller.SkipNameValidation, theirs.Controller.Logger = opts.Controller.SkipNameValidation, opts.Controller.Logger
	opts.Controller = theirs.Controller
	return nil
}

// coverage is what the cache's options say of one kind.
type coverage struct {
	confined bool            // to namespaces that they name
	labels   labels.Selector // nil for all objects
}

// coverageOf returns what the options say of each kind.
func coverageOf(opts cache.Options) (func(schema.GroupKind) coverage, error) {
	confine := func(namespaces map[string]cache.Config) bool {
		_, all := namespaces[cache.AllNamespaces]
		return len(namespaces) > 0 && !all
	}
	usual := coverage{confine(opts.DefaultNamespaces), opts.DefaultLabelSelector}
	special := map[schema.GroupKind]coverage{}
	for obj, by := range opts.ByObject {
		kind, err := apiutil.GVKForObject(obj, opts.Scheme)
		if err != nil {
			return nil, err
		}
		c := usual
		if by.Namespaces != nil {
			c.confined = confine(by.Namespaces)
		}
		if by.Label != nil {
			c.labels = by.Label
		}
		special[kind.GroupKind()] = c
	}
	return func(kind schema.GroupKind) coverage {
		if c, ok := special[kind]; ok {
			return c
		}
		return usual
	}, nil
}
