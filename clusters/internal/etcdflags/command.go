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
	// Direct says that the container runs etcd itself. Otherwise a script or another program
	// runs it, and Flags are those that it appears to pass on.
	Direct bool
	// Complete says that etcd gets no flags or variables besides those that have been read.
	// That holds if it is run directly, or by a script that spells them all out.
	Complete bool
	// Stray says that an argument is neither a flag nor a flag's value.
	Stray bool
	// DropsArgs says that the command is a shell script that does not use the container's args.
	DropsArgs bool
	// Swallowed is the name of a flag that follows a script at once, so that the shell takes it for $0.
	Swallowed string
	// script is the text of the words that come before the flags, in which variables may be used or unset.
	script string
	// exported are the variables that are set for etcd there.
	exported []Variable
}

const (
	commandStart = `(?m)(?:^|[;&|]|\bthen\s|\belse\s)\s*`
	assignment   = `\w+=(?:\$\([^()\n]*\)|[^\s(;&|])*`
)

var (
	shells      = []string{"sh", "bash", "ash", "dash", "zsh"}
	shellScript = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
	// etcdCall matches a call of etcd in a script, with the variables before it, up to the end of that command.
	etcdCall = regexp.MustCompile(`(?:` + commandStart + `|\bexec\s+)((?:(?:exec|env|` + assignment + `)[ \t]+)*)(?:[^\s=#]*/)?etcd(?m:[ \t]([^;&|#\n]*)|$)`)
	export   = regexp.MustCompile(commandStart + `export[ \t]([^;&|#\n]*)`)
	// loadsVariables matches the ways in which a script sets variables that it does not name.
	loadsVariables = regexp.MustCompile(`(?:^|[\s;&|])(?:(?:\.|source|eval)\s|set\s+-\w*a|allexport|export\s+\W)`)
	usesArgs       = regexp.MustCompile(`\$\{?[@*0-9]`)
	usesArgZero    = regexp.MustCompile(`\$\{?0`)
)

func commandLineOf(c corev1.Container) (line CommandLine) {
	words := slices.Concat(c.Command, c.Args)
	fieldOf := func(i int) string {
		if i < len(c.Command) {
			return "command"
		}
		return "args"
	}
	from := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == "etcd" && !strings.ContainsAny(word, "= \n") }) + 1
	option := slices.IndexFunc(words, shellScript.MatchString)
	switch {
	case from == 1:
		line.Direct, line.Complete = true, true
	case option > 0 && option+1 < len(words) && slices.ContainsFunc(words[:option], func(w string) bool { return slices.Contains(shells, path.Base(w)) }):
		line.script, from = words[option+1], option+2
		line.export(words[:option], fieldOf(0))
		line.readScript(fieldOf(option + 1))
		if !usesArgs.MatchString(line.script) {
			line.DropsArgs = from < len(words)
			return line
		}
		if from < len(words) && !usesArgZero.MatchString(line.script) {
			if flag, isFlag := strings.CutPrefix(words[from], "--"); isFlag {
				line.Swallowed, _, _ = strings.Cut(flag, "=")
			}
			from++
		}
	case from == 0 || from > len(c.Command): // another program, which is taken to hand its args to etcd
		from = len(c.Command)
		fallthrough
	default:
		line.script = strings.Join(words[:from], " ")
		line.export(words[:from], fieldOf(0))
	}
	split := max(from, len(c.Command))
	line.read(words[from:split], words[split:])
	return line
}

// readScript finds the variables and the flags that a shell script, in that field of the container, gives to etcd.
func (line *CommandLine) readScript(field string) {
	text := strings.TrimSpace(strings.NewReplacer("\\\n", " ", `"`, "", "'", "").Replace(line.script))
	for _, statement := range export.FindAllStringSubmatch(text, -1) {
		words := strings.Fields(statement[1])
		for i, word := range words {
			if !strings.Contains(word, "=") && strings.Contains(text, word+"=") {
				words[i] += "=$" + word // it has its value from another statement
			}
		}
		line.export(words, field)
	}
	calls := etcdCall.FindAllStringSubmatch(text, -1)
	line.Complete = len(calls) == 1 && strings.HasSuffix(text, calls[0][0]) && !loadsVariables.MatchString(text)
	for _, call := range calls {
		line.export(strings.Fields(call[1]), field)
		line.read(strings.Fields(call[2]), nil)
	}
	line.Complete = line.Complete && !line.Stray
}

// export notes those of the words that set a variable of etcd's.
func (line *CommandLine) export(words []string, field string) {
	for _, word := range words {
		if name, value, sets := strings.Cut(word, "="); sets && FlagOf(name) != "" {
			line.exported = append(line.exported, Variable{name, value, !strings.ContainsAny(value, "$`"), "the container's " + field, field})
		}
	}
}

// read takes the words as Go's package flag does, but goes on after a mistake.
func (line *CommandLine) read(command, args []string) {
	words := slices.Concat(command, args)
	for i := 0; i < len(words); i++ {
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(words[i], "-"), "-"), "=")
		switch {
		case strings.Contains(name, "$"): // it is known only once the pod runs
			line.Direct, line.Complete = false, false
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
