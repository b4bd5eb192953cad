package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/suites/operator/controller"
	"github.com/seatrial/seatrial/suites/planted/operators"
)

// testCase is an operator with one of its bugs. With the bug "" it is sound.
type testCase struct{ operator, bug string }

func (c testCase) String() string { return c.operator + "/" + cmp.Or(c.bug, "sound") }

// allCases lists the sound operators, and then the bugs.
func allCases() []testCase {
	sound, bugs := []testCase{{operator: memcached}}, []testCase{}
	for _, bug := range controller.Bugs() {
		bugs = append(bugs, testCase{memcached, bug})
	}
	for _, name := range operators.Names() {
		sound = append(sound, testCase{operator: name})
		for _, bug := range operators.Bugs(name) {
			bugs = append(bugs, testCase{name, bug})
		}
	}
	return append(sound, bugs...)
}

// answersTo says whether a word of the flag -cases chooses c.
func (c testCase) answersTo(word string) bool {
	return slices.Contains([]string{"all", c.String(), c.operator, cmp.Or(c.bug, "sound")}, word) || word == "bugs" && c.bug != ""
}

// choose returns the cases that the words name, and of those one part, such as "2/4".
func choose(words, part string) ([]testCase, error) {
	var index, parts int
	if _, err := fmt.Sscanf(part+"\n", "%d/%d\n", &index, &parts); err != nil || index < 1 || index > parts {
		return nil, fmt.Errorf("the part %q is not like 2/4", part)
	}
	all, named := allCases(), map[testCase]bool{}
	for word := range strings.SplitSeq(words, ",") {
		if !slices.ContainsFunc(all, func(c testCase) bool { return c.answersTo(word) }) {
			return nil, fmt.Errorf("no case is called %q; -list shows them", word)
		}
		for _, c := range all {
			named[c] = named[c] || c.answersTo(word)
		}
	}
	var chosen []testCase
	for i, c := range slices.DeleteFunc(all, func(c testCase) bool { return !named[c] }) {
		if i%parts == index-1 {
			chosen = append(chosen, c)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("the part %s of %q has no case", part, words)
	}
	return chosen, nil
}
