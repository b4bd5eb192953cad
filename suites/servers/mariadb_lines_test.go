package servers_test

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// serverGroups are the groups that every version of mariadbd reads.
	serverGroups = []string{"mysqld", "server", "mariadb", "mariadbd", "client-server", "galera"}
	// clientGroups has the groups that a name in each client's group stands for.
	clientGroups = map[string][]string{"client": {"client", "client-server", "client-mariadb"}, "mysqldump": {"mysqldump"}}
)

var mariaDBParameters = []parameter{
	{name: "max_connections", kind: integer, value: optionNumber(10, 400)},
	{name: "wait_timeout", kind: integer, value: optionNumber(1, 9000)},
	{name: "port", kind: integer, value: optionNumber(3306, 3310)},
	{name: "max_allowed_packet", kind: storage, value: optionSize("K", "M", "k", "m")},
	{name: "sort_buffer_size", kind: storage, value: optionSize("K", "M", "m")},
	{name: "maximum_sort_buffer_size", value: oneOf("1G", "2G")},
	{name: "tmp_table_size", kind: storage, value: optionSize("K", "M", "G", "g", "T", "P")},
	{name: "innodb_log_file_size", kind: storage, value: optionSize("G", "g")},
	{name: "long_query_time", value: oneOf("0.5", "2", "10.25", `"1"`)},
	{name: "local_infile", kind: boolean, value: optionBoolean},
	{name: "slow_query_log", kind: boolean, value: optionBoolean},
	{name: "innodb_file_per_table", kind: boolean, value: optionBoolean},
	{name: "skip_name_resolve", kind: boolean, value: optionBoolean},
	{name: "skip_show_database", kind: boolean, value: optionBoolean},
	{name: "binlog_format", value: oneOf("ROW", "row", "MIXED", "'STATEMENT'")},
	{name: "sql_mode", value: oneOf("", `""`, "ANSI_QUOTES", `"STRICT_ALL_TABLES,NO_ZERO_DATE"`, "'TRADITIONAL'")},
	{name: "expire_logs_days", value: oneOf("3", "7", "10")},
	{name: "bind_address", value: oneOf("127.0.0.1", "0.0.0.0", "*", `"::"`)},
	{name: "init_connect", value: optionText},
	{name: "init_slave", value: optionText},
	{name: "report_host", value: optionText},
	{name: "wsrep_provider_options", value: optionText},
	{name: "replicate_do_db", kind: list, value: oneOf("shop", "crm", "'blog'", "Shop")},
	{name: "binlog_ignore_db", kind: list, value: oneOf("mysql", "test", `"sys"`)},
	{name: "replicate_wild_ignore_table", kind: list, value: oneOf("tmp%.%", `shop.old\_%`, "a.b")},
	{name: "plugin_load_add", kind: list, value: oneOf("a.so", "b.so", `"c.so;d.so"`)},
	{name: "replicate_rewrite_db", kind: list, value: oneOf(`"a->b"`, "c->d")},
	{name: "ignore_db_dirs", kind: list, value: oneOf("lost+found", ".snapshot", `"#tmp"`)},
	{name: "optimizer_switch", kind: joint, value: oneOf("index_merge=off", "'mrr=on'", `"semijoin=off,firstmatch=off"`)},
	{name: "performance_schema_instrument", kind: list, value: oneOf("'wait/%=ON'", "stage/%=OFF")},
	{name: "client.port", value: optionNumber(3306, 3310)},
	{name: "client.password", value: optionText},
	{name: "mysqldump.max_allowed_packet", value: optionSize("M")},
}

func optionNumber(low, high int) func(dice) string {
	return func(d dice) string {
		quote := d.mostly("", "", `"`, "'")
		return quote + d.mostly("", "", "", "0", "+") + d.between(low, high) + quote
	}
}

// optionSize writes multiples of 16K, which the server has no need to round.
func optionSize(units ...string) func(dice) string {
	return func(d dice) string {
		size := d.pick("64", "96", "128", "256", "320") + d.pick(units...)
		return d.mostly(size, "16777216", `"`+size+`"`)
	}
}

