package servers_test

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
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

func openPostgreSQL(t *testing.T) server {
	dir := scratch(t)
	initdb := newProgram(t, "usr/lib/postgresql/*/bin/initdb", dir)
	postgres := newProgram(t, "usr/lib/postgresql/*/bin/postgres", dir)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		nobody := &account{uid: 65534, gid: 65534}
		initdb.owner, postgres.owner = nobody, nobody
		if err := os.Chown(dir, int(nobody.uid), int(nobody.gid)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := initdb.run(t.Context(), "", "--pgdata=data", "--no-sync", "--username=test", "--locale=C", "--encoding=UTF8", "--auth=reject"); err != nil {
		t.Fatal(err)
	}
	initial, err := os.ReadFile(filepath.Join(dir, "data", "postgresql.conf"))
	if err != nil {
		t.Fatal(err)
	}
	return server{
		reader:  &postgreSQLReader{postgres: postgres, match: filematch.PostgreSQL},
		dialect: postgreSQLConf{}, version: postgres.version(t), parameters: postgreSQLParameters,
		constraint: configfile.Constraint{Format: configfile.PostgreSQL},
		stock:      []string{string(initial), stockFile(t, "usr/share/postgresql/*/postgresql.conf.sample")},
	}
}

// A postgreSQLReader starts the server in single-user mode, in which it has no socket.
type postgreSQLReader struct {
	postgres program
	match    fileMatcher
}

// fileSettings lists each line of the file with the parameter's final value. The answer is JSON in
// hexadecimal digits, which COPY leaves alone.
const fileSettings = `COPY (SELECT 'settings:' || encode(convert_to(coalesce(json_agg(json_build_object(` +
	`'name', f.name, 'text', f.setting, 'final', current_setting(f.name, true), 'number', s.setting, 'unit', s.unit` +
	`) ORDER BY f.seqno), '[]')::text, 'UTF8'), 'hex') ` +
	`FROM pg_file_settings f LEFT JOIN pg_settings s ON lower(s.name) = lower(f.name)) TO STDOUT` + "\n"

// A fileSetting is a row of fileSettings.
type fileSetting struct {
	Name, Text, Final, Number, Unit string
}

var (
	settingsAnswer = regexp.MustCompile(`settings:([0-9a-f]+)`)
	// postgreSQLUnits has the units of pg_settings, in bytes and milliseconds.
	postgreSQLUnits = map[string]int64{"": 1, "B": 1, "kB": 1 << 10, "8kB": 8 << 10, "MB": 1 << 20, "ms": 1, "s": 1000, "min": 60_000}
)

func (r *postgreSQLReader) readPart(ctx context.Context, text string) (reading, error) {
	return r.read(ctx, text)
}

func (r *postgreSQLReader) read(ctx context.Context, text string) (reading, error) {
	got := newReading()
	rows, err := r.query(ctx, text)
	if err != nil {
		return got, err
	}
	for _, row := range rows {
		p := named(postgreSQLParameters, strings.ToLower(row.Name))
		got.stated[p.name] = append(got.stated[p.name], row.Text)
		got.values[p.name] = row.Final
		if p.kind == integer || p.kind == storage || p.kind == duration {
			// pg_settings has no row for an old name, so the number is known only if the file has the present one too.
			if n, err := strconv.ParseInt(row.Number, 0, 64); err == nil {
				got.numbers[p.name] = n * postgreSQLUnits[row.Unit]
			}
		}
	}
	return got, nil
}

func (r *postgreSQLReader) query(ctx context.Context, text string) ([]fileSetting, error) {
	path, err := r.postgres.write(text)
	if err != nil {
		return nil, err
	}
	out, err := r.postgres.run(ctx, fileSettings, "--single", "-F", "-D", "data", "-c", "config_file="+path, "-c", "exit_on_error=on", "template1")
	if err != nil {
		return nil, err
	}
	answer := settingsAnswer.FindStringSubmatch(out)
	if answer == nil {
		return nil, fmt.Errorf("postgres did not list its settings: %s", out)
	}
	encoded, err := hex.DecodeString(answer[1])
	if err != nil {
		return nil, err
	}
	var rows []fileSetting
	err = json.Unmarshal(encoded, &rows)
	return rows, err
}

func (r *postgreSQLReader) compare(_ context.Context, file string, got reading) error {
	for _, name := range slices.Sorted(maps.Keys(got.stated)) {
		values, err := r.match.values(file, name)
		if err != nil {
			return err
		}
		if values, want := counted(text, values), counted(text, got.stated[name]); !slices.Equal(values, want) {
			return differ(name, values, want)
		}
	}
	return nil
}
