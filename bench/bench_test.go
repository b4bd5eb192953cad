package main

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
)

func TestCompareTakesTurnsAndMedians(t *testing.T) {
	var order string
	canned := func(name string, seconds ...float64) side {
		return side{name, func(context.Context) (float64, error) {
			order += name
			next := seconds[0]
			seconds = seconds[1:]
			return next, nil
		}}
	}
	g := NewWithT(t)
	g.Expect(ratio(t.Context(), 4, canned("a", 1, 90, 2, 4), canned("b", 6, 6, 0, 7))).To(Equal(0.5))
	g.Expect(order).To(Equal("abbaabba"))
}

func TestMemoryCountsDescendantsOnly(t *testing.T) {
	const table = " 1 0 1000\n10 1 1\n11 10 20\n12 11 300\n13 1 4000\n"
	NewWithT(t).Expect(treeKiB(table, 10)).To(Equal(321))
}

func TestAnUnknownNameIsRefused(t *testing.T) {
	NewWithT(t).Expect(choose("peers, check10x")).Error().To(MatchError(ContainSubstring("did you mean check-10x?")))
}

func TestACheckoutWithoutTheFirstReleaseSaysSo(t *testing.T) {
	g, b := NewWithT(t), bench{checkout: t.TempDir(), rounds: 1}
	g.Expect(output(t.Context(), b.checkout, "git", "init")).Error().NotTo(HaveOccurred())
	g.Expect(b.sweep(t.Context())).Error().To(MatchError(ContainSubstring("needs a git clone that has commit a722282")))
}
