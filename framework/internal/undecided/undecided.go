// Package undecided lets a matcher say that it cannot tell yet, so that neither it nor its negation passes.
package undecided

import "fmt"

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
