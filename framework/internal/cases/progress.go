package cases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Progress is how far a case has come through its flow. Whoever plays the steps writes it, through a [Play]. The test's
// runner reads it, to name the step that failed and to fail a case that was not played.
type Progress struct {
	// Steps are the names of all steps, or none if the case has no flow. Like HasOptions, it is set before the case runs.
	Steps []string
	// HasOptions says that the case has options for its trial, which only a play passes on.
	HasOptions bool

	mu        sync.Mutex
	hasRunner bool
	announce  func(step string)
	plays     []*Play // of this attempt
	earlier   string  // the step in which the first attempt ended, if there has been another since
}

// Play is one pass through a case's steps. A test may make several, also at once, as on two backends.
type Play struct {
	progress          *Progress
	current           string
	finished, skipped bool
}

// Attempt is how a runner begins an attempt at the case. If announce is not nil, it shows each step in place of the test's log.
func (p *Progress) Attempt(announce func(step string)) {
	step := p.Current()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hasRunner, p.announce, p.plays, p.earlier = true, announce, nil, cmp.Or(p.earlier, step)
}

// HasRunner reports whether a runner has begun the case. That has then seen to its variables.
func (p *Progress) HasRunner() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.hasRunner
}

// NewPlay begins a pass through the steps.
func (p *Progress) NewPlay() *Play {
	p.mu.Lock()
	defer p.mu.Unlock()
	play := &Play{progress: p}
	p.plays = append(p.plays, play)
	return play
}

// Begin enters the step with that index. It returns the step's title, and the function that shows it, which may be nil.
func (p *Play) Begin(index int) (title string, announce func(step string)) {
	defer p.lock()()
	p.current = fmt.Sprintf("step %d of %d (%s)", index+1, len(p.progress.Steps), p.progress.Steps[index])
	return p.current, p.progress.announce
}

// Finish says that the last step has passed.
func (p *Play) Finish() {
	defer p.lock()()
	p.current, p.finished = "", true
}

// Skip says that the test which plays the steps has been skipped.
func (p *Play) Skip() {
	defer p.lock()()
	p.skipped = true
}

// Current returns the title of the step that has begun and not passed, or "".
func (p *Play) Current() string {
	defer p.lock()()
	return p.current
}

func (p *Play) lock() (unlock func()) {
	p.progress.mu.Lock()
	return p.progress.mu.Unlock
}

func (p *Play) isOpen() bool { return !p.finished && !p.skipped }

// Current returns the title of the step in which a play has stopped, or "". One that was skipped counts last.
func (p *Progress) Current() (step string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, play := range p.plays {
		if play.isOpen() {
			return play.current
		}
		step = cmp.Or(step, play.current)
	}
	return step
}

// Locate puts the current step, if there is one, before the text of a failure or a skip.
func (p *Progress) Locate(message string) string { return locate(p.Current(), message) }

// LocateEarlier is Locate for the failures of earlier attempts. It gives the first step that one of them ended in.
func (p *Progress) LocateEarlier(message string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return locate(p.earlier, message)
}

func locate(step, message string) string {
	if step == "" || message == "" {
		return message
	}
	return step + ": " + message
}

// Skipped reports whether the case has had plays, and each was skipped. Their tests may have been subtests of the case's.
func (p *Progress) Skipped() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.plays) > 0 && !slices.ContainsFunc(p.plays, func(play *Play) bool { return !play.skipped })
}

// Unplayed is for a case whose body has ended well. It returns why the case must fail all the same, or "".
func (p *Progress) Unplayed() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case slices.ContainsFunc(p.plays, (*Play).isOpen):
		return "the test has ended, but its call of matrix.Play has not"
	case len(p.plays) > 0:
		return ""
	case len(p.Steps) > 0:
		return fmt.Sprintf("the case has steps that the test never played (%s); call matrix.Play, since Filler gives only the first apply", strings.Join(p.Steps[1:], "; "))
	case p.HasOptions:
		return "the case has options that no trial was given; call matrix.Play, since Filler does not carry them"
	}
	return ""
}
