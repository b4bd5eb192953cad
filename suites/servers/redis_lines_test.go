package servers_test

import "strings"

// redisRenames has the commands that files rename, with the names that they may get.
var redisRenames = map[string][]string{"flushall": {"wipe", "b840fc02"}, "keys": {"listkeys", "k#1"}}

var redisParameters = []parameter{
	{name: "maxmemory", kind: storage, value: redisSize},
	{name: "repl-backlog-size", kind: storage, value: redisSize},
	{name: "auto-aof-rewrite-min-size", kind: storage, value: redisSize},
	{name: "tcp-keepalive", kind: integer, value: number(0, 600)},
	{name: "databases", kind: integer, value: oneOf("1", "16", `"4"`, "'8'")},
	{name: "replica-priority", aliases: []string{"slave-priority"}, kind: integer, value: number(0, 200)},
	{name: "hash-max-listpack-entries", aliases: []string{"hash-max-ziplist-entries"}, kind: integer, value: number(1, 999)},
	{name: "list-max-listpack-size", aliases: []string{"list-max-ziplist-size"}, kind: integer, value: number(-5, 9)},
	{name: "busy-reply-threshold", aliases: []string{"lua-time-limit"}, kind: integer, value: number(1000, 9000)},
	{name: "replica-read-only", aliases: []string{"slave-read-only"}, kind: boolean, value: redisBoolean},
	{name: "lazyfree-lazy-eviction", kind: boolean, value: redisBoolean},
	{name: "appendfsync", value: oneOf("always", "everysec", "no", "EverySec")},
	{name: "maxmemory-policy", value: oneOf("noeviction", "allkeys-lru", `"volatile-ttl"`)},
	{name: "notify-keyspace-events", value: oneOf(`""`, "Ex", `"KEA"`, "''")},
	{name: "requirepass", value: redisText},
	{name: "masterauth", value: redisText},
	{name: "masteruser", value: redisText},
	{name: "bind", kind: words, value: oneOf("127.0.0.1", "127.0.0.1 -::1", `"127.0.0.1"  "::1"`)},
	{name: "oom-score-adj-values", kind: words, value: oneOf("0 200 800", "0\t100  500")},
	{name: "latency-tracking-info-percentiles", kind: words, value: oneOf("50 99 99.9", "90")},
	{name: "shutdown-on-sigterm", kind: words, value: oneOf("default", "nosave now")},
	{name: "save", kind: joint, value: oneOf("900 1", "300 10", "60 10000", "3600 1 300 100", `""`)},
	{name: "client-output-buffer-limit normal", kind: words, value: redisBufferLimit},
	{name: "client-output-buffer-limit replica", aliases: []string{"client-output-buffer-limit slave"}, kind: words, value: redisBufferLimit},
	{name: "client-output-buffer-limit pubsub", kind: words, value: redisBufferLimit},
	{name: "rename-command flushall", value: oneOf(append([]string{`""`}, redisRenames["flushall"]...)...)},
	{name: "rename-command keys", value: oneOf(append([]string{"''"}, redisRenames["keys"]...)...)},
	{name: "user alice", kind: words, value: redisUser},
	{name: "user Alice", kind: words, value: redisUser}, // another user, since case counts
	{name: "user app.reader", kind: words, value: redisUser},
}

func redisSize(d dice) string {
	size := d.between(20, 900) + d.pick("k", "kb", "m", "mb", "g", "gb", "MB", "Gb", "M", "000", "000b")
	return d.mostly(size, `"`+size+`"`)
}

func redisBoolean(d dice) string { return d.pick("yes", "no", "YES", "No", `"yes"`) }

func redisBufferLimit(d dice) string {
	return d.pick("0 0 0", "256mb 64mb 60", "32m  8m 30", `"1gb" 0 0`)
}

func redisUser(d dice) string {
	return d.pick("on", "off") + d.pick(" nopass", " >secret", " >p#w", ` ">it's"`) + d.pick(" ~*", " ~cache:*", "") + d.pick(" +@all", " +get +set", " -@all +ping")
}

func redisText(d dice) string {
	switch d.IntN(4) {
	case 0:
		return d.join("word", "#", ";", "=", `\n`, `\`, "é", "$HOME", "12")
	case 1:
		return "'" + d.join("x", " ", "  ", "#", " # ", `"`, `\'`, `\n`, `\x41`, "é", "") + "'"
	case 2:
		return d.pick(`a"b c"`, `a'b c'`, `"a b"`, `"a  b"`, `"a\tb"`, `'a\tb'`)
	}
	return `"` + d.join("x", " ", "  ", "#", " # ", ";", "'", `\"`, `\\`, `\n`, `\t`, `\x41`, `\xZ`, `\d`, "é", "") + `"`
}

// redisConf is the dialect of redis.conf.
type redisConf struct{}

func (c redisConf) base(d dice, stock string, parameters []parameter) string {
	lines := append(linesOf(stock), c.lines(d, parameters)...)
	if d.oneIn(25) {
		lines = append(lines, "client-output-buffer-limit normal 1mb 0 0 pubsub 2mb 0 0")
	}
	return d.file(lines)
}

func (c redisConf) overlay(d dice, parameters []parameter) string {
	return d.file(c.lines(d, parameters))
}

func (c redisConf) lines(d dice, parameters []parameter) []string {
	var lines []string
	written := map[string]bool{}
	for _, p := range parameters {
		// Redis refuses a file that has two lines for one user, command or master.
		if written[p.name] && (p.required || strings.HasPrefix(p.name, "user ") || strings.HasPrefix(p.name, "rename-command ")) {
			continue
		}
		written[p.name] = true
		if d.oneIn(5) {
			lines = append(lines, d.pick("", "#"+d.remark(), "# "+p.name+" 1", "  #"+d.remark()))
		}
		words := strings.Fields(c.spell(d, p))
		if last := len(words) - 1; last > 0 && d.oneIn(8) {
			words[last] = `"` + words[last] + `"`
		}
		lines = append(lines, d.mostly("", " ", "\t")+strings.Join(append(words, p.value(d)), d.mostly(" ", "  ", "\t"))+d.mostly("", " "))
	}
	return lines
}

// spell may change the case of each word but the name of a user or a master.
func (redisConf) spell(d dice, p parameter) string {
	words := strings.Fields(p.anyName(d))
	words[0] = d.anyCase(words[0])
	if len(words) > 1 && !strings.HasPrefix(p.name, "user ") {
		words[1] = d.anyCase(words[1])
	}
	return strings.Join(words, " ")
}

func (redisConf) update(d dice, p parameter, name string) (value, meaning string) {
	value = p.value(d)
	return value, name + " " + value + "\n"
}
