package etcdflags

import (
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Flag is one flag on etcd's command line.
type Flag struct {
	Name, Value string
	// Bare says that the flag has no value. That means true for a boolean, and is a mistake for any other.
	Bare bool
	// InCommand says that the flag is in the container's command, and not in its args.
	InCommand bool
}

// CommandLine is what etcd is started with.
type CommandLine struct {
	Flags []Flag
	// Direct says that the container runs etcd itself, so that Flags are all the flags. Otherwise
	// a script or another program runs it, and Flags are those that it appears to pass on.
	Direct bool
	// Stray says that an argument is neither a flag nor a flag's value.
	Stray bool
	// DropsArgs says that the command is a shell script that does not use the container's args.
	DropsArgs bool
	// script is the text of the words that come before the flags, in which variables may be used or unset.
	script string
}

var (
	shells      = []string{"sh", "bash", "ash", "dash", "zsh"}
	shellScript = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
	// etcdCall matches a call of etcd in a script, up to the end of that command.
	etcdCall = regexp.MustCompile(`(?m)(?:^|[;&|]|\bexec\s|\bthen\s|\belse\s)\s*(?:[^\s=#]*/)?etcd[ \t]([^;&|#\n]*)`)
	usesArgs = regexp.MustCompile(`\$\{?[@*0-9]`)
)

func commandLineOf(c corev1.Container) (line CommandLine) {
	words := slices.Concat(c.Command, c.Args)
	from := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == "etcd" && !strings.ContainsAny(word, "= \n") }) + 1
	option := slices.IndexFunc(words, shellScript.MatchString)
	switch {
	case from == 1:
		line.Direct = true
	case option > 0 && option+1 < len(words) && slices.ContainsFunc(words[:option], func(w string) bool { return slices.Contains(shells, path.Base(w)) }):
		line.script, from = words[option+1], option+2
		unquoted := strings.NewReplacer("\\\n", " ", `"`, "", "'", "").Replace(line.script)
		for _, call := range etcdCall.FindAllStringSubmatch(unquoted, -1) {
			line.read(strings.Fields(call[1]), nil)
		}
		if !usesArgs.MatchString(line.script) {
			line.DropsArgs = from < len(words)
			return line
		}
	case from == 0 || from > len(c.Command): // another program, which is taken to hand its args to etcd
		from = len(c.Command)
		fallthrough
	default:
		line.script = strings.Join(words[:from], " ")
	}
	split := max(from, len(c.Command))
	line.read(words[from:split], words[split:])
	return line
}

// read takes the words as Go's package flag does, but goes on after a mistake.
func (line *CommandLine) read(command, args []string) {
	words := slices.Concat(command, args)
	for i := 0; i < len(words); i++ {
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(words[i], "-"), "-"), "=")
		switch {
		case strings.Contains(name, "$"): // it is known only once the pod runs
			line.Direct = false
		case words[i] == "--":
		case name == "" || !strings.HasPrefix(words[i], "-"):
			line.Stray = true
		default:
			flag := Flag{Name: name, Value: value, Bare: !hasValue, InCommand: i < len(command)}
			definition, known := Lookup(name)
			if flag.Bare && (definition.TakesValue() || !known) && i+1 < len(words) && !strings.HasPrefix(words[i+1], "--") {
				i++
				flag.Value, flag.Bare = words[i], false
			}
			line.Flags = append(line.Flags, flag)
		}
	}
}

// Flag returns the last flag of that name, which is the one that counts.
func (line CommandLine) Flag(name string) (Flag, bool) {
	for _, flag := range slices.Backward(line.Flags) {
		if flag.Name == name {
			return flag, true
		}
	}
	return Flag{}, false
}

// ScriptMentions reports whether what runs before etcd names a variable, and so may use, change or unset it.
func (line CommandLine) ScriptMentions(variable string) bool {
	return slices.Contains(strings.FieldsFunc(line.script, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
	}), variable)
}

var clearsEnvironment = regexp.MustCompile(`\benv\s+(-i|--ignore-environment)\s`)

// unsets reports whether what runs before etcd takes a variable away from it.
func (line CommandLine) unsets(variable string) bool {
	return line.script != "" && (clearsEnvironment.MatchString(line.script) ||
		regexp.MustCompile(`(\bunset\s[^;&|\n]*|\s-u\s*|\s--unset[= ])\b`+regexp.QuoteMeta(strings.ToValidUTF8(variable, ""))+`\b`).MatchString(line.script))
}
