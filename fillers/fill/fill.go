// Package fill composes changes to a value of any type, and can say afterwards which change,
// on which line, set each field.
//
// A [Filler] is one named change. Write a function that returns one for each thing that your
// tests vary, and give it a name that starts with With or Remove:
//
//	func WithSize(n int32) fill.Filler[Memcached] {
//		return fill.Set(func(m *Memcached) { m.Spec.Size = n })
//	}
//
// [Ensure] reaches a field under a pointer, [Entry] a named entry of a list, and [Field] a path in an unstructured object.
//
// [Apply] runs fillers in order on a deep copy of a base, so the last write wins. A filler can be
// used any number of times, from any number of goroutines, and shares no memory with its results.
package fill

import (
	"errors"
	"fmt"
	"slices"
)

// Filler is a change to a T that knows where it was built. The zero Filler is an error to apply.
type Filler[T any] struct {
	origin Origin
	parts  []Filler[T]
	// bind reads the environment. Every filler is bound before any runs, so that one error can
	// name all the variables that are missing.
	bind func(binding) step[T]
}

// step changes target, and calls done after each filler that it consists of.
type step[T any] func(target *T, done func(Origin)) error

// Ptr is a pointer to a T that can copy itself, as every Kubernetes API type can.
type Ptr[T any] interface {
	*T
	DeepCopy() *T
}

// Func makes a filler of a function that can fail.
func Func[T any](change func(*T) error) Filler[T] {
	return leaf(callSite("fill.Func"), change)
}

// Set makes a filler of a function that cannot fail.
func Set[T any](change func(*T)) Filler[T] {
	return leaf(callSite("fill.Set"), func(target *T) error {
		change(target)
		return nil
	})
}

func leaf[T any](origin Origin, change func(*T) error) Filler[T] {
	return Filler[T]{origin: origin, bind: func(b binding) step[T] {
		by := b.credit(origin)
		return func(target *T, done func(Origin)) error {
			return guard(by, func() error {
				if err := change(target); err != nil {
					return err
				}
				// The change may have stored a map or slice of its own, which the next one would write to.
				unshare(target)
				done(by)
				return nil
			})
		}
	}}
}

// Chain joins fillers into one that applies them in order. Each keeps its own origin in a trace.
func Chain[T any](fs ...Filler[T]) Filler[T] {
	origin := callSite("fill.Chain")
	parts := append([]Filler[T]{}, fs...)
	return Filler[T]{origin: origin, parts: parts, bind: func(b binding) step[T] {
		return bindAll(b, origin, parts)
	}}
}

// Each applies fillers of a smaller type to the parts of a T that pick returns. Pick may create
// them first. It is an error if pick returns none.
func Each[T, U any](pick func(*T) ([]*U, error), fs ...Filler[U]) Filler[T] {
	return each(callSite("fill.Each"), pick, fs)
}

func each[T, U any](origin Origin, pick func(*T) ([]*U, error), fs []Filler[U]) Filler[T] {
	fs = slices.Clone(fs)
	return Filler[T]{origin: origin, bind: func(b binding) step[T] {
		by, inner := b.credit(origin), bindAll(b, origin, fs)
		return func(target *T, done func(Origin)) error {
			var picked []*U
			err := guard(by, func() (err error) {
				if picked, err = pick(target); err != nil {
					return err
				}
				if len(picked) == 0 || slices.Contains(picked, nil) {
					return fmt.Errorf("found no %T to fill", *new(U))
				}
				for _, part := range picked {
					unshare(part)
				}
				done(by)
				return nil
			})
			for i := 0; err == nil && i < len(picked); i++ {
				err = inner(picked[i], done)
			}
			if err != nil {
				return err
			}
			// What pick stored elsewhere can be copied only now, as the copy moves the parts.
			return guard(by, func() error {
				unshare(target)
				return nil
			})
		}
	}}
}

// Origin says what the filler is called and where it was built.
func (f Filler[T]) Origin() Origin { return f.origin }

// Parts returns the members of a [Chain], and nil for any other filler.
func (f Filler[T]) Parts() []Filler[T] { return slices.Clone(f.parts) }

// Apply runs the fillers in order on a deep copy of base, and stops at the first that fails.
// The error names that filler, also when it panicked.
func Apply[T any, P Ptr[T]](base P, fs ...Filler[T]) (P, error) {
	return apply(callSite("fill.Apply"), base, fs, func(*T, Origin) {})
}

// apply calls observe with the copy of base and a zero Origin, then again after each filler.
func apply[T any, P Ptr[T]](caller Origin, base P, fs []Filler[T], observe func(*T, Origin)) (P, error) {
	if base == nil {
		return nil, fmt.Errorf("the base is a nil %T", base)
	}
	var problems problems
	run := bindAll(binding{problems: &problems}, caller, fs)
	if err := problems.err(); err != nil {
		return nil, err
	}
	var result *T
	err := guard(caller, func() error {
		result = base.DeepCopy()
		observe(result, Origin{})
		return nil
	})
	if err == nil {
		err = run(result, func(by Origin) { observe(result, by) })
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

var errZero = errors.New("is a zero Filler; build one with fill.Set, fill.Func or fill.Chain")

func bindAll[T any](b binding, owner Origin, fs []Filler[T]) step[T] {
	steps := make([]step[T], len(fs))
	for i, f := range fs {
		if f.bind == nil {
			b.fail(fmt.Errorf("%s: filler %d of %d %w", owner, i+1, len(fs), errZero))
			continue
		}
		steps[i] = f.bind(b)
	}
	return func(target *T, done func(Origin)) error {
		for _, run := range steps {
			if run == nil {
				b.astray = true // it could not be bound, so this is a dry run
				continue
			}
			if err := run(target, done); err != nil {
				if !b.dry {
					return err
				}
				b.passOver(err)
				unshare(target) // the filler may have stored something of its own before it failed
			}
		}
		return nil
	}
}

// guard runs a user's code, and puts the filler's name on its error or panic.
func guard(by Origin, run func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%s: panic%s: %v", by, panicSite(), r)
		}
	}()
	if err := run(); err != nil {
		return fmt.Errorf("%s: %w", by, err)
	}
	return nil
}
