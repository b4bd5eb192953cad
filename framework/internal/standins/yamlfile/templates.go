package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/internal/manifest"
)

// functions are those of Sprig that read neither the clock nor this machine, and ordinal.
func functions() template.FuncMap {
	all := sprig.HermeticTxtFuncMap()
	all["ordinal"] = func(name string) (int, error) {
		n, err := strconv.Atoi(name[strings.LastIndex(name, "-")+1:])
		if err != nil {
			return 0, fmt.Errorf("%q does not end in a number", name)
		}
		return n, nil
	}
	return all
}

// template parses a value. A node that is nil gives an empty one.
func (f *file) template(node *yaml.Node, what string) *template.Template {
	t, err := template.New(what).Option("missingkey=error").Funcs(functions()).Parse(f.text(node, what))
	if err != nil {
		f.problem(node.Line, "%v", err)
	}
	return t
}

// templates parses the values of a mapping, which may be nil.
func (f *file) templates(node *yaml.Node, what string, checkKey func(string) []string) map[string]*template.Template {
	if node != nil && node.Kind != yaml.MappingNode {
		f.problem(node.Line, "%s is %s, and must be a mapping", what, manifest.Describe(node))
	}
	all := map[string]*template.Template{}
	for key, value := range manifest.Entries(node) {
		if problems := checkKey(key.Value); len(problems) > 0 {
			f.problem(key.Line, "%s cannot have the key %q: %s", what, key.Value, problems[0])
		}
		all[key.Value] = f.template(value, what+"."+key.Value)
	}
	return all
}

// rendering fills templates in for one pod, and keeps their errors.
type rendering struct {
	pod map[string]any // as kubectl get -o json shows it
	err error
}

func renderFor(pod *corev1.Pod) *rendering {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	if metadata, ok := fields["metadata"].(map[string]any); ok {
		// With these types, index gives "" for a key that is not there.
		metadata["labels"], metadata["annotations"] = pod.Labels, pod.Annotations
	}
	return &rendering{fields, err}
}

func (r *rendering) text(t *template.Template) string {
	var b strings.Builder
	r.err = errors.Join(r.err, t.Execute(&b, r.pod))
	return b.String()
}

func (r *rendering) texts(templates map[string]*template.Template) map[string]string {
	texts := map[string]string{}
	for key, t := range templates {
		texts[key] = r.text(t)
	}
	return texts
}

// send writes nothing after an error. That the caller has hung up is no fault of the stand-in.
func (r *rendering) send(w io.Writer, text string) {
	if r.err == nil && text != "" {
		_, _ = io.WriteString(w, text)
	}
}
