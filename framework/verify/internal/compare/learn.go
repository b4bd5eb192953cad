package compare

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/verify/internal/generated"
)

// Learn takes the states of clean runs, step by step. The first run is the longest.
func Learn(runs [][]State) *Model {
	m := &Model{patterns: map[place]generated.Patterns{}, bytes: sets.New[place](), steady: sets.New[line](), keyed: sets.New[place](), varying: sets.New[place]()}
	var steps [][]State
	for step := range runs[0] {
		var states []State
		for _, run := range runs {
			if step < len(run) {
				states = append(states, run[step])
			}
		}
		if len(states) > 1 {
			steps = append(steps, states)
		}
	}
	// Values are found by their keys, and keys by the names of their objects.
	for _, learn := range []func([]State){m.learnNames, m.learnKeys, m.learnValues} {
		for _, states := range steps {
			learn(states)
		}
		steady := sets.New[line]()
		for _, states := range steps {
			steady = steady.Union(m.sharedLines(states))
		}
		m.steady = m.steady.Union(steady)
	}
	for _, run := range runs {
		drawn := make([]draws, len(run))
		for step, state := range run {
			_, drawn[step] = m.mask(state)
		}
		m.drawn = append(m.drawn, drawn)
	}
	return m
}

// learn reports whether anything is known to be generated at the place.
func (m *Model) learn(at place, samples []generated.Sample) bool {
	if found := generated.Learn(samples); len(found) > 0 {
		m.patterns[at] = m.patterns[at].With(found)
	}
	return len(m.patterns[at]) > 0
}

func (m *Model) learnNames(states []State) {
	samples := map[int][]generated.Sample{}
	first := states[0].Own()
	for _, other := range states[1:] {
		left := pair(first, other.Own(), namesakes)
		for _, p := range pair(left.missing, left.extra, func(a, b Item) bool { return a.Kind == b.Kind }).pairs {
			i := slices.IndexFunc(first, func(item Item) bool { return item.UID == p[0].UID })
			samples[i] = append(samples[i], generated.Sample{Text: p[1].Name})
		}
	}
	for i, item := range first {
		m.learn(place{kind: item.Kind}, append([]generated.Sample{{Text: item.Name}}, samples[i]...))
	}
}

// counterparts calls do with each item of the first state, and those that stand for it in the others, by the index of their state.
func (m *Model) counterparts(states []State, do func(item Item, others []*Item)) {
	first := m.renamed(states[0])
	others := map[int][]*Item{}
	for i := range first {
		others[i] = make([]*Item, len(states))
	}
	for run := 1; run < len(states); run++ {
		for _, p := range pair(first, m.renamed(states[run]), namesakes).pairs {
			others[slices.IndexFunc(first, func(item Item) bool { return item.UID == p[0].UID })][run] = &p[1]
		}
	}
	for i, item := range first {
		do(item, others[i])
	}
}

func (m *Model) learnKeys(states []State) {
	m.counterparts(states, func(item Item, others []*Item) {
		own, samples := keysIn(item), map[place][]generated.Sample{}
		for _, other := range others {
			if other == nil {
				continue
			}
			for at, keys := range keysIn(*other) {
				if keys != own[at] {
					samples[at] = append(samples[at], generated.Sample{Text: keys})
				}
			}
		}
		for at, keys := range samples {
			if m.learn(at, append(keys, generated.Sample{Text: own[at]})) {
				m.keyed.Insert(item.whole())
			}
		}
	})
}

func (m *Model) learnValues(states []State) {
	m.counterparts(states, func(item Item, others []*Item) {
		samples := map[string][]generated.Sample{}
		for run, other := range others {
			if other == nil {
				continue
			}
			for _, p := range diff.Pairs(item.Fields, other.Fields) {
				want, wantIsText := textOf(p.Want.Real)
				if got, gotIsText := textOf(p.Got.Real); wantIsText && gotIsText {
					if samples[p.Path] == nil {
						samples[p.Path] = []generated.Sample{{Text: want, IsVersion: states[0].isVersion}}
					}
					samples[p.Path] = append(samples[p.Path], generated.Sample{Text: got, IsVersion: states[run].isVersion})
				}
			}
		}
		for path, texts := range samples {
			at := item.at(path)
			if slices.ContainsFunc(texts, func(s generated.Sample) bool { return digested.MatchString(s.Text) }) {
				m.bytes.Insert(at)
			}
			for i := range texts {
				texts[i].Text = m.asLearnt(at, texts[i].Text)
			}
			if m.learn(at, texts) {
				m.varying.Insert(item.whole())
			}
		}
	})
}

// sharedLines returns what all the states have at the places with a pattern. Two times may be equal by chance.
func (m *Model) sharedLines(states []State) (shared sets.Set[line]) {
	for _, s := range states {
		lines := sets.New[line]()
		note := func(at place, text string) {
			if len(m.patterns[at]) == 0 {
				return
			}
			for l := range strings.SplitSeq(text, "\n") {
				if !generated.HasTime(l) && (shared == nil || shared.Has(line{at, l})) {
					lines.Insert(line{at, l})
				}
			}
		}
		for i, item := range m.renamed(s) {
			note(place{kind: item.Kind}, s.Items[i].Name)
			if m.keyed.Has(item.whole()) {
				unmasked := item
				unmasked.Fields = s.Items[i].Fields
				for at, keys := range keysIn(unmasked) {
					note(at, keys)
				}
			}
			if m.varying.Has(item.whole()) {
				rewriteTexts(item.Fields, func(path, text string) string {
					note(item.at(path), text)
					return text
				})
			}
		}
		shared = lines
	}
	return shared
}
