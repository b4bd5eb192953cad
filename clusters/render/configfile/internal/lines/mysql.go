package lines

import (
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// This file holds what MySQL and MariaDB make of the names in an option file.

var (
	// groupPrefix matches one of MySQL's groups and a dot, at the start of a name with _ for -.
	groupPrefix = regexp.MustCompile(`(?i)^(?:client|server|galera|mysql|mariadb)[a-z_]*(?:\d+\.\d+)?\.`)
	// versioned matches the groups that only one version of the server reads.
	versioned = regexp.MustCompile(`^(?:mysqld|mariadbd?)-\d+\.\d+$`)

	// serverGroups are read by the server of every version, as if they were one.
	serverGroups = setOf("mysqld server mariadb mariadbd client-server galera")
	// usualGroups are taken for sections even in a file that lacks them.
	usualGroups = setOf("client client-server galera mariadb mariadbd mysql mysqladmin mysqld mysqld_safe mysqldump server")
)

// serverScope stands for all of serverGroups. No group can have this name.
const serverScope = "]"

// onlyMySQLs reports whether a section's name is one that no other program is likely to have.
func onlyMySQLs(section string) bool {
	name := strings.ToLower(section)
	return strings.HasPrefix(name, "mysqld") || strings.HasPrefix(name, "mariadb") || name == "galera" || name == "client-server"
}

// isMySQL reports whether a file is MySQL's: it has or is meant to have a group that only MySQL has,
// or it has no groups but those of MySQL's clients.
func isMySQL(main, text string) bool {
	clients, others := false, false
	for l := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		name, isHeader := strings.CutPrefix(strings.TrimLeft(l, blank), "[")
		if !isHeader {
			continue
		}
		name, _, _ = strings.Cut(name, "]")
		if name = strings.Trim(name, blank); onlyMySQLs(name) {
			return true
		}
		client := strings.EqualFold(name, "client") || strings.EqualFold(name, "mysql")
		clients, others = clients || client, others || !client
	}
	return onlyMySQLs(main) || clients && !others
}

func (s iniSyntax) group(name string) string {
	if s.mysql {
		return strings.ToLower(name)
	}
	return name
}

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

func trimLoose(name string) string {
	for strings.HasPrefix(name, "loose_") {
		name = name[len("loose_"):]
	}
	return name
}

// option returns the option that a name sets, and the switch before it, if any.
func (s iniSyntax) option(name string) (key, sw string) {
	key = strings.ReplaceAll(name, "-", "_")
	if !s.mysql {
		return trimLoose(key), ""
	}
	key = trimLoose(strings.ToLower(key))
	for _, candidate := range switches {
		if rest, ok := strings.CutPrefix(key, candidate); ok && rest != "" && !prefixed[key] {
			key, sw = rest, candidate
			break
		}
	}
	if strings.HasPrefix(key, "plugin_innodb_") { // a plugin's options also go by this longer name
		key = key[len("plugin_"):]
	}
	return key, sw
}

// spellings returns an option's name, alone and after each switch.
func (s iniSyntax) spellings(key string) []string {
	names := []string{key}
	for _, sw := range switches {
		if s.mysql && !prefixed[sw+key] {
			names = append(names, sw+key)
		}
	}
	return names
}

// interpret gives a line the option that it sets, and the value that the option gets.
func (s iniSyntax) interpret(l *line) {
	var sw string
	switch l.key, sw = s.option(l.name); {
	case accumulating[l.key]:
		l.repeats = addsUp
		l.item, _, _ = strings.Cut(l.value.Text, "=") // an instrument or a plugin, before its setting
	case s.mysql && !cumulative[l.key]:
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
func (s iniSyntax) as(name string, l *line) *param.Node {
	_, sw := s.option(name)
	holds := isOn(l.value) == (sw == "enable_")
	switch sw {
	case "":
		return l.value
	case "autoset_":
		holds = l.value.Kind == param.Expression
	}
	if _, own := s.option(l.name); own == sw {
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
