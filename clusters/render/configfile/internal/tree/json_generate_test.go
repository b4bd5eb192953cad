package tree_test

import (
	"slices"
	"strings"
)

func (g *generator) jsonFile() {
	g.emit(always, nil, g.pick("", "", "\n "))
	g.jsonObject(nil, g.pick("  ", "\t", "    "))
	g.emit(always, nil, g.pick("\n", "\n\n"))
}

func (g *generator) jsonObject(path []string, step string) {
	line := "\n" + strings.Repeat(step, len(path))
	layouts := [][3]string{
		{"", ",", ""}, {"", ", ", ""}, {" ", " , ", " "},
		{line + step, "," + line + step, line}, {line + step, ",\n" + line + step, line},
		{" ", line + ", ", line}, {"", "," + line + " ", ""},
	}
	layout := layouts[g.IntN(len(layouts))]
	g.emit(whileMap, path, "{")
	for i, name := range g.keys(0) {
		at := append(slices.Clip(path), name)
		g.emit(seam, path, layout[min(i, 1)])
		g.emit(whileExists, at, `"`+strings.ReplaceAll(name, "é", g.pick("é", `\u00e9`))+`"`+g.pick(":", ": ", " : ", ":"+line))
		if len(path) < 3 && g.oneIn(2) {
			g.jsonObject(at, step)
			continue
		}
		g.emit(whileSame, at, g.unique(g.pick(
			"N", "N.10", "NE+2", "-N", "true", "null", `"\/N\u003c, #}"`, "[]", "[N,2, 3]", `[ {"a": null}, N ]`,
			"["+line+step+"N,"+line+step+"[1]"+line+"]",
		)))
	}
	g.emit(seam, path, layout[2])
	g.emit(whileMap, path, "}")
}
