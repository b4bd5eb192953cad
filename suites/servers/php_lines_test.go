package servers_test

import "strings"

// phpModules are modules that come with PHP's packages, in order.
var phpModules = []string{"calendar", "ctype", "tokenizer"}

var phpParameters = []parameter{
	{name: "memory_limit", kind: storage, value: oneOf("128M", "256M", "1G", "64m", `"512M"`, "-1", "268435456", "65536K")},
	{name: "Memory_Limit", value: oneOf("1M", "2M")}, // another directive, since case counts
	{name: "post_max_size", kind: storage, value: phpSize},
	{name: "upload_max_filesize", kind: storage, value: phpSize},
	{name: "max_input_vars", kind: integer, value: oneOf("1000", "5000", `"2000"`, "+3000", "02000", "0x400")},
	{name: "session.gc_maxlifetime", kind: integer, value: number(60, 9000)},
	{name: "expose_php", kind: boolean, value: phpBoolean},
	{name: "allow_url_fopen", kind: boolean, value: phpBoolean},
	{name: "session.use_strict_mode", kind: boolean, value: phpBoolean},
	{name: "error_reporting", value: oneOf("E_ALL", "E_ALL & ~E_DEPRECATED", "E_ERROR|E_PARSE", "(E_ALL ^ E_NOTICE)", "32767", `"E_ALL"`)},
	{name: "date.timezone", value: oneOf("UTC", `"Europe/Berlin"`, "America/New_York", "'Asia/Tokyo'")},
	{name: "session.name", value: oneOf("PHPSESSID", "SID", `"shop"`)},
	{name: "session.save_path", value: oneOf(`"2;/var/lib/php"`, "/tmp", `"tcp://cache:6379?auth=a#b"`, "")},
	{name: "session.cookie_samesite", value: oneOf("None", `"None"`, "Lax", "")},
	{name: "include_path", value: oneOf(`".:/usr/share/php"`, ".:/app", `".;c:\php\includes"`, `"c:\php\"`)},
	{name: "disable_functions", value: oneOf("", "exec,system", "exec, passthru", `"popen"`)},
	{name: "user_agent", free: true, value: phpText},
	{name: "error_prepend_string", free: true, value: phpText},
	{name: "app.note", free: true, value: phpText},
	{name: "app-note", free: true, value: phpText},
	{name: "app.hosts[]", kind: list, value: oneOf("a", `"b;c"`, "'d'", "e f")},
	{name: "app.home", value: oneOf("${HOME}/a", `"${HOME}/b"`, "'${HOME}'", `"\${HOME}"`, "PHP_OS")},
	{name: "extension", kind: loads, value: func(d dice) string {
		module := d.pick(phpModules...)
		return d.mostly(module, module+".so", `"`+module+`"`)
	}},
}

func phpSize(d dice) string {
	size := d.between(1, 900) + d.pick("K", "M", "G", "k", "m", "g", "")
	return d.mostly(size, `"`+size+`"`, "'"+size+"'")
}

func phpBoolean(d dice) string {
	return d.pick("On", "Off", "on", "off", "1", "0", "true", "False", "yes", "no", "none", `"On"`, `"Off"`, "")
}

func phpText(d dice) string {
	switch d.IntN(6) {
	case 0:
		return d.join("word", " ", "#", " # ", "/a/b", "é", `\d`, "1.5", ",", ":")
	case 1:
		return "'" + d.join("x", " ", ";", " ; ", "#", `"`, `\`, `\\`, "=", "é", "${HOME}") + "'"
	case 2:
		return d.pick(`"a" "b"`, `"a"b`, `a "b c"`, `"a;" 'b'`, "\"one\ntwo\"", "\"one\nuser_dir = two\n; three\"")
	}
	return `"` + d.join("x", " ", ";", " ; ", "#", "'", `\"`, `\\`, `\n`, `\d`, "=", "é", "$x", "[x]", "<b>", "") + `"`
}

// phpINI is the dialect of php.ini.
type phpINI struct{}

func (i phpINI) base(d dice, stock string, parameters []parameter) string {
	lines := append(linesOf(stock), i.lines(d, parameters)...)
	if d.oneIn(8) {
		// From this header on, directives apply only to the scripts of one directory.
		lines = append(lines, d.pick("[PATH=/www]", "[path=/www/]"), "memory_limit = 32M", d.pick("", "[Session]"), "user_agent = www")
	}
	return i.file(d, lines)
}

func (i phpINI) overlay(d dice, parameters []parameter) string {
	return i.file(d, i.lines(d, parameters))
}

// file drops the blanks from a last line that has no ending. PHP takes them for part of the value, and seatrial does not.
func (phpINI) file(d dice, lines []string) string { return strings.TrimRight(d.file(lines), " ") }

func (phpINI) lines(d dice, parameters []parameter) []string {
	var lines []string
	for _, p := range parameters {
		if d.oneIn(4) {
			lines = append(lines, d.pick("[PHP]", "[Session]", "[Date]", "[mail function]", "[php] ; again"))
		}
		if d.oneIn(5) {
			lines = append(lines, d.pick("", ";"+d.remark(), ";"+p.name+" = 1", "  ; "+p.name, "# tuned", p.name))
		}
		line := d.mostly("", " ", "\t") + p.name + d.pick(" = ", " = ", "=", " =", "\t= ") + p.value(d) + d.mostly("", " ", " ;"+d.remark(), ";"+d.remark())
		lines = append(lines, strings.Split(line, "\n")...)
	}
	return lines
}

func (phpINI) spell(_ dice, p parameter) string { return p.name }

// update sometimes gives bare text that needs quotes, which then stands for itself.
func (phpINI) update(d dice, p parameter, name string) (value, meaning string) {
	if p.free && d.oneIn(2) {
		value = d.pick("tcp://cache?weight=1", "a&b", "a;b", "(c)", "hi!", "a|b") + d.join("x", " y", "#", "=", "é", "~", "")
		return value, name + " = '" + value + "'\n"
	}
	// An update cannot hold a line break.
	value = strings.ReplaceAll(p.value(d), "\n", " ")
	if name == "session.cookie_samesite" && value == "None" { // the cookie's attribute, and not PHP's word for nothing
		return value, name + " = 'None'\n"
	}
	return value, name + " = " + value + "\n"
}
