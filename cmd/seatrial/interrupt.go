package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

type unfinishedKey struct{}

// interruption is the cause of a context that a signal has ended.
type interruption struct{}

func (interruption) Error() string { return "the command was interrupted" }
func (interruption) Unwrap() error { return context.Canceled }

// interruptibly runs a command until it ends or a signal arrives, and returns that signal or 0.
// Reading and computing cannot be cancelled, so after a signal it does not wait for the command, and the
// caller must exit. It waits only for the work that is inside [tidily], and returns the error of that.
func interruptibly(command func(context.Context) error) (syscall.Signal, error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	work := new(unfinished)
	ctx, cancel := context.WithCancelCause(context.WithValue(context.Background(), unfinishedKey{}, work))
	defer cancel(nil)
	done := make(chan error, 1)
	go func() { done <- command(ctx) }()
	for {
		select {
		case err := <-done:
			return 0, err
		case received := <-signals:
			if work.signalsTaken.Load() {
				continue
			}
			cancel(interruption{})
			work.Lock() // for good, so that no more such work starts
			return received.(syscall.Signal), work.err
		}
	}
}

// takeSignals leaves all signals from now on to the command, which then has to end by itself.
func takeSignals(ctx context.Context) {
	ctx.Value(unfinishedKey{}).(*unfinished).signalsTaken.Store(true)
}

// unfinished is locked while there is something to finish or to remove before the process may exit.
type unfinished struct {
	sync.Mutex
	err error

	signalsTaken atomic.Bool
}

// tidily runs work that a signal must not cut short. The signal cancels the context instead.
// Standard output may block for ever, so the work must write to it only through [printBriefly].
func tidily(ctx context.Context, do func() error) error {
	work := ctx.Value(unfinishedKey{}).(*unfinished)
	work.Lock()
	defer work.Unlock()
	work.err = do()
	return work.err
}

// printGrace is how long a command that has been told to stop waits for its output to be taken.
const printGrace = 5 * time.Second

// printBriefly calls write, and gives up on it soon after ctx has ended.
func printBriefly(ctx context.Context, write func() error) error {
	done := make(chan error, 1)
	go func() { done <- write() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(printGrace):
		return errors.New("nothing reads standard output, so the report is lost")
	}
}
