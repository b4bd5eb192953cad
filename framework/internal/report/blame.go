package report

import "errors"

// Blame marks an error as the operator's own doing, and not as a reason why a trial could not tell. The text stays
// as it is. The cause is a few words that are the same in every run, such as "hot loop".
func Blame(cause string, err error) error {
	if err == nil {
		return nil
	}
	return &blamed{cause: cause, error: err}
}

// The causes that a check tells from the others.
const (
	KeepsFailing = "keeps failing"         // a reconcile error that does not go away
	Restless     = "does not come to rest" // a wait has run out of time
)

// CauseOf returns the cause for which [Blame] has marked an error, or "".
func CauseOf(err error) string {
	if b, ok := errors.AsType[*blamed](err); ok {
		return b.cause
	}
	return ""
}

type blamed struct {
	error
	cause string
}

func (b *blamed) Unwrap() error { return b.error }
