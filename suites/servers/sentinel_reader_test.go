package servers_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters/render/configfile"
	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
)

func openSentinel(t *testing.T) server {
	r := &sentinelReader{redis: newProgram(t, "usr/bin/redis-server", scratch(t)), real: map[string]string{}, written: map[string]string{}}
	for _, port := range sentinelPorts {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { listener.Close() })
		own := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
		r.real[port], r.written[own] = own, port
	}
	return server{
		reader: r, dialect: sentinelConf{}, version: r.redis.version(t), parameters: sentinelParameters,
		constraint: configfile.Constraint{Format: configfile.Redis},
		stock:      []string{portable(stockFile(t, "etc/redis/sentinel.conf"))},
	}
}

// A sentinelReader starts a Sentinel for each file. A Sentinel connects to its masters and replicas at once,
// so the reader turns each of their addresses into that of a listener of its own, which never answers.
type sentinelReader struct {
	redis         program
	real, written map[string]string // from a port in a file to a listener's, and back
}

var (
	namesAPeer  = regexp.MustCompile(`(?i)^[^#]*(monitor|known-|replicaof|slaveof)`)
	peerAddress = regexp.MustCompile(`^(\s*(?:\S+\s+){3}"?127\.0\.0\.1"?\s+"?)(\d+)((?s:["\s].*)?)$`)
)

// redirect puts the listeners' ports into a file, and fails for a peer that it cannot redirect.
func (r *sentinelReader) redirect(text string) (string, error) {
	var redirected strings.Builder
	for line := range strings.Lines(text) {
		if namesAPeer.MatchString(line) {
			parts := peerAddress.FindStringSubmatch(line)
			if parts == nil || r.real[parts[2]] == "" {
				return "", fmt.Errorf("%w: the test has no listener for %q", errRefused, line)
			}
			line = parts[1] + r.real[parts[2]] + parts[3]
		}
		redirected.WriteString(line)
	}
	return redirected.String(), nil
}

// readPart monitors the masters that an overlay only refers to.
func (r *sentinelReader) readPart(ctx context.Context, text string) (reading, error) {
	stated := statedDirectives(text, sentinelParameters)
	for _, master := range sentinelMasters {
		if name := monitor(master).name; stated[name] == nil {
			text = name + " 127.0.0.1 6379 1\n" + text
		}
	}
	got, err := r.start(ctx, text)
	got.stated = stated
	return got, err
}

func (r *sentinelReader) read(ctx context.Context, text string) (reading, error) {
	got, err := r.start(ctx, text)
	got.stated = statedDirectives(text, sentinelParameters)
	return got, err
}

func (r *sentinelReader) start(ctx context.Context, text string) (reading, error) {
	got := newReading()
	text, err := r.redirect(text)
	if err != nil {
		return got, err
	}
	err = askRedis(ctx, r.redis, text, func(c *redisConn) error {
		config, err := c.call("SENTINEL", "CONFIG", "GET", "*")
		for name, value := range config.fields() {
			got.values["sentinel "+name] = value
		}
		return errors.Join(err, r.readMasters(c, got), readRedisUsers(c, got), r.readRewritten(got))
	}, "--sentinel")
	for name, value := range got.values {
		if n, err := strconv.ParseInt(value, 10, 64); err == nil && named(sentinelParameters, name).kind == integer {
			got.numbers[name] = n
		}
	}
	return got, err
}

func (r *sentinelReader) readMasters(c *redisConn, got reading) error {
	masters, err := c.call("SENTINEL", "MASTERS")
	if err != nil {
		return err
	}
	for _, item := range masters.items {
		master := item.fields()
		name := master["name"]
		got.values["sentinel monitor "+name] = master["ip"] + " " + r.written[master["port"]] + " " + master["quorum"]
		for _, setting := range []string{"down-after-milliseconds", "failover-timeout", "parallel-syncs"} {
			got.values["sentinel "+setting+" "+name] = master[setting]
		}
		replicas, err := c.call("SENTINEL", "REPLICAS", name)
		if err != nil {
			return err
		}
		var addresses []string
		for _, replica := range replicas.items {
			addresses = append(addresses, replica.fields()["ip"]+" "+r.written[replica.fields()["port"]])
		}
		if slices.Sort(addresses); addresses != nil {
			got.values["sentinel known-replica "+name] = strings.Join(addresses, "\n")
		}
	}
	return nil
}

// rewrittenSetting matches the settings that no command shows.
var rewrittenSetting = regexp.MustCompile(`(?m)^(sentinel (?:deny-scripts-reconfig|(?:auth-pass|master-reboot-down-after-period) \S+)) (.*)$`)

// readRewritten reads the file, which Sentinel writes anew in its own spelling when it starts.
func (r *sentinelReader) readRewritten(got reading) error {
	text, err := os.ReadFile(filepath.Join(r.redis.dir, configName))
	for _, setting := range rewrittenSetting.FindAllStringSubmatch(string(text), -1) {
		got.values[setting[1]] = setting[2]
	}
	return err
}

func (r *sentinelReader) compare(ctx context.Context, text string, got reading) error {
	return compareRestated(ctx, r, filematch.Redis, sentinelParameters, text, got)
}
