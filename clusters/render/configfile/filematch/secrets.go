package filematch

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
	"github.com/seatrial/seatrial/internal/secret"
	"github.com/seatrial/seatrial/internal/wanted"
)

// RedactsSecrets tells a wait that the matcher may be asked for its message about the file as it is.
func (matcher) RedactsSecrets() {}

// GomegaString keeps a matcher around this one from printing the wanted value.
func (m matcher) GomegaString() string {
	return fmt.Sprintf("the wanted %s parameter %q", m.format, m.name)
}

// String is GomegaString for And and Or, which print their matchers with fmt.
func (m matcher) String() string { return m.GomegaString() }

// bare is printed without quotes.
type bare string

// secretsOf returns the secrets in the text of a file.
func secretsOf(actual any) *secret.Known {
	text := fmt.Sprintf("%s", actual)
	known := new(secret.Known)
	for _, span := range secret.Find(text) {
		known.Add(text[span.Start:span.End])
	}
	return known
}

// redacted returns the value of a parameter and the wanted one without their secrets, and whether they had any.
func (m matcher) redacted(actual any, found *param.Node) (got, want any, hidden bool) {
	h := hider{known: secretsOf(actual), mark: secret.Mark}
	got = h.hide(m.name, found.Value())
	h.mark = secret.Other
	_, isMatcher := m.want.(types.GomegaMatcher)
	if want = h.hide(m.name, m.want); got == bare(secret.Mark) && !isMatcher {
		want = bare(secret.Other)
	}
	return got, want, h.hidden
}

type hider struct {
	known  *secret.Known
	mark   bare
	hidden bool
}

func (h *hider) hide(name string, value any) any {
	if inner, ok := value.(types.GomegaMatcher); ok {
		h.hidden = h.hidden || secret.Name(name)
		return bare("a value that satisfies " + wanted.Name(inner))
	}
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Invalid, reflect.Bool:
		return value
	case reflect.Slice, reflect.Array:
		items, args := make([]any, v.Len()), make([]string, v.Len())
		for i := range items {
			args[i], _ = v.Index(i).Interface().(string)
		}
		for i, arg := range secret.Args(args, secret.Hide) {
			if items[i] = h.hide(name, v.Index(i).Interface()); arg != args[i] {
				items[i], h.hidden = arg, true
			}
		}
		return items
	case reflect.Map:
		entries := map[string]any{}
		for key, item := range v.Seq2() {
			entries[key.String()] = item.Interface()
		}
		variable, _ := entries["name"].(string)
		for key, item := range entries {
			switch {
			case key == "value" && variable != "":
				entries[key] = h.hide(variable, item)
			case key == param.TextKey:
				entries[key] = h.hide(name, item)
			default:
				entries[key] = h.hide(key, item)
			}
		}
		return entries
	}
	text := fmt.Sprint(value)
	// A directive such as Redis' "user alice" tells only together with its arguments where the secret is.
	shown, ok := strings.CutPrefix(secret.Text(name+" "+text), name+" ")
	if shown = h.known.Text(shown); !ok || shown == secret.Mark || secret.Is(name, text) {
		h.hidden = true
		return h.mark
	}
	if shown == text {
		return value
	}
	h.hidden = true
	return shown
}
