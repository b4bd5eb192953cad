package servers_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
)

// dice make the random choices of one edit.
type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// mostly picks the usual choice two times in three.
func (d dice) mostly(usual string, others ...string) string {
	if d.oneIn(3) {
		return d.pick(others...)
	}
	return usual
}

func (d dice) between(low, high int) string { return strconv.Itoa(low + d.IntN(high-low+1)) }

// anyCase sometimes changes the case of a word.
func (d dice) anyCase(word string) string {
	return d.mostly(word, strings.ToUpper(word), strings.ToUpper(word[:1])+word[1:])
}

// join strings together one to four of the pieces.
func (d dice) join(pieces ...string) string {
	var joined strings.Builder
	for range 1 + d.IntN(4) {
		joined.WriteString(d.pick(pieces...))
	}
	return joined.String()
}

// some picks one to n of the parameters, and may pick one twice.
func (d dice) some(parameters []parameter, n int) []parameter {
	picked := make([]parameter, 1+d.IntN(n))
	for i := range picked {
		picked[i] = parameters[d.IntN(len(parameters))]
	}
	return picked
}

// remark writes the text of a comment, which may look like syntax.
func (d dice) remark() string {
	return d.pick(" tuned", " it's fine", ` the "big" one`, " was = 5", " a # b ; c", ` see C:\`, "", " größer", ` 5" disk`)
}

// file ends lines with LF or CRLF, and sometimes leaves the last ending out.
func (d dice) file(lines []string) string {
	file := strings.Join(lines, "\n")
	if !d.oneIn(8) {
		file += "\n"
	}
	if d.oneIn(6) {
		return strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(file)
	}
	return file
}

func oneOf(choices ...string) func(dice) string {
	return func(d dice) string { return d.pick(choices...) }
}

func number(low, high int) func(dice) string {
	return func(d dice) string { return d.between(low, high) }
}

// linesOf splits a stock file, which may be empty.
func linesOf(file string) []string {
	if file == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(file, "\n"), "\n")
}
