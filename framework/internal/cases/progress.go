package cases

import (
	"fmt"
	"strings"
	"sync"
)

// Progress is how far a case has come through its flow. Whoever plays the steps writes it. The test's runner
// reads it, to name the step that failed and to fail a case whose steps were not played.
type Progress struct {
	names []string // of all steps; none if the case has no flow

	mu       sync.Mutex
	announce func(step string)
	current  string
	finished bool
}

// NewProgress returns the Progress of a flow whose steps have these names.
func NewProgress(names []string) *Progress { return &Progress{names: names} }

// Reset begins an attempt at the case. If announce is not nil, it shows each step in place of the test's log.
func (p *Progress) Reset(announce func(step string)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.announce, p.current, p.finished = announce, "", false
}

// Begin enters the step with that index. It returns the step's title, and the function that shows it, which may be nil.
func (p *Progress) Begin(index int) (title string, announce func(step string)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current = p.title(index)
	return p.current, p.announce
}

func (p *Progress) title(index int) string {
	return fmt.Sprintf("step %d of %d (%s)", index+1, len(p.names), p.names[index])
}

// Finish says that the last step has passed.
func (p *Progress) Finish() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current, p.finished = "", true
}

// Current returns the title of the step that has begun and not passed, or "".
func (p *Progress) Current() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.current
}

// Locate puts the current step, if there is one, before the text of a failure or a skip.
func (p *Progress) Locate(message string) string {
	if step := p.Current(); step != "" {
		return step + ": " + message
	}
	return message
}

// Unplayed is for a case whose body has ended well. It returns why the case must fail all the same, or "".
func (p *Progress) Unplayed() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.current != "":
		return "the test has ended, but this step has not"
	case p.finished || len(p.names) == 0:
		return ""
	}
	return fmt.Sprintf("the case has steps that the test never played (%s); call matrix.Play, since Filler gives only the first apply", strings.Join(p.names[1:], "; "))
}
