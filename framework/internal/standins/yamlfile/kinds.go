package yamlfile

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/framework/internal/standins"
	"github.com/seatrial/seatrial/internal/manifest"
)

func (f *file) port(parent *yaml.Node, fields map[string]*yaml.Node, what string) int {
	if fields != nil && fields["port"] == nil {
		f.problem(parent.Line, "%s needs a port", what)
	}
	return f.number(fields["port"], what+".port", 1, math.MaxUint16, 0)
}

// pattern matches a whole text, with * for any part of it. A node that is nil matches every text.
func (f *file) pattern(node *yaml.Node, what string) *regexp.Regexp {
	if node == nil {
		return regexp.MustCompile("")
	}
	return regexp.MustCompile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(words(f.text(node, what))), `\*`, ".*") + `$`)
}

// words has one space between words, and none around them.
func words(text string) string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(text, "?")), " ")
}

func (f *file) tcp(node *yaml.Node) standins.StandIn {
	fields := f.fields(node, "tcp", "port", "send")
	send := f.template(fields["send"], "send")
	return standins.StandIn{Port: f.port(node, fields, "tcp"), TCP: func(pod *corev1.Pod, conn net.Conn) error {
		r := renderFor(pod)
		r.send(conn, r.text(send))
		// A caller that waits for more gets the end of the stream, and does not hang. One that writes is not cut off.
		if half, ok := conn.(interface{ CloseWrite() error }); ok && r.err == nil && half.CloseWrite() == nil {
			_, _ = io.Copy(io.Discard, conn)
		}
		return r.err
	}}
}

// reply is a canned one.
type reply struct {
	place        string
	selector     labels.Selector
	port, status int
	method       string
	path         *regexp.Regexp
	headers      map[string]*template.Template
	body         *template.Template
}

// http returns a stand-in that gives any reply of the file, since several may share a port.
func (f *file) http(node *yaml.Node, selector string) standins.StandIn {
	fields := f.fields(node, "http", "port", "method", "path", "status", "headers", "body")
	port := f.port(node, fields, "http")
	if path := fields["path"]; path != nil && (!strings.HasPrefix(path.Value, "/") && !strings.HasPrefix(path.Value, "*") || strings.Contains(path.Value, "?")) {
		f.problem(path.Line, "http.path must start with /, and have no query")
	}
	selects, _ := labels.Parse(selector) // the entry reports an error
	f.replies = append(f.replies, reply{
		place: f.place(node.Line), selector: selects, port: port, status: f.number(fields["status"], "http.status", http.StatusOK, 599, http.StatusOK),
		method: strings.ToUpper(f.text(fields["method"], "http.method")), path: f.pattern(fields["path"], "http.path"),
		headers: f.templates(fields["headers"], "headers", validation.IsHTTPHeaderName), body: f.template(fields["body"], "body"),
	})
	serve := func(w http.ResponseWriter, request *http.Request, pod *corev1.Pod) error {
		for _, r := range f.replies {
			if r.port == port && r.selector.Matches(labels.Set(pod.Labels)) && (r.method == "" || r.method == request.Method) && r.path.MatchString(request.URL.Path) {
				return r.write(w, pod)
			}
		}
		return standins.ErrNoReply
	}
	return standins.StandIn{Port: port, HTTP: func(*corev1.Pod) standins.Handler { return serve }}
}

func (reply reply) write(w http.ResponseWriter, pod *corev1.Pod) error {
	r := renderFor(pod)
	headers, body := r.texts(reply.headers), r.text(reply.body)
	if r.err != nil {
		return fmt.Errorf("the reply at %s: %w", reply.place, r.err)
	}
	if json.Valid([]byte(body)) && strings.ContainsAny(body, "{[") {
		w.Header().Set("Content-Type", "application/json")
	}
	for name, value := range headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(reply.status)
	r.send(w, body)
	return nil
}

func (f *file) exec(node *yaml.Node) standins.StandIn {
	fields := f.fields(node, "exec", "command", "container", "stdout", "stderr", "exitCode")
	command, container := f.pattern(fields["command"], "exec.command"), f.text(fields["container"], "exec.container")
	stdout, stderr := f.template(fields["stdout"], "stdout"), f.template(fields["stderr"], "stderr")
	code := f.number(fields["exitCode"], "exec.exitCode", 0, math.MaxUint8, 0)
	return standins.StandIn{
		Knows: func(_ *corev1.Pod, cmd standins.Command) bool {
			return (container == "" || container == cmd.Container) && command.MatchString(words(strings.Join(cmd.Args, " ")))
		},
		Exec: func(_ context.Context, pod *corev1.Pod, cmd standins.Command) (int, error) {
			r := renderFor(pod)
			out, errOut := r.text(stdout), r.text(stderr)
			r.send(cmd.Stdout, out)
			r.send(cmd.Stderr, errOut)
			return code, r.err
		},
	}
}

// metadata takes the mappings of labels and of annotations. One of them may be nil.
func (f *file) metadata(labelsNode, annotationsNode *yaml.Node) standins.StandIn {
	newLabels := f.templates(labelsNode, "labels", validation.IsQualifiedName)
	annotations := f.templates(annotationsNode, "annotations", validation.IsQualifiedName)
	return standins.StandIn{Sidecar: func(ctx context.Context, sidecar *standins.Sidecar) error {
		pod, err := sidecar.Next(ctx)
		if err != nil {
			return err
		}
		r := renderFor(pod)
		if newLabels, annotations := r.texts(newLabels), r.texts(annotations); r.err == nil {
			return sidecar.Set(ctx, newLabels, annotations)
		}
		return r.err
	}}
}

func (f *file) program(node *yaml.Node) standins.StandIn {
	fields := f.fields(node, "program", "path", "container", "args")
	program := &standins.Program{Path: f.text(fields["path"], "program.path"), Container: f.text(fields["container"], "program.container")}
	if fields != nil && program.Path == "" {
		f.problem(node.Line, "program needs a path")
	}
	if strings.Contains(program.Path, "/") && !filepath.IsAbs(program.Path) {
		dir, _ := filepath.Abs(filepath.Dir(f.path)) // the file has just been read from there
		program.Path = filepath.Join(dir, program.Path)
	}
	list := fields["args"]
	if list == nil {
		return standins.StandIn{Program: program}
	}
	if list.Kind != yaml.SequenceNode {
		f.problem(list.Line, "program.args is %s, and must be a list", manifest.Describe(list))
	}
	var templates []*template.Template
	for _, item := range list.Content {
		templates = append(templates, f.template(item, "args"))
	}
	program.Args = func(pod *corev1.Pod) (args []string, err error) {
		r := renderFor(pod)
		for _, t := range templates {
			args = append(args, r.text(t))
		}
		return args, r.err
	}
	return standins.StandIn{Program: program}
}
