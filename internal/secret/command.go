package secret

import (
	"regexp"
	"slices"
	"strings"
)

// argument is one word of a shell command.
const argument = `(` + quoted + `|\{\{.*?\}\}|(?:[^\s"'\\]|\b["']\w)+)`

// otherWords is what may stand between a program and one of its arguments.
const otherWords = `(?:[ \t][^\n|;&]*?)??[ \t]`

// passwordFlags are the short flags after which a program takes a password, with those programs.
// "login" is the command of docker, podman, helm registry, oc and the like.
var passwordFlags = map[string]string{
	"-a": "redis-cli|valkey-cli",
	"-p": "mongo|mongosh|mongodump|mongorestore|mongoimport|mongoexport|mongostat|mongotop|mongofiles|sshpass|cqlsh|rabbitmqadmin|login",
	"-P": "sqlcmd|ipmitool",
	"-w": "ldapsearch|ldapadd|ldapmodify|ldapwhoami",
}

const (
	oracleClients = "sqlplus|expdp|impdp|sqlldr|rman"
	accountTools  = "useradd|usermod|groupadd|groupmod"
)

// A hasher takes a password as its one argument, after flags of which some have a value.
const (
	hasher     = `(?:openssl passwd|mkpasswd)`
	hasherFlag = ` (?:(?:-salt|-m|-S|-R|--method|--salt|--rounds) \S+|-[mSR]\S+|--\w+=\S+|-(?:[156]|apr1|aixmd5|crypt|quiet|table|reverse|noverify))`
	hashed     = ` (` + quoted + `|[^\s"'\\|;&)<>#\x60-][^\s"'\\|;&)<>\x60]*)`
	// commandStart tells a program that is run from one that a list of packages or a comment names.
	commandStart = `(?:^|[\n(\x60|;&"'/:-]|\\n|\bsudo )[ \t]*`
)

var (
	// portMapping follows the -p of docker run, where a container may be named like a program.
	portMapping = regexp.MustCompile(`^[\d.]+(?::\d+)+$`)
	// noAttachedValue is the rest of another flag, such as -port, or the port in -p22.
	noAttachedValue = regexp.MustCompile(`^(?:[a-z-]+|\d+)$`)
	// noHash follows the -p of useradd: the mark of a locked account, a command that makes the hash, or the path of a later mkdir -p.
	noHash = regexp.MustCompile(`^(?:[!*]+$|\$\([\w/]+$|/)`)
	// descriptor is the 2 of 2>/dev/null.
	descriptor  = regexp.MustCompile(`^\d$`)
	oracleLogin = regexp.MustCompile(`^\w+/([^\s@]+)`)
	flagName    = regexp.MustCompile(`^[\w.-]+$`)
)

func commandShapes() []shape {
	all := []shape{
		newShape("mysql|mariadb", `\b(?:mysql|mariadb)[\w-]*`+otherWords+`-p`+argument),
		newShape(" -u|--user", `(?: -u ?|--user[ =])["']?[A-Za-z][\w.@-]*:([^\s"'\\]*[^\s"'\\0-9][^\s"'\\]*)`),
		newShape("rabbitmqctl ", `\b(?:add_user|change_password|authenticate_user) \S+ `+argument),
		newShape(oracleClients, `\b(?:`+oracleClients+`)(?: -\w+| target)* ["']?\w+/([^\s@"'\\]+)`),
		newShape("htpasswd ", `\bhtpasswd(?: -\w+)* -\w*b\w*(?: -\w+)*(?: [^\s|;&>\\]+){1,2} ([^\s|;&>\\]+)`),
		newShape("chpasswd", `\becho ["']?[\w.-]+:([^\s"']+)["']? ?\| ?(?:sudo )?chpasswd`),
		newShape("--stdin|openssl passwd|mkpasswd", `\b(?:echo|printf)(?: -\w+| ["']?%s(?:\\+n)?["']?)* `+argument+` ?\| ?(?:sudo )?(?:passwd(?: \S+)? --stdin|`+hasher+`)`),
		newShape("openssl passwd|mkpasswd", `(?:`+commandStart+hasher+`|\b`+hasher+`(?:`+hasherFlag+`)+)`+hashed).unless(descriptor),
		newShape("pass:", `(?:^|-pass\w* )["']?pass:([^\s"'\\]+)`),
	}
	for flag, programs := range passwordFlags {
		all = append(all, flagShapes(programs, flag, portMapping)...)
	}
	return append(all, flagShapes(accountTools, "-p", noHash)...)
}

