package servers_test

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters/render/configfile"
	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
)

func openMariaDB(t *testing.T) server {
	dir := scratch(t)
	r := &mariaDBReader{
		server:  newProgram(t, "usr/sbin/mariadbd", dir),
		printer: newProgram(t, "usr/bin/my_print_defaults", dir),
		match:   filematch.INI,
	}
	version := r.server.version(t)
	return server{
		reader: r, dialect: optionFile{versionGroup: "mariadb-" + regexp.MustCompile(`\d+\.\d+`).FindString(version)}, version: version, parameters: mariaDBParameters,
		constraint: configfile.Constraint{Format: configfile.INI, Section: "mysqld"},
		stock:      []string{stockFile(t, "etc/mysql/mariadb.conf.d/50-server.cnf")},
	}
}

// A mariaDBReader asks my_print_defaults for the lines of a file, and "mariadbd --help" for their outcome.
// Neither starts a server.
type mariaDBReader struct {
	server, printer program
	match           fileMatcher
}

// mariaDBDerived has the variables that the server works out from others.
var mariaDBDerived = []string{
	"back_log", "host_cache_size", "open_files_limit", "table_cache", "table_open_cache", "table_open_cache_instances", "thread_cache_size", // from max_connections
	"binlog_expire_logs_seconds", // from expire_logs_days
	"log_slow_query",             // from slow_query_log
	"version",                    // from the logs that are on
	"log_slow_query_time",        // from long_query_time
	"server_uid",                 // from port
	"tmp_memory_table_size",      // from tmp_table_size
}

func (r *mariaDBReader) readPart(ctx context.Context, text string) (reading, error) {
	return r.read(ctx, text)
}

func (r *mariaDBReader) read(ctx context.Context, text string) (reading, error) {
	got := newReading()
	path, err := r.server.write(text)
	if err != nil {
		return got, err
	}
	// The last two settings only save time.
	help, err := r.server.run(ctx, "", "--defaults-file="+path, "--help", "--verbose", "--datadir="+r.server.dir,
		"--plugin-dir="+r.server.dir, "--skip-grant-tables", "--aria-pagecache-buffer-size=1M")
	if err != nil {
		return got, err
	}
	if got.values, err = helpVariables(help); err != nil {
		return got, err
	}
	if got.stated, err = r.options(ctx, path, "--mysqld"); err != nil {
		return got, err
	}
	for client, groups := range clientGroups {
		options, err := r.options(ctx, path, groups...)
		if err != nil {
			return got, err
		}
		for name, values := range options {
			// The files put options into [client-server] that no client has.
			if p := named(mariaDBParameters, client+"."+name); p.value != nil {
				got.stated[p.name] = values
			}
		}
	}
	// A list goes by its lines, because the server shows few of them. They are sorted, because an edit
	// does not keep the order of a list that stands in several groups.
	for name, values := range got.stated {
		p := named(mariaDBParameters, name)
		if _, shown := got.values[name]; !shown || p.kind.addsUp() {
			got.values[name] = strings.Join(slices.Sorted(slices.Values(counted(p.kind, values))), "\n")
		} else if n, err := strconv.ParseInt(got.values[name], 10, 64); err == nil && (p.kind == integer || p.kind == storage) {
			got.numbers[name] = n
		}
	}
	maps.DeleteFunc(got.values, func(name, _ string) bool { return slices.Contains(mariaDBDerived, name) })
	return got, nil
}

// helpVariables reads the table at the end of the server's help, in which a value may span lines.
func helpVariables(help string) (map[string]string, error) {
	_, table, found := strings.Cut(help, "Value (after reading options)\n")
	table, _, ended := strings.Cut(table, "\n\nTo see what ")
	if !found || !ended {
		return nil, errors.New("the help of mariadbd has no table of variables")
	}
	lines := strings.Split(table, "\n")
	width := strings.Index(lines[0], " ") + 1
	variables := map[string]string{}
	var name string
	for _, line := range lines[1:] {
		if len(line) >= width && len(strings.Fields(line[:width])) == 1 {
			name = strings.ReplaceAll(strings.TrimSpace(line[:width]), "-", "_")
			variables[name] = line[width:]
		} else {
			variables[name] += "\n" + line
		}
	}
	return variables, nil
}

// options returns the values that the groups give to each option, in order.
func (r *mariaDBReader) options(ctx context.Context, path string, groups ...string) (map[string][]string, error) {
	out, err := r.printer.run(ctx, "", append([]string{"--defaults-file=" + path}, groups...)...)
	options := map[string][]string{}
	for _, option := range strings.Split("\n"+strings.TrimSuffix(out, "\n"), "\n--")[1:] {
		key, value, ok := strings.Cut(option, "=")
		if !ok {
			value = noValue
		}
		name := optionName(key)
		options[name] = append(options[name], value)
	}
	return options, err
}

// optionName returns the main name of the option that a key sets.
func optionName(key string) string {
	name := strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(key, "-", "_")), "loose_")
	for _, prefix := range []string{"skip_", "disable_", "enable_"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok && named(mariaDBParameters, rest).kind == boolean {
			return rest
		}
	}
	return name
}

func (r *mariaDBReader) compare(ctx context.Context, text string, got reading) error {
	path, err := r.server.write(text)
	if err != nil {
		return err
	}
	// A matcher does not look into a version's group, so this asks again without those.
	options, err := r.options(ctx, path, serverGroups...)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(got.stated)) {
		if strings.Contains(name, ".") {
			err = r.compareOption(text, name, got.stated[name], got)
		} else {
			err = r.compareOption(text, name, options[name], got)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *mariaDBReader) compareOption(text, name string, printed []string, got reading) error {
	group, key := splitGroup(name)
	full, p := group+"."+key, named(mariaDBParameters, name)
	values, err := r.match.values(text, full)
	if err != nil {
		return err
	}
	onlyHere := len(printed) == len(got.stated[name])
	values, printed = counted(p.kind, values), counted(p.kind, printed)
	if p.kind != boolean {
		if !slices.Equal(values, printed) {
			return differ(full, values, printed)
		}
		return nil
	}
	// Only mariadbd knows what a prefix means, and it shows the outcome of all its groups together, those of its version too.
	if !onlyHere {
		return nil
	}
	if len(values) != 1 || slices.Contains([]string{"1", "on", "true", noValue}, strings.ToLower(values[0])) != (got.values[name] == "TRUE") {
		return differ(full, values, got.values[name])
	}
	return nil
}
