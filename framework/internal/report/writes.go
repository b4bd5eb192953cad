package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/internal/object/redact"
	"github.com/seatrial/seatrial/internal/secret"
)

// Redacted returns the writes of fillers without the secrets that their names and texts give away.
// A trace itself hides only the data of Secrets and tagged fields.
func Redacted(writes fill.Writes) fill.Writes {
	out := slices.Clone(writes)
	texts := map[string]string{} // the latest at each path
	for i, w := range writes {
		text, err := strconv.Unquote(w.Value)
		if err != nil {
			if number, err := strconv.ParseInt(w.Value, 10, 64); err == nil && redact.Under(w.Path, number) == secret.Mark {
				out[i].Value = secret.Mark
			}
			continue
		}
		texts[w.Path] = text
		switch shown := redactedText(w.Path, texts); shown {
		case text:
		case secret.Mark:
			out[i].Value = shown
		default:
			out[i].Value = strconv.Quote(shown)
		}
	}
	return out
}

// redactedText looks at what stands beside the text at a path: the name of its variable, or the arguments before it.
func redactedText(path string, texts map[string]string) string {
	text := texts[path]
	if entry, ok := strings.CutSuffix(path, ".value"); ok && secret.Is(texts[entry+".name"], text) {
		return secret.Mark
	}
	open := strings.LastIndex(path, "[")
	if index, err := strconv.Atoi(strings.TrimSuffix(path[open+1:], "]")); err == nil && open >= 0 {
		list := path[:open]
		var args []string
		if container, ok := strings.CutSuffix(list, ".args"); ok {
			args = entriesOf(container+".command", maxArgs, texts)
		}
		args = append(args, entriesOf(list, index, texts)...)
		text = secret.Args(append(args, text), secret.Hide)[len(args)]
	}
	shown, _ := redact.Under(path, text).(string)
	return shown
}

// maxArgs is how far back the words of a command are looked at.
const maxArgs = 32

// entriesOf returns the texts that fillers have put in a list before an index.
func entriesOf(list string, before int, texts map[string]string) (entries []string) {
	for i := max(0, before-maxArgs); i < before; i++ {
		if text, ok := texts[list+"["+strconv.Itoa(i)+"]"]; ok {
			entries = append(entries, text)
		}
	}
	return entries
}