// flagShapes are for a password that follows a short flag as a word of its own, and for one that is attached to it.
func flagShapes(programs, flag string, except *regexp.Regexp) []shape {
	start := `\b(?:` + programs + `)` + otherWords + flag
	return []shape{
		newShape(programs, start+`(?:[ \t]+|=)`+argument).unless(except),
		newShape(programs, start+`([^\s="'\\][^\s"'\\]*)`).unless(noAttachedValue),
	}
}

// Args is [Known.Rewrite] for the words of a command, where a flag makes a secret of the word after it.
func Args(args []string, replace func(secret string) string) []string {
	return new(Known).Args(args, replace)
}

// Args is the function [Args], and replaces the known secrets too.
func (k *Known) Args(args []string, replace func(secret string) string) []string {
	out := slices.Clone(args)
	for i, arg := range args {
		spans := k.find(arg)
		if start, end := inArgument(args, i); start < end {
			spans = append(spans, Span{Start: start, End: end})
		} else {
			spans = append(spans, Find(arg)...)
		}
		out[i] = Replace(arg, spans, replace)
	}
	return out
}

// inArgument returns the part of one word of a command that its flag or its program shows to be a secret. It may be empty.
func inArgument(args []string, i int) (start, end int) {
	arg, flag := args[i], ""
	if i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.ContainsAny(args[i-1], "= ") {
		flag = args[i-1]
	}
	runs := func(programs string) bool {
		return programs != "" && slices.ContainsFunc(args[:i], func(word string) bool {
			program := strings.TrimRight(strings.TrimSuffix(word[strings.LastIndex(word, "/")+1:], ".exe"), "0123456789.-")
			return slices.Contains(strings.Split(programs, "|"), program)
		})
	}
	runsMySQL := func() bool {
		return slices.ContainsFunc(args[:i], func(word string) bool {
			program := word[strings.LastIndex(word, "/")+1:]
			return strings.HasPrefix(program, "mysql") || strings.HasPrefix(program, "mariadb")
		})
	}
	name, value, assigns := strings.Cut(arg, "=")
	user, password, _ := strings.Cut(arg, ":")
	short := arg[:min(2, len(arg))]
	switch attached := arg[len(short):]; {
	case takesValue(flag) && !strings.HasPrefix(arg, "--") && Is(flag, arg) && !strings.HasPrefix(arg, "pass:"),
		literal(arg) && runs(passwordFlags[flag]) && !portMapping.MatchString(arg),
		literal(arg) && flag == "-p" && runs(accountTools) && !noHash.MatchString(arg),
		literal(arg) && i > 2 && i == len(args)-1 && runs("htpasswd") && slices.ContainsFunc(args, batchFlag.MatchString):
		return 0, len(arg)
	case assigns && flagName.MatchString(name) && Is(name, value) && unquoted(value, 0, len(value)).Start == 0 && arg[0] == '-',
		literal(value) && runs(passwordFlags[name]):
		return len(name) + 1, len(arg)
	case (flag == "-u" || flag == "--user") && literal(password) && strings.Trim(password, "0123456789") != "":
		return len(user) + 1, len(arg)
	case short == "-p" && literal(attached) && (runsMySQL() || runs(accountTools) && !noAttachedValue.MatchString(attached)),
		literal(attached) && !assigns && runs(passwordFlags[short]) && !noAttachedValue.MatchString(attached):
		return len(short), len(arg)
	}
	if at := oracleLogin.FindStringSubmatchIndex(arg); at != nil && runs(oracleClients) && literal(arg[at[2]:at[3]]) {
		return at[2], at[3]
	}
	return 0, 0
}

// batchFlag has htpasswd take the password as its last argument.
var batchFlag = regexp.MustCompile(`^-\w*b\w*$`)

// takesValue is false for a switch such as --no-password.
func takesValue(flag string) bool {
	all := words(flag)
	return len(all) > 0 && !slices.Contains([]string{"no", "skip", "ask", "use", "allow", "enable", "disable", "prompt"}, all[0])
}
