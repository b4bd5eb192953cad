package rendercases

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// hcl1Token matches what is skipped, and then a string, the start of a heredoc, a word or a mark.
var hcl1Token = regexp.MustCompile(`^(?:\s|#.*|//.*|/\*(?s:.*?)\*/)*("(?:\$\{[^}]*\}|\\.|[^"\\\n])*"|<<-?\w+\n|[\pL\d_.+-]+|.|$)`)

// hcl1Parser reads HCL 1 apart from package configfile. HashiCorp's parser for it is a module that
// every user of this one would have to require.
type hcl1Parser struct{ token, rest string }

// parseHCL1 gives the values that [parseHCL] would. Of a repeated attribute the last counts.
func parseHCL1(text string) (any, error) {
	p := &hcl1Parser{rest: strings.ReplaceAll(text, "\r\n", "\n")}
	p.next()
	return p.body("")
}

// next moves on, and returns the token that it passed.
func (p *hcl1Parser) next() string {
	passed, m := p.token, hcl1Token.FindStringSubmatch(p.rest)
	p.token, p.rest = m[1], p.rest[len(m[0]):]
	return passed
}

func (p *hcl1Parser) skip(token string) bool {
	found := p.token == token
	if found {
		p.next()
	}
	return found
}

var hcl1Name = regexp.MustCompile(`^["\pL_]`)

func (p *hcl1Parser) body(end string) (map[string]any, error) {
	object := map[string]any{}
	for !p.skip(end) {
		var names []string
		for hcl1Name.MatchString(p.token) {
			names = append(names, hcl1Text(p.next()))
		}
		if len(names) == 0 || p.token != "{" && (len(names) > 1 || !p.skip("=")) {
			return nil, fmt.Errorf("unexpected %q", p.token)
		}
		value, err := p.value()
		if err != nil {
			return nil, err
		}
		if _, isBlock := value.(map[string]any); isBlock {
			addBlock(object, names[0], names[1:], value)
		} else {
			object[names[0]] = value
		}
		p.skip(",")
	}
	return object, nil
}

func (p *hcl1Parser) value() (any, error) {
	if opener, ok := strings.CutPrefix(p.token, "<<"); ok {
		return p.heredoc(strings.TrimSpace(opener))
	}
	switch token := p.next(); {
	case token == "{":
		return p.body("}")
	case token == "[":
		list := []any{}
		for !p.skip("]") {
			item, err := p.value()
			if err != nil {
				return nil, err
			}
			list = append(list, item)
			p.skip(",")
		}
		return list, nil
	case token == "true", token == "false":
		return token == "true", nil
	case len(token) > 1 && token[0] == '"':
		return hcl1Text(token), nil
	default:
		if i, err := strconv.ParseInt(token, 0, 64); err == nil {
			return exactly(i), nil
		}
		f, err := strconv.ParseFloat(token, 64)
		return exactly(f), err
	}
}

func (p *hcl1Parser) heredoc(opener string) (string, error) {
	mark, indented := strings.CutPrefix(opener, "-")
	m := regexp.MustCompile(`(?m)^([ \t]*)` + mark + `$`).FindStringSubmatchIndex(p.rest)
	if m == nil {
		return "", errors.New("a heredoc is not closed")
	}
	text := p.rest[:m[3]]
	if indented {
		text = strings.ReplaceAll("\n"+text, "\n"+p.rest[m[2]:m[3]], "\n")[1:]
	}
	p.rest = p.rest[m[1]:]
	p.next()
	return text, nil
}

// hcl1Text returns the text of a word or a string. A string with quotes inside ${ } keeps its escapes.
func hcl1Text(token string) string {
	if text, err := strconv.Unquote(token); err == nil {
		return text
	}
	return strings.TrimSuffix(strings.TrimPrefix(token, `"`), `"`)
}
