package tree_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// role says when a piece of a generated file has to survive an edit.
type role int

const (
	always      role = iota
	whileExists      // a key or a trailing comment: as long as its parameter exists
	whileSame        // as long as its parameter keeps its value
	whileMap         // as long as its parameter is a map
	seam             // commas, and the place for new entries: as long as its map keeps its keys
	aliased          // as long as its parameter and every anchor keep their values
	loose            // a block scalar next to it may make it move
)

type piece struct {
	text string
	role role
	path []string
}

// nothing stands in generated text where a key has no value.
const nothing = "\x01"

// generator writes a random file as pieces. Every file draws on the same few keys, so that edits meet them.
type generator struct {
	*rand.Rand
	pieces       []piece
	blockScalars bool
	// frozen is the path of the list that is being written, whose pieces all belong to it.
	frozen []string
	// anchors are the finished ones, and mapAnchors those of them that can be merged.
	anchors, mapAnchors []string
	anchored            [][]string
	count               int
}

func (g *generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) emit(r role, path []string, text string) {
	if g.frozen != nil && r != aliased && r != loose {
		r = whileSame
	}
	if g.frozen != nil {
		path = g.frozen
	}
	g.pieces = append(g.pieces, piece{text, r, slices.Clone(path)})
}

func (g *generator) text() string {
	var b strings.Builder
	for _, p := range g.pieces {
		b.WriteString(p.text)
	}
	return b.String()
}

var keyNames = []string{"a", "b", "c", "dé", "世界"}

func (g *generator) keys(least int) []string {
	keys := slices.Clone(keyNames)
	g.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	return keys[:least+g.IntN(4)]
}

// unique puts a new number in the place of each N, so that equal values are also spelt alike.
func (g *generator) unique(text string) string {
	g.count++
	return strings.ReplaceAll(text, "N", fmt.Sprint(g.count))
}

func (g *generator) freeze(path []string) (thaw func()) {
	before := g.frozen
	if before == nil {
		g.frozen = slices.Clone(path)
	}
	return func() { g.frozen = before }
}

func spaces(n int) string { return strings.Repeat(" ", n) }

func (g *generator) yamlFile() {
	g.emit(always, nil, g.pick("", "", "---\n", "# top\n\n", "%YAML 1.1\n--- # start\n"))
	if g.oneIn(10) {
		g.flowMap(nil, 0)
		g.emit(always, nil, "\n")
	} else {
		g.blockMap(nil, g.IntN(5)/4, false)
	}
	g.emit(always, nil, g.pick("", "", "", "# end\n"))
	g.emit(seam, nil, "")
	g.emit(always, nil, g.pick("", "", "", "...\n"))
}

func (g *generator) gap(path []string, column int) {
	r := whileMap
	if g.blockScalars {
		r = loose
	}
	switch last := len(g.pieces) - 1; g.IntN(10) {
	case 0:
		g.emit(r, path, g.pick("\n", "\n\n"))
	case 1:
		g.emit(whileMap, path, spaces(g.IntN(2)*column)+g.unique("# note N: ü\n"))
		g.emit(loose, path, "") // the map above may grow here
	case 2:
		if !g.blockScalars || g.pieces[last].role == whileExists {
			g.emit(r, path, g.pick(spaces(column+5)+"# deep\n", spaces(column+9)+"\n"))
			g.emit(loose, path, "") // the map above may grow here
		}
	}
}

func (g *generator) comment(path []string) {
	r := whileSame
	if g.pieces[len(g.pieces)-1].role == aliased {
		r = aliased
	}
	g.emit(r, path, "") // a new value may go before the comment
	g.emit(whileExists, path, g.pick("", "", " # c", "   # é: [x"))
	g.emit(whileExists, path, "\n")
	g.emit(r, path, "") // and its lines after it
}

func (g *generator) key(name string) string {
	return fmt.Sprintf(g.pick("%s", "%s", "%s", "%s", `"%s"`, "'%s'", "!!str %s"), name)
}

func (g *generator) blockMap(path []string, column int, compact bool) {
	if !compact && len(g.mapAnchors) > 0 && g.oneIn(3) {
		merged := fmt.Sprintf(g.pick("*%[1]s", "*%[1]s", "[*%s, *%s]"), g.pick(g.mapAnchors...), g.pick(g.mapAnchors...))
		g.emit(aliased, path, spaces(column)+"<<: "+merged+"\n")
	}
	for i, name := range g.keys(1) {
		at, indent := append(slices.Clip(path), name), spaces(column)
		if i == 0 && compact {
			indent = ""
		} else {
			g.gap(path, column)
		}
		if g.oneIn(12) {
			g.emit(whileExists, at, indent+"? "+g.key(name)+"\n"+spaces(column)+":")
		} else {
			g.emit(whileExists, at, indent+g.key(name)+g.pick(":", ":", ":", " :"))
		}
		g.blockValue(at, column, false)
	}
	g.emit(seam, path, "")
}

