package tmpl

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"text/template"
	"text/template/parse"
)

// Work is counted in units of about one byte handled.
const (
	budget   = 128 << 20
	stepCost = 128 // of evaluating one word of a template
	itemCost = 16  // of one value in a list or map
	// maxNesting bounds values, blocks and calls of templates. It also stops a map that holds itself.
	maxNesting = 500
)

var (
	errBudget  = errors.New("the template does too much work: a loop runs too long or a value grows too large")
	errNesting = fmt.Errorf("templates, blocks or values nest more than %d levels deep", maxNesting)
)

type meter struct {
	limit float64
	spent float64 // a float, as estimates are products of the template's own integers
	depth int
}

func (m *meter) charge(units float64) error {
	if m.spent += max(0, units); m.spent > m.limit {
		return errBudget
	}
	return nil
}

// weigh charges for a value as if it were written out: what it holds twice counts twice.
func (m *meter) weigh(v reflect.Value, depth int) error {
	if depth > maxNesting {
		return errNesting
	}
	for v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	err := m.charge(float64(itemCost + 2*depth))
	switch v.Kind() {
	case reflect.String:
		err = m.charge(float64(v.Len()))
	case reflect.Slice:
		for i := 0; i < v.Len() && err == nil; i++ {
			err = m.weigh(v.Index(i), depth+1)
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && err == nil; i++ {
			err = m.weigh(v.Field(i), depth+1)
		}
	case reflect.Map:
		for entry := v.MapRange(); err == nil && entry.Next(); {
			m.spent += float64(4*itemCost + entry.Key().Len())
			err = m.weigh(entry.Value(), depth+1)
		}
	}
	if err != nil && depth == 0 {
		return errValue // whichever limit the order of a map led to first
	}
	return err
}

var errValue = fmt.Errorf("%w, or holds itself", errBudget)

// probes returns the functions that instrument calls.
func (m *meter) probes(printsNil bool) template.FuncMap {
	use := func(v any) (any, error) { return v, m.weigh(reflect.ValueOf(v), 0) }
	return template.FuncMap{
		"_use": use,
		"_print": func(v any) (any, error) {
			if v == nil && !printsNil {
				return nil, errors.New("there is no value to print: a key is missing or null")
			}
			return use(v)
		},
		"_range": func(v any) (any, error) {
			if r := reflect.ValueOf(v); r.Kind() == reflect.Map { // its keys get sorted
				return v, m.charge(float64(r.Len() * 8 * itemCost))
			}
			return v, nil
		},
		"_steps": func(n int) (string, error) { return "", m.charge(float64(n * stepCost)) },
		"_nest": func(n int) (string, error) {
			if m.depth += n; m.depth > maxNesting {
				return "", errNesting
			}
			return "", nil
		},
	}
}

// instrument makes a list of nodes pay for its steps whenever it runs, since a loop that prints and
// calls nothing would otherwise go unseen.
func instrument(list *parse.ListNode, depth int) {
	if list == nil {
		return
	}
	if depth > maxNesting {
		list.Nodes = []parse.Node{probe(list.Pos, "_nest", depth)}
		return
	}
	steps, nodes := 4, []parse.Node{nil}
	branch := func(b *parse.BranchNode) {
		steps += instrumentPipe(b.Pipe)
		instrument(b.List, depth+1)
		instrument(b.ElseList, depth+1)
	}
	for _, node := range list.Nodes {
		steps++
		switch n := node.(type) {
		case *parse.ActionNode:
			if steps += instrumentPipe(n.Pipe); len(n.Pipe.Decl) == 0 {
				n.Pipe.Cmds = append(n.Pipe.Cmds, call(n.Pos, "_print"))
			}
		case *parse.IfNode:
			branch(&n.BranchNode)
		case *parse.WithNode:
			branch(&n.BranchNode)
		case *parse.RangeNode:
			branch(&n.BranchNode)
			n.Pipe.Cmds = append(n.Pipe.Cmds, call(n.Pos, "_range"))
		case *parse.TemplateNode:
			steps += 8 + instrumentPipe(n.Pipe)
			nodes = append(nodes, probe(n.Pos, "_nest", depth+1), n)
			node = probe(n.Pos, "_nest", -depth-1)
		}
		nodes = append(nodes, node)
	}
	nodes[0] = probe(list.Pos, "_steps", steps)
	list.Nodes = nodes
}

// comparisons are built into text/template. They read their arguments whole, and print them on failure.
var comparisons = []string{"eq", "ne", "lt", "le", "gt", "ge"}

// instrumentPipe has the arguments of comparisons weighed, and counts the steps.
func instrumentPipe(pipe *parse.PipeNode) (steps int) {
	if pipe == nil {
		return 0
	}
	var commands []*parse.CommandNode
	for _, command := range pipe.Cmds {
		function, _ := command.Args[0].(*parse.IdentifierNode)
		compares := function != nil && slices.Contains(comparisons, function.Ident)
		for i, arg := range command.Args {
			steps++
			switch a := arg.(type) {
			case *parse.PipeNode:
				steps += instrumentPipe(a)
			case *parse.ChainNode:
				inner, _ := a.Node.(*parse.PipeNode)
				steps += len(a.Field) + instrumentPipe(inner)
			case *parse.FieldNode, *parse.VariableNode, *parse.DotNode:
			default:
				continue
			}
			if compares || function != nil && function.Ident == "index" && i > 1 {
				command.Args[i] = pipeline(arg.Position(), &parse.CommandNode{NodeType: parse.NodeCommand, Pos: arg.Position(), Args: []parse.Node{arg}}, call(arg.Position(), "_use"))
			}
		}
		if compares && len(commands) > 0 {
			commands = append(commands, call(command.Pos, "_use"))
		}
		commands = append(commands, command)
	}
	pipe.Cmds = commands
	return steps
}

func call(at parse.Pos, name string, args ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: append([]parse.Node{parse.NewIdentifier(name).SetPos(at)}, args...)}
}

func pipeline(at parse.Pos, commands ...*parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: at, Cmds: commands}
}

func probe(at parse.Pos, name string, n int) parse.Node {
	number := &parse.NumberNode{NodeType: parse.NodeNumber, Pos: at, IsInt: true, Int64: int64(n), Text: strconv.Itoa(n)}
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: at, Pipe: pipeline(at, call(at, name, number))}
}
