package standins

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/internal/suggest"
)

// Unanswered describes each call that nothing has answered, once, with its latest reason and the stand-in that would answer it.
// Those that a stand-in would answer come first, and those that got an answer in the end come last.
func (n *Network) Unanswered() []string {
	type summary struct {
		entry
		times    int
		answered bool
	}
	var all []*summary
	byTarget := map[string]*summary{}
	for _, e := range n.entries() {
		target := e.Address + e.Method + e.Path
		if e.Kind == Exec {
			target = e.String()
		}
		if e.Unanswered == "" {
			host, _, _ := strings.Cut(e.Address, ":")
			for _, s := range []*summary{byTarget[target], byTarget[e.Address], byTarget[host]} {
				if s != nil {
					s.answered = true
				}
			}
			continue
		}
		if byTarget[target] == nil {
			byTarget[target] = &summary{}
			all = append(all, byTarget[target])
		}
		*byTarget[target] = summary{entry: e, times: byTarget[target].times + 1, answered: e.queried && n.misses.Found(e.Address, n.cfg.Home)}
	}
	rank := func(s *summary) string { return fmt.Sprint(s.answered, s.advice == nil) }
	slices.SortStableFunc(all, func(a, b *summary) int { return cmp.Compare(rank(a), rank(b)) })
	var lines, given []string
	for _, s := range all {
		line := s.String() + ": " + s.Unanswered
		if s.times > 1 {
			line += fmt.Sprintf(" (%d times)", s.times)
		}
		if advice := strings.Join(s.advice, "\n  "); s.answered {
			line += "; a later call was answered"
		} else if advice != "" && !slices.Contains(given, advice) {
			line, given = line+"\n  "+advice, append(given, advice)
		}
		lines = append(lines, line)
	}
	return lines
}

// Unmatched describes each stand-in that has selected no pod so far. others are pods that the kubelet may not have had.
func (n *Network) Unmatched(others []*corev1.Pod) (lines []string) {
	for _, p := range n.with(nil).pods {
		others = append(others, p.Pod)
	}
	selectors, pairs := sets.New[string](), sets.New[string]()
	for _, pod := range others {
		selectors.Insert(fmt.Sprintf("%q", selectorFor(pod)))
		for key, value := range pod.Labels {
			pairs.Insert(key + "=" + value)
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for i := range n.cfg.StandIns {
		s := &n.cfg.StandIns[i]
		if n.matched[s] || slices.ContainsFunc(others, s.selects) {
			continue
		}
		line := fmt.Sprintf("%s selects %q, but the trial has had no such pod", s.Origin, s.Selector)
		if len(others) > 0 {
			line += "; its pods have " + strings.Join(sets.List(selectors), ", ")
		}
		for term := range strings.SplitSeq(s.Selector, ",") {
			if term = strings.TrimSpace(term); !pairs.Has(term) {
				line += suggest.Hint(term, sets.List(pairs))
			}
		}
		lines = append(lines, line)
	}
	return slices.Compact(lines)
}

// dialled matches what Go's errors say of a connection or a lookup that has failed.
var dialled = regexp.MustCompile(`dial tcp4?(?: ([\d.]+):\d+|: lookup ([\w.-]+))`)

// FailedCall returns the address or the name of the trial's pod or Service that an error says could not be dialled, or "".
func (n *Network) FailedCall(ctx context.Context, failure string) string {
	resolver := n.resolver(ctx)
	for _, match := range dialled.FindAllStringSubmatch(failure, -1) {
		if name := match[2]; name != "" {
			if answer, _ := resolver.search(name); len(answer.Addresses) > 0 {
				return name
			}
		} else if address, err := netip.ParseAddr(match[1]); err == nil {
			v, _ := resolver.view()
			if r := v.route(netip.AddrPortFrom(address, 0)); r.service != nil || r.pod.Pod != nil {
				return match[1]
			}
		}
	}
	return ""
}

// Lacking describes the first call that a stand-in would have answered, and that has had no answer since. It is empty if there is none.
func (n *Network) Lacking() string {
	all := n.entries()
	for i, e := range all {
		answered := func(later entry) bool { return later.Unanswered == "" && later.String() == e.String() }
		if e.Unanswered != "" && e.advice != nil && !slices.ContainsFunc(all[i:], answered) {
			return e.String() + ": " + e.Unanswered
		}
	}
	return ""
}
