package framework

import "github.com/seatrial/seatrial/framework/internal/engine"

// Omission is an object of a config, or a part of one, that a trial does without. A trial logs each as a warning.
type Omission struct {
	Kind, Name string
	// Part, such as "conversion webhook", is empty if the whole object is left out.
	Part string
	// Reason is a clause that can follow "since".
	Reason string
}

// String says what is left out, and why.
func (o Omission) String() string { return engine.Omission(o).String() }

// LeftOut returns what the subject's present config has and the trial lacks, such as a webhook that no pod can serve.
// No wait proves anything about those objects.
func (s *Subject[T]) LeftOut() []Omission {
	return convert(s.subject.Current().Omitted, func(o engine.Omission) Omission { return Omission(o) })
}
