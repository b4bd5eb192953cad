package container

import (
	"os"
	"regexp"
	"strconv"
	"strings"
)

var (
	// A token of a script is a comment, a redirection, the end of a command, or a word.
	scriptToken = regexp.MustCompile(`(?s)\\\n|#[^\n]*|[\d&]?[<>]+&?[ \t]*[^\s;&|]+|[;&|\n]+|(?:` + wordPieces + `)+`)
	wordPiece   = regexp.MustCompile(`(?s)` + wordPieces)
	redirection = regexp.MustCompile(`^[\d&]?[<>]`)
	escaped     = regexp.MustCompile("\\\\[$`\"\\\\\n]|[^\\\\]+|\\\\")
)

const wordPieces = `'[^']*'|"(?:[^"\\]|\\.)*"|\\[^\n]|[^\s;&|<>'"\\]+`

// splitScript returns the words of each simple command in a shell script. It knows quotes, variables
// and parameters, and runs nothing.
func splitScript(script string, env, parameters []string) (commands [][]string) {
	variables := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	for i, parameter := range parameters {
		variables[strconv.Itoa(i)] = parameter
	}
	var command []string
	for _, token := range scriptToken.FindAllString(script+"\n", -1) {
		switch {
		case token == "\\\n" || token[0] == '#' || redirection.MatchString(token):
		case strings.Trim(token, ";&|\n") == "":
			if len(command) > 0 {
				commands = append(commands, command)
			}
			command = nil
		case token == `"$@"` || token == "$@":
			command = append(command, parameters[min(1, len(parameters)):]...)
		case assignment.MatchString(token) && (len(command) == 0 || command[0] == "export"):
			name, value, _ := strings.Cut(unquote(token, variables), "=")
			variables[name] = value
		case strings.ContainsAny(token, `'"\`):
			command = append(command, unquote(token, variables))
		default:
			command = append(command, strings.Fields(unquote(token, variables))...)
		}
	}
	return commands
}

func unquote(word string, variables map[string]string) string {
	expand := func(text string) string {
		return os.Expand(text, func(reference string) string {
			name, fallback, _ := strings.Cut(reference, ":-")
			if value := variables[name]; value != "" {
				return value
			}
			return fallback
		})
	}
	return wordPiece.ReplaceAllStringFunc(word, func(piece string) string {
		switch piece[0] {
		case '\'':
			return piece[1 : len(piece)-1]
		case '\\':
			return piece[1:]
		case '"':
			return escaped.ReplaceAllStringFunc(piece[1:len(piece)-1], func(part string) string {
				if len(part) == 2 && part[0] == '\\' {
					return strings.TrimPrefix(part[1:], "\n")
				}
				return expand(part)
			})
		}
		return expand(piece)
	})
}
