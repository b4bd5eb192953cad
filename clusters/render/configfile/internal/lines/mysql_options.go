package lines

import (
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// switches are the prefixes that give an option a value by themselves.
var switches = []string{"skip_", "disable_", "enable_", "autoset_"}

// prefixed are options whose own names start like a switch.
var prefixed = setOf(`skip_grant_tables skip_host_cache skip_name_resolve skip_networking skip_new skip_show_database
	skip_slave_start skip_replica_start skip_parallel_replication skip_replication skip_kill_mysqld skip_opt
	disable_keys disable_partition_engine_check enable_cleartext_plugin`)

// accumulating are options whose lines add up.
var accumulating = setOf(`plugin_load_add performance_schema_instrument ignore_db_dir ignore_db_dirs
	binlog_do_db binlog_ignore_db replicate_do_db replicate_ignore_db replicate_do_table replicate_ignore_table
	replicate_wild_do_table replicate_wild_ignore_table replicate_rewrite_db
	ignore_table ignore_table_data ignore_database init_command_add rewrite_db`)

// cumulative are options whose lines each change some flags of one value.
var cumulative = setOf("optimizer_switch optimizer_trace optimizer_trace_features debug verbose")

// trimPrefixes takes off a folded name what makes no difference to the option that it sets.
func trimPrefixes(name string) string {
	for strings.HasPrefix(name, "loose_") {
		name = name[len("loose_"):]
	}
	if strings.HasPrefix(name, "plugin_innodb_") { // a plugin's options also go by this longer name
		return name[len("plugin_"):]
	}
	return name
}

// option returns the option that a name sets, and the switch before it, if any.
func (MySQL) option(name string) (key, sw string) {
	key = trimPrefixes(strings.ToLower(INI{}.Fold(name)))
	for _, sw := range switches {
		if rest, ok := strings.CutPrefix(key, sw); ok && rest != "" && !prefixed[key] {
			return rest, sw
		}
	}
	return key, ""
}

// interpret gives a line the option that it sets, and the value that the option gets.
func (f MySQL) interpret(l *line) {
	var sw string
	switch l.key, sw = f.option(l.name); {
	case accumulating[l.key]:
		l.repeats = addsUp
		l.item, _, _ = strings.Cut(l.value.Text, "=") // an instrument or a plugin, before its setting
	case !cumulative[l.key]:
		l.repeats = lastWins
	}
	switch {
	case sw == "autoset_":
		l.value = &param.Node{Kind: param.Expression, Text: "autoset", Source: l.value}
	case sw != "": // of what is written after a switch, only a 0 turns it round
		l.value = &param.Node{Kind: param.Text, Text: bit((sw == "enable_") != (l.value.Text == "0")), Source: l.value}
	}
}

// as returns the value of a line under a name for its option that may have a switch.
func (f MySQL) as(name string, l *line) *param.Node {
	_, sw := f.option(name)
	holds := isOn(l.value) == (sw == "enable_")
	switch sw {
	case "":
		return l.value
	case "autoset_":
		holds = l.value.Kind == param.Expression
	}
	if _, own := f.option(l.name); own == sw {
		if written := *l.value.Source.(*param.Node); isOn(&written) == holds {
			written.Line = l.value.Line
			return &written
		}
	}
	return &param.Node{Kind: param.Text, Text: bit(holds), Line: l.value.Line}
}

func bit(on bool) string {
	if on {
		return "1"
	}
	return "0"
}

// isOn reports whether a value leaves its option on, as any does that is no word for off.
func isOn(value *param.Node) bool {
	on, isBool := param.ParseBool(value.Text)
	return on || !isBool
}
