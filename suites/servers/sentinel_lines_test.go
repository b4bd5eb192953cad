package servers_test

import (
	"slices"
	"strings"
)

var (
	// sentinelMasters has two names that differ only in case, which counts. The stock file monitors the first.
	sentinelMasters = []string{"mymaster", "shop.eu", "Shop.eu"}
	// sentinelPorts are the ports that files name. The server gets the test's own listeners in their place.
	sentinelPorts = []string{"6379", "6380", "6381", "6382"}
)

var sentinelParameters = func() []parameter {
	parameters := []parameter{
		{name: "sentinel resolve-hostnames", kind: boolean, value: redisBoolean},
		{name: "sentinel announce-hostnames", kind: boolean, value: redisBoolean},
		{name: "sentinel deny-scripts-reconfig", kind: boolean, value: redisBoolean},
		{name: "sentinel announce-port", kind: integer, value: number(26379, 26390)},
		{name: "sentinel sentinel-user", value: oneOf("watcher", `"other"`)},
		{name: "sentinel sentinel-pass", value: sentinelPassword},
		{name: "user alice", kind: words, value: oneOf("on nopass +@all", "off >secret +ping")},
	}
	for _, master := range sentinelMasters {
		parameters = append(parameters,
			monitor(master),
			parameter{name: "sentinel down-after-milliseconds " + master, kind: integer, value: number(5000, 60000)},
			parameter{name: "sentinel failover-timeout " + master, kind: integer, value: number(60000, 180000)},
			parameter{name: "sentinel parallel-syncs " + master, kind: integer, value: number(1, 5)},
			parameter{name: "sentinel auth-pass " + master, value: oneOf("secret", "p#w", `"a;b"`, "'x'")},
			parameter{name: "sentinel master-reboot-down-after-period " + master, value: oneOf("0", "5000")},
			parameter{name: "sentinel known-replica " + master, aliases: []string{"sentinel known-slave " + master}, kind: loads,
				value: func(d dice) string { return "127.0.0.1 " + d.pick(sentinelPorts[1:]...) }},
		)
	}
	return parameters
}()

// sentinelPassword is never empty. Sentinel passes over such a line, and seatrial takes it for the last value.
func sentinelPassword(d dice) string {
	if password := redisText(d); password != `""` && password != "''" {
		return password
	}
	return "secret"
}

func monitor(master string) parameter {
	return parameter{name: "sentinel monitor " + master, kind: words, required: true, value: func(d dice) string {
		return "127.0.0.1 " + d.pick(sentinelPorts[:2]...) + " " + d.between(1, 3)
	}}
}

// sentinelConf is the dialect of sentinel.conf.
type sentinelConf struct{ redisConf }

// base monitors every master, so that an overlay can say something about any of them.
func (c sentinelConf) base(d dice, stock string, parameters []parameter) string {
	var monitors []parameter
	for _, master := range sentinelMasters {
		if !strings.Contains(stock, "\nsentinel monitor "+master+" ") {
			monitors = append(monitors, monitor(master))
		}
	}
	others := slices.DeleteFunc(slices.Clone(parameters), func(p parameter) bool { return p.required })
	return d.file(append(linesOf(stock), c.lines(d, append(monitors, others...))...))
}
