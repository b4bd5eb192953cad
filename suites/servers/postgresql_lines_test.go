package servers_test

import "strings"

// The sizes and times are whole multiples of each parameter's own unit, so the server has no need to round.
var postgreSQLParameters = []parameter{
	{name: "max_connections", kind: integer, value: postgreSQLInteger},
	{name: "default_statistics_target", kind: integer, value: postgreSQLInteger},
	{name: "unix_socket_permissions", kind: integer, value: oneOf("0777", "0770", "'0700'", "511")},
	{name: "work_mem", aliases: []string{"sort_mem"}, kind: storage, value: postgreSQLAmount("kB", "MB", "GB")},
	{name: "shared_buffers", kind: storage, value: oneOf("1MB", "'2MB'", "4096kB", "256", "'1 MB'", "'1.5MB'", "1048576B")},
	{name: "effective_cache_size", kind: storage, value: postgreSQLAmount("MB", "GB")},
	{name: "max_wal_size", kind: storage, value: oneOf("1GB", "'2GB'", "1TB", "512MB", "2048", "'0.5GB'")},
	{name: "checkpoint_timeout", kind: duration, value: oneOf("5min", "30s", "1h", "1d", "'90 s'", "300", "'1.5min'", "60000ms")},
	{name: "wal_sender_timeout", kind: duration, value: postgreSQLAmount("ms", "s", "min", "h")},
	{name: "deadlock_timeout", kind: duration, value: oneOf("1s", "500ms", "2000us", "'2.5s'", "1000")},
	{name: "log_min_duration_statement", kind: duration, value: oneOf("-1", "0", "250ms", "'1s'")},
	{name: "random_page_cost", value: oneOf("1.1", "4", "4.0", ".5", "'1.5'", "1.0e1", "+2.5")},
	{name: "enable_seqscan", kind: boolean, value: postgreSQLBoolean},
	{name: "log_checkpoints", kind: boolean, value: postgreSQLBoolean},
	{name: "wal_level", value: oneOf("replica", "logical", "'replica'", "LOGICAL")},
	{name: "listen_addresses", value: oneOf("'*'", "localhost", "''", "'localhost, 127.0.0.1'")},
	{name: "datestyle", value: oneOf("'iso, mdy'", "'ISO, DMY'", "german")},
	{name: "search_path", value: oneOf(`'"$user", public'`, "public", `'a, "B c"'`, "''")},
	{name: "log_line_prefix", free: true, value: postgreSQLText},
	{name: "archive_command", free: true, value: postgreSQLText},
	{name: "log_filename", free: true, value: postgreSQLText},
	{name: "app.note", free: true, value: postgreSQLText},
	{name: "auto_explain.log_format", value: oneOf("text", "json", "'yaml'")},
}

func postgreSQLInteger(d dice) string {
	n := d.between(20, 77)
	return d.mostly(n, "'"+n+"'", "+"+n, "0x"+n, "030", "' "+n+" '")
}

func postgreSQLAmount(units ...string) func(dice) string {
	return func(d dice) string {
		n, unit := d.between(64, 500), d.pick(units...)
		return d.mostly(n+unit, "'"+n+unit+"'", "'"+n+" "+unit+"'", n)
	}
}

func postgreSQLBoolean(d dice) string {
	return d.pick("on", "off", "ON", "true", "False", "yes", "no", "1", "0", "'on'", "'off'", "t", "of")
}

func postgreSQLText(d dice) string {
	if d.oneIn(5) {
		return d.pick("plain", "a-b/c.d:e", "größe", "12", "on")
	}
	return "'" + d.join("%m [%p] ", "cp %p /a/%f", "x", " ", "#", " # ", ";", "''", `\'`, `"`, `\\`, `\n`, `\t`, `\101`, `\d`, "é", "$HOME", "=", "") + "'"
}

// postgreSQLConf is the dialect of postgresql.conf.
type postgreSQLConf struct{}

func (c postgreSQLConf) base(d dice, stock string, parameters []parameter) string {
	lines := linesOf(stock)
	for _, p := range parameters {
		if d.oneIn(5) {
			lines = append(lines, d.pick("", "#"+d.remark(), "#"+p.name+" = 1", "\t# "+p.name, "include_if_exists 'absent.conf'"))
		}
		lines = append(lines, d.mostly("", " ", "\t")+c.spell(d, p)+d.pick(" = ", " = ", "=", " ", "\t", " =", "\t= ")+p.value(d)+
			d.mostly("", " ", "\t\t#"+d.remark(), "#"+d.remark()))
	}
	return d.file(lines)
}

func (c postgreSQLConf) overlay(d dice, parameters []parameter) string {
	return c.base(d, "", parameters)
}

func (postgreSQLConf) spell(d dice, p parameter) string { return d.anyCase(p.anyName(d)) }

// update sometimes gives bare text that needs quotes, which then stands for itself.
func (postgreSQLConf) update(d dice, p parameter, name string) (value, meaning string) {
	if p.free && d.oneIn(2) {
		value = d.pick("*", "%m", "/a") + d.join("x", " y", "#", " # z", "'", `"`, `\`, `\n`, "é", "=")
		return value, name + " = '" + strings.NewReplacer(`\`, `\\`, "'", "''").Replace(value) + "'\n"
	}
	value = p.value(d)
	return value, name + " = " + value + "\n"
}
