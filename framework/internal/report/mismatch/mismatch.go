// Package mismatch lets a matcher describe a failed match field by field, so that the report can say
// which filler set each field, and lets it say that it cannot tell, so that its negation does not pass either.
//
// A matcher does so by implementing the interfaces here, beside Gomega's, or by returning a [StaleError].
package mismatch

import (
	"fmt"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
)

// Lister is a matcher that can list all its differences from a value.
type Lister interface {
	Mismatches(actual any) ([]diff.Mismatch, error)
}

// PodNeeder is a matcher that can succeed only where pods run.
type PodNeeder interface {
	NeedsPods() bool
}

// StaleError says that a status was written for an older spec.
type StaleError struct {
	Path                 string
	Observed, Generation int64
}

func (e *StaleError) Error() string {
	return fmt.Sprintf("%s: wanted %d, got %d; the status is of an older spec, so there is no telling", e.Path, e.Generation, e.Observed)
}

// Deniable is a matcher of a list whose negation means that no member matches, and not merely that some does not.
type Deniable interface {
	// Deny returns nil if it is certain that none does.
	Deny(actual any) error
}

// Memberwise is a matcher that may be given a list.
type Memberwise interface {
	// JudgesEachMember reports whether it asks the same of each member, whatever the others are.
	JudgesEachMember() bool
}

// Placer is a matcher that may be about where pods run.
type Placer interface {
	// JudgesNodes reports whether it is, and so has nothing to say about a pod that has no node yet.
	JudgesNodes() bool
}
