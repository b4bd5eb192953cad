package servers_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters/render/configfile"
	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
)

func openRedis(t *testing.T) server {
	r := &redisReader{redis: newProgram(t, "usr/bin/redis-server", scratch(t)), match: filematch.Redis}
	return server{
		reader: r, dialect: redisConf{}, version: r.redis.version(t), parameters: redisParameters,
		constraint: configfile.Constraint{Format: configfile.Redis},
		stock:      []string{portable(stockFile(t, "etc/redis/redis.conf"))},
	}
}

// A redisReader starts a server for each file, and asks it for its settings, users and commands.
type redisReader struct {
	redis program
	match fileMatcher
}

func (r *redisReader) readPart(ctx context.Context, text string) (reading, error) {
	return r.read(ctx, text)
}

func (r *redisReader) read(ctx context.Context, text string) (reading, error) {
	got := newReading()
	got.stated = statedDirectives(text, redisParameters)
	if got.states("replicaof") || got.states("slaveof") {
		return got, errors.New("the file would make Redis connect to another server")
	}
	err := askRedis(ctx, r.redis, text, func(c *redisConn) error {
		return errors.Join(readRedisConfig(c, got), readRedisUsers(c, got), readRedisCommands(c, got))
	})
	return got, err
}

func readRedisConfig(c *redisConn, got reading) error {
	config, err := c.call("CONFIG", "GET", "*")
	for name, value := range config.fields() {
		if name == "client-output-buffer-limit" {
			for class := range slices.Chunk(strings.Fields(value), 4) {
				got.values[named(redisParameters, name+" "+class[0]).name] = strings.Join(class[1:], " ")
			}
			continue
		}
		p := named(redisParameters, name)
		got.values[p.name] = value
		if n, err := strconv.ParseInt(value, 10, 64); err == nil && (p.kind == integer || p.kind == storage) {
			got.numbers[p.name] = n
		}
	}
	return err
}

func readRedisUsers(c *redisConn, got reading) error {
	users, err := c.call("ACL", "LIST")
	for _, user := range users.items {
		// The default user only repeats what requirepass says.
		if words := strings.Fields(user.text); words[1] != "default" {
			// The order of a user's commands comes from a hash table, and differs from one start to the next.
			got.values["user "+words[1]] = strings.Join(slices.Sorted(slices.Values(words[2:])), " ")
		}
	}
	return err
}

// readRedisCommands finds the name under which each command that a file may rename is known.
func readRedisCommands(c *redisConn, got reading) error {
	for command, newNames := range redisRenames {
		got.values["rename-command "+command] = ""
		for _, name := range append([]string{command}, newNames...) {
			info, err := c.call("COMMAND", "INFO", name)
			if err != nil {
				return err
			}
			if len(info.items[0].items) > 0 {
				got.values["rename-command "+command] = name
			}
		}
	}
	return nil
}

func (r *redisReader) compare(ctx context.Context, text string, got reading) error {
	return compareRestated(ctx, r, r.match, redisParameters, text, got)
}

// statedDirectives finds the parameters that a file sets. Redis cannot list them, so this goes by the
// first words of each line: the longest run that names a parameter, or else the directive.
func statedDirectives(text string, parameters []parameter) map[string][]string {
	stated := map[string][]string{}
	for line := range strings.Lines(text) {
		words := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(line))
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		words[0] = strings.ToLower(words[0])
		if len(words) > 1 && slices.Contains([]string{"sentinel", "rename-command", "client-output-buffer-limit"}, words[0]) {
			words[1] = strings.ToLower(words[1])
		}
		name := words[0]
		for n := 1; n <= min(3, len(words)); n++ {
			if p := named(parameters, strings.Join(words[:n], " ")); p.value != nil {
				name = p.name
			}
		}
		stated[name] = append(stated[name], line)
		// One line may hold the limits of several classes.
		for i := 5; words[0] == "client-output-buffer-limit" && i < len(words); i += 4 {
			class := named(parameters, words[0]+" "+words[i]).name
			stated[class] = append(stated[class], line)
		}
	}
	return stated
}

// compareRestated writes a new file from the values that seatrial sees, and wants the server to read it as it
// read the first. Redis shows a value only in its own form, such as 1024 for 1kb, so texts cannot be compared.
func compareRestated(ctx context.Context, r reader, match fileMatcher, parameters []parameter, text string, got reading) error {
	var restated strings.Builder
	seen := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(got.stated)) {
		values, err := match.values(text, name)
		if err != nil {
			return err
		}
		p := named(parameters, name)
		if seen[name] = counted(p.kind, values); len(values) == 0 {
			return differ(name, values, got.values[name])
		}
		for _, value := range seen[name] {
			restated.WriteString(name + redisArguments(p.kind, value) + "\n")
		}
	}
	again, err := r.read(ctx, restated.String())
	if errors.Is(err, errRefused) {
		return disagree(checkValues, "seatrial's values are %q, and %v", seen, err)
	} else if err != nil {
		return err
	}
	for _, name := range names(got, again) {
		if got.show(name) != again.show(name) {
			return differ(name, seen[name], got.values[name])
		}
	}
	return nil
}

// redisArguments quotes a value so that nothing in it has a meaning.
func redisArguments(k kind, value string) string {
	arguments := []string{value}
	if k == words || k.addsUp() {
		arguments = strings.Split(value, " ")
	}
	var quoted []byte
	for _, argument := range arguments {
		quoted = append(quoted, ` "`...)
		for _, b := range []byte(argument) {
			if b == '.' || '0' <= b && b <= '9' {
				quoted = append(quoted, b)
			} else {
				quoted = fmt.Appendf(quoted, `\x%02x`, b)
			}
		}
		quoted = append(quoted, '"')
	}
	return string(quoted)
}
