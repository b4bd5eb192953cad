package compare

import (
	"slices"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
)

// pairing holds the items of two states: those that stand for each other, and those that only one has.
type pairing struct {
	pairs          [][2]Item
	missing, extra []Item
}

func namesakes(a, b Item) bool {
	return a.Kind == b.Kind && a.Name == b.Name && Text(a.Live.GetNamespace()) == Text(b.Live.GetNamespace())
}

// pair takes the most alike first, as several items may go by one generated name.
func pair(want, got []Item, may func(a, b Item) bool) (p pairing) {
	type candidate struct{ want, got, distance int }
	var candidates []candidate
	for i, w := range want {
		for j, g := range got {
			if may(w, g) {
				candidates = append(candidates, candidate{i, j, 0})
			}
		}
	}
	for i, c := range candidates {
		if slices.ContainsFunc(candidates, func(rival candidate) bool { return (rival.want == c.want) != (rival.got == c.got) }) {
			candidates[i].distance = len(diff.Pairs(want[c.want].Fields, got[c.got].Fields))
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.distance - b.distance })
	partner, taken := map[int]int{}, map[int]bool{}
	for _, c := range candidates {
		if _, has := partner[c.want]; !has && !taken[c.got] {
			partner[c.want], taken[c.got] = c.got, true
		}
	}
	for i, w := range want {
		switch j, has := partner[i]; {
		case has && (!w.Bystander || !got[j].Bystander):
			p.pairs = append(p.pairs, [2]Item{w, got[j]})
		case !has && !w.Bystander:
			p.missing = append(p.missing, w)
		}
	}
	for j, g := range got {
		if !taken[j] && !g.Bystander {
			p.extra = append(p.extra, g)
		}
	}
	return p
}
