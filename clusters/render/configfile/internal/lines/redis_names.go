package lines

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

const (
	bufferLimit = "client-output-buffer-limit"
	// longestName counts the words of "sentinel rename-command MASTER COMMAND".
	longestName = 4
)

var (
	clientClasses = setOf("normal replica pubsub")
	// keyed are the directives whose first argument is part of the name.
	keyed = setOf(bufferLimit + " rename-command user loadmodule")
	// sentinelWide are the directives of Sentinel that are about no one master.
	sentinelWide = setOf(`announce-ip announce-port announce-hostnames resolve-hostnames deny-scripts-reconfig
		myid current-epoch sentinel-user sentinel-pass`)
	// renamed turns the other names that a directive answers to into one.
	renamed = strings.NewReplacer("slave", "replica", "ziplist", "listpack", "lua-time-limit", "busy-reply-threshold",
		"primaryauth", "masterauth", "primaryuser", "masteruser", "primary-reboot", "master-reboot")
)

// nameLength returns how many of a line's words are its name.
func nameLength(words []string) int {
	if len(words) < 2 {
		return len(words)
	}
	length := 1
	switch directive := strings.ToLower(words[0]); {
	case keyed[directive], directive == "sentinel" && sentinelWide[strings.ToLower(words[1])]:
		length = 2
	case directive == "sentinel" && strings.EqualFold(words[1], "rename-command"):
		length = longestName
	case directive == "sentinel":
		length = 3
	}
	return min(length, len(words))
}

// redisKey folds the words of a name. The case of a user, a path and a master counts.
func redisKey(name []string) string {
	words := slices.Clone(name)
	for i, word := range words {
		switch lower := strings.ToLower(word); {
		case i == 0 && strings.Contains(word, "."): // a module's own setting
			words[i] = lower
		case i == 0, i == 1 && (words[0] == "sentinel" || words[0] == bufferLimit):
			words[i] = renamed.Replace(lower)
		case i == 1 && words[0] == "rename-command", i == 3 && words[1] == "rename-command":
			words[i] = lower
		}
	}
	return strings.Join(words, " ")
}

func redisRepetition(key string) repetition {
	switch {
	case key == "save":
		return listed // the lines are one schedule, to which adding must not add
	case key == "include", strings.HasPrefix(key, "sentinel known-"):
		return loads
	case strings.HasPrefix(key, "user "), strings.HasPrefix(key, "loadmodule "), strings.Contains(key, "rename-command "):
		return listed // Redis acts on each line, or refuses a second
	}
	return lastWins
}

// redisDocument is a file in which the start of a name stands for all the parameters that have it.
type redisDocument struct {
	*document
	// families holds the lines under each name that is shorter than theirs.
	families map[string][]*line
}

// seen returns the value of a line under its key or the start of it, which leaves more to the value.
func seen(l *line, key string) *param.Node {
	if key == l.key {
		return l.value
	}
	words := append(strings.SplitN(l.name, " ", strings.Count(key, " ")+2)[strings.Count(key, " ")+1:], l.value.Words...)
	return &param.Node{Kind: param.Text, Text: strings.Join(words, " "), Words: words, Line: l.value.Line}
}

// Subject has every line, under each name for it that the schema has, or else under its own.
func (d *redisDocument) Subject(described func(string) bool) *param.Node {
	subject := &param.Node{}
	for l := range d.all {
		if l.role != parameter {
			continue
		}
		names := slices.DeleteFunc(Redis{}.Names([]string{l.key}), func(name string) bool { return !described(name) })
		if len(names) == 0 {
			subject.Declare(l.key, l.name, l.value)
		}
		for _, name := range names {
			value := *seen(l, name)
			value.Kind = param.Text // to Redis, a directive on its own is no yes
			subject.Declare(name, name, &value)
		}
	}
	return subject
}

func (d *redisDocument) Find(name string) *param.Node {
	key := d.fold(name)
	var values []*param.Node
	for _, l := range d.families[key] {
		if group := d.params[l.id()]; l.repeats != lastWins || l == group[len(group)-1] {
			values = append(values, seen(l, key))
		}
	}
	if values == nil {
		return d.document.Find(name)
	}
	return repeated(values)
}

func (d *redisDocument) under(name string) []*line {
	family := slices.DeleteFunc(slices.Clone(d.families[d.fold(name)]), func(l *line) bool { return l.removed })
	return append(family, d.document.under(name)...)
}

// settle refuses an update that lacks a part of its name, or that is for a master which is not monitored.
func (d *redisDocument) settle(updated []*line) error {
	for _, l := range updated {
		words := strings.Fields(l.key)
		needsValue := words[0] != "user" && words[0] != "loadmodule" || len(words) == 1
		if l.value.Kind == param.Valueless && needsValue {
			// The rest of the key may be the update's value, and a secret.
			return param.Errorf(0, strings.Join(words[:max(len(words)-1, 1)], " "), "the line would lack an argument; a name has the master, user, class or command too")
		}
		if words[0] == "sentinel" && len(words) > 2 && d.params[id{key: "include"}] == nil && d.families["sentinel monitor"] != nil {
			if len(d.params[id{key: "sentinel monitor " + words[2]}]) == 0 {
				return param.Errorf(0, l.name, "no sentinel monitor line has this master")
			}
		}
	}
	return nil
}
