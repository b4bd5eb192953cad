package servers_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters/render/configfile"
	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
)

// Each case passes in the server's own format, and must fail the named check in another.
func TestEachCheckCatchesAWrongFormat(t *testing.T) {
	patch := func(base, overlay string) edit {
		return edit{base: base, policy: configfile.PolicyPatch, overlay: overlay}
	}
	for _, c := range []struct {
		want  check
		open  func(*testing.T) server
		wrong configfile.Format
		edit  edit
	}{
		{checkRenders, openPostgreSQL, configfile.Dotenv, patch("work_mem 4MB\n", "work_mem 8MB\n")},
		{checkAccepted, openSentinel, configfile.Properties, patch("sentinel monitor mymaster 127.0.0.1 6379 2\nsentinel monitor shop.eu 127.0.0.1 6379 2\nsentinel monitor Shop.eu 127.0.0.1 6379 2\n", "sentinel parallel-syncs mymaster 2\n")},
		{checkEffect, openPostgreSQL, configfile.Properties, edit{base: "Work_Mem = 4MB\n", policy: configfile.PolicyAdd, overlay: "work_mem = 8MB\n"}},
		{checkImmutable, openPostgreSQL, configfile.Properties, patch("Work_Mem = 4MB\n", "Work_Mem = 8MB\n")},
		{checkNumbers, openRedis, configfile.Properties, patch("maxmemory 2m\n", "maxmemory 1m\n")},
	} {
		t.Run(string(c.want), func(t *testing.T) {
			j, err := newJudge(t.Context(), c.open(t))
			if err != nil {
				t.Fatal(err)
			}
			if _, err := j.judge(t.Context(), c.edit); err != nil {
				t.Fatalf("in the right format: %v", err)
			}
			j.constraint.Format = c.wrong
			_, err = j.judge(t.Context(), c.edit)
			if d := new(disagreement); !errors.As(err, &d) || d.check != c.want {
				t.Errorf("as %s: got %v, want this check to fail", c.wrong, err)
			}
		})
	}
}

func TestSeededEditsCatchAWrongReading(t *testing.T) {
	for name, c := range map[string]struct {
		open    func(*testing.T) server
		misread func(reader)
	}{
		"an option file as php.ini":     {openMariaDB, func(r reader) { r.(*mariaDBReader).match = filematch.PHPINI }},
		"postgresql.conf as properties": {openPostgreSQL, func(r reader) { r.(*postgreSQLReader).match = filematch.Properties }},
		"redis.conf as properties":      {openRedis, func(r reader) { r.(*redisReader).match = filematch.Properties }},
		"php.ini as properties":         {openPHP, func(r reader) { r.(*phpReader).match = filematch.Properties }},
	} {
		t.Run(name, func(t *testing.T) {
			s := c.open(t)
			c.misread(s.reader)
			found, count := run(t, s, plan{seed: 1, edits: 50, findings: 1})
			if len(found) == 0 {
				t.Fatalf("no finding: %s", count)
			}
			if f := found[0]; f.cause.check != checkValues || strings.Count(f.edit.base+f.edit.overlay, "\n") > 4 {
				t.Errorf("want other values in an edit of a few lines, got: %s", f)
			}
		})
	}
}