func optionBoolean(d dice) string {
	return d.pick("1", "0", "ON", "OFF", "on", "off", "true", "FALSE", `"ON"`, "'0'")
}

func optionText(d dice) string {
	text := d.join("SET a=1", "x", " ", " ; ", ";", "#", " # ", "'", `"`, `\"`, `\'`, `\\`, `\n`, `\t`, `\s`, `\d`, `C:\data`, "é", "$HOME", "[x]", "=", "'b'")
	quote := d.pick("", "", `"`, "'")
	return quote + text + quote
}

// optionFile is the dialect of MySQL's option files.
type optionFile struct {
	versionGroup string // such as mariadb-10.11
}

func (o optionFile) base(d dice, stock string, parameters []parameter) string {
	lines := linesOf(stock)
	if at := slices.Index(lines, "[embedded]"); at >= 0 && !d.oneIn(4) {
		// The lines go to the end of the stock file's [mysqld], as people put them.
		return d.file(slices.Insert(lines, at, o.lines(d, "mysqld", parameters)...))
	}
	return d.file(slices.Concat(lines, []string{"[mysqld]"}, o.lines(d, "mysqld", parameters)))
}

func (o optionFile) overlay(d dice, parameters []parameter) string {
	return d.file(o.lines(d, "", parameters))
}

// lines writes the parameters, with a header wherever the group changes from the current one.
// An overlay starts in no group.
func (o optionFile) lines(d dice, current string, parameters []parameter) []string {
	var lines []string
	inOverlay := current == ""
	for _, p := range parameters {
		group, name := splitGroup(p.name)
		if group == "mysqld" && d.oneIn(12) {
			group = d.mostly(d.pick(serverGroups...), o.versionGroup)
			// A patch in a version's group leaves the general list alone, so the overlay cannot say what the result is.
			if inOverlay && group == o.versionGroup && p.kind.addsUp() {
				group = "mysqld"
			}
		}
		if group != current || d.oneIn(10) {
			lines = append(lines, "["+d.mostly(group, group, strings.ToUpper(group), group+" ")+"]"+d.mostly("", "", " ", " #"+d.remark()))
			current = group
		}
		if d.oneIn(5) {
			lines = append(lines, d.pick("", "#"+d.remark(), ";"+d.remark(), "  # "+name+" = 1"))
		}
		lines = append(lines, d.mostly("", " ", "\t")+o.setting(d, name, p)+d.mostly("", " ", " #"+d.remark(), "#"+d.remark(), "\t# x"))
	}
	return lines
}

func (o optionFile) setting(d dice, name string, p parameter) string {
	if p.kind == boolean && d.oneIn(2) {
		if strings.HasPrefix(name, "skip_") {
			return o.key(d, name)
		}
		return o.key(d, d.pick("", "skip_", "disable_", "enable_")+name) + d.mostly("", "", "=1", "=0")
	}
	return o.key(d, name) + d.pick("=", " = ", " =", "= ", "\t\t= ") + p.value(d)
}

func (optionFile) key(d dice, name string) string {
	if d.oneIn(6) {
		name = "loose_" + name
	} else if d.oneIn(4) && !strings.HasPrefix(name, "maximum_") {
		name = d.anyCase(name)
	}
	return strings.Replace(name, "_", "-", d.IntN(3)-1)
}

func (o optionFile) spell(d dice, p parameter) string {
	group, name := splitGroup(p.name)
	if group == "mysqld" && !d.oneIn(4) {
		return o.key(d, name)
	}
	return group + "." + o.key(d, name)
}

// update gives a value as it would stand in a file, or bare text with a # in it, which then stands for itself.
func (optionFile) update(d dice, p parameter, name string) (value, meaning string) {
	group, key := splitGroup(name)
	value = p.value(d)
	written := value
	if strings.Contains(value, "#") && !inQuotes.MatchString(value) {
		value = "p#" + d.join("w", "#", " x", ";", "=", "é")
		written = `"` + value + `"`
	}
	return value, "[" + group + "]\n" + key + "=" + written + "\n"
}

var inQuotes = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')$`)

func splitGroup(name string) (group, key string) {
	if group, key, ok := strings.Cut(name, "."); ok {
		return group, key
	}
	return "mysqld", name
}