// anchor may write an anchor, and returns what makes it available once its value is written.
func (g *generator) anchor(path []string, isMap bool) (finish func()) {
	if !g.oneIn(5) {
		return func() {}
	}
	name := fmt.Sprint("x", len(g.anchored))
	g.emit(whileSame, path, " &"+name)
	g.anchored = append(g.anchored, g.pieces[len(g.pieces)-1].path)
	return func() {
		if g.anchors = append(g.anchors, name); isMap {
			g.mapAnchors = append(g.mapAnchors, name)
		}
	}
}

func (g *generator) blockValue(path []string, column int, isItem bool) {
	inner, deep := column+1+g.IntN(4), len(path) > 3
	switch kind := g.IntN(14); {
	case kind < 4 && !deep && isItem:
		g.emit(whileSame, path, " ")
		g.blockMap(path, column+2, true)
	case kind < 4 && !deep:
		defer g.anchor(path, true)()
		g.emit(whileSame, path, g.pick("", "", "", " !!map"))
		g.comment(path)
		g.blockMap(path, inner, false)
	case kind == 4 && !deep:
		defer g.anchor(path, false)()
		g.comment(path)
		defer g.freeze(path)()
		if !isItem && g.oneIn(2) {
			inner = column
		}
		for range 1 + g.IntN(3) {
			g.emit(whileSame, path, spaces(inner)+"-")
			g.blockValue(append(slices.Clip(path), "-"), inner, true)
		}
	case kind < 8 && kind > 4 && g.blockScalars:
		defer g.anchor(path, false)()
		digit, first := "", g.pick("", "\n")+spaces(inner)
		if g.oneIn(3) {
			digit, first = fmt.Sprint(inner-column), first+g.pick("", "  ")
		}
		g.emit(loose, path, " "+g.pick("|", ">")+digit+g.pick("", "-", "+", "+"))
		g.comment(path)
		rest := g.pick("", "", spaces(inner)+"# text\n", "\n"+spaces(inner+2)+"k: v\n", spaces(inner+1)+"\n")
		g.emit(whileSame, path, first+g.unique("line N\n")+rest)
	case kind == 8:
		g.emit(whileSame, path, nothing)
		g.comment(path)
	default:
		g.inlineValue(path, inner, false)
		g.comment(path)
	}
}

func (g *generator) inlineValue(path []string, column int, inFlow bool) {
	kind, deep := g.IntN(10), len(path) > 3
	if kind == 0 && len(g.anchors) > 0 {
		g.emit(aliased, path, " *"+g.pick(g.anchors...))
		return
	}
	defer g.anchor(path, kind < 3 && !deep)()
	g.emit(whileSame, path, g.pick(" ", " ", " ", "   ", "\n"+spaces(column)))
	switch {
	case kind < 3 && !deep:
		g.flowMap(path, column)
	case kind == 3 && !deep:
		defer g.freeze(path)()
		g.emit(whileSame, path, "[")
		for i := range g.IntN(3) {
			g.emit(whileSame, path, strings.Repeat(",", min(i, 1)))
			g.inlineValue(append(slices.Clip(path), "-"), column, true)
		}
		g.emit(whileSame, path, "]")
	default:
		options := []string{
			"N", "N.50", "true", "null", "~", "vN", "é N 世界", `"q\"N \u00e9 # }"`, "'it''s N'", "!!str N", "!t vN",
			"two N\n" + spaces(column) + "lines", "\"two N\\\n" + spaces(column) + "lines\n\n" + spaces(column) + "# q\"",
			"long N" + strings.Repeat(" word", 30),
		}
		if !inFlow {
			options = append(options, "a,N [b]", "http://h:N/?p#f")
		}
		g.emit(whileSame, path, g.unique(g.pick(options...)))
	}
}

func (g *generator) flowMap(path []string, column int) {
	between := g.pick(" ", " ", "\n"+spaces(column+1), " # c\n"+spaces(column+1))
	edge := g.pick("", between)
	g.emit(whileMap, path, "{")
	keys := g.keys(0)
	for i, name := range keys {
		at := append(slices.Clip(path), name)
		if i == 0 {
			g.emit(seam, path, edge)
		} else {
			g.emit(seam, path, ","+between)
		}
		g.emit(whileExists, at, g.key(name)+":")
		if g.oneIn(10) {
			g.emit(whileSame, at, nothing+" ")
		} else {
			g.inlineValue(at, column+1, true)
		}
	}
	if len(keys) > 0 && g.oneIn(4) {
		edge = "," + edge
	}
	g.emit(seam, path, edge)
	g.emit(whileMap, path, "}")
}
