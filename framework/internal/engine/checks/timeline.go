package checks

import (
	"context"

	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// Timeline is the part of a [Fork] that changes what the operator sees of a subject's life, and which operator that is.
// Play and Settle work under any view. They then wait only for what the operator is shown.
type Timeline interface {
	// Mark lets the operator settle, and returns the present moment.
	Mark(context.Context) (*traffic.Moment, error)
	// Freeze is Mark, and keeps all that happens afterwards from the operator's caches.
	Freeze(context.Context) (*traffic.Moment, error)
	// MarkBefore sends the moment before the next write of which at says true. That is shown each one with no outcome yet.
	MarkBefore(at func(traffic.Write) bool) <-chan *traffic.Moment
	// Show moves the operator's caches on to a view, and lets it act on that. Where a kind stands still, it is no error
	// that the operator fails, or does not come to rest.
	Show(context.Context, traffic.View) error
	// RestartOn is Show for an operator that starts afresh, so the view may be an earlier one.
	RestartOn(context.Context, traffic.View) error

	// BeginDelete deletes the subject's objects. It leaves the wait until they are gone to finish.
	BeginDelete(context.Context) (finish func(context.Context) error, err error)
	// Recreate makes a deleted subject again under its names, from the revision with that index.
	Recreate(ctx context.Context, revision int) error

	// Upgrade ends the operator that [Subject.Older] has chosen, and starts the trial's own in its place.
	Upgrade(context.Context) error
}

// TrialOption is a function that changes the engine's options, whose type a check cannot name.
type TrialOption any

// OptionOf takes a trial option of package framework.
func OptionOf[Options any](option func(*Options)) TrialOption { return option }
