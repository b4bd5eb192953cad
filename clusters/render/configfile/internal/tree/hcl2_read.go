package tree

import (
	"slices"
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// hcl2Reader takes parameters from the syntax tree of HashiCorp's HCL 2 parser.
type hcl2Reader struct {
	text   string
	tokens hclsyntax.Tokens
}

func readHCL2(text string) (*param.Node, error) {
	r := hcl2Reader{text: text}
	r.tokens, _ = hclsyntax.LexConfig([]byte(r.text), "", hcl.InitialPos) // the parser reports the same faults
	if err := checkNesting(r.tokens); err != nil {
		return nil, err
	}
	file, diagnostics := hclsyntax.ParseConfig([]byte(r.text), "", hcl.InitialPos)
	if diagnostics.HasErrors() {
		first := slices.MinFunc(diagnostics, func(a, b *hcl.Diagnostic) int { return diagnosedLine(a) - diagnosedLine(b) })
		return nil, param.Errorf(diagnosedLine(first), "", "%s: %s", first.Summary, strings.Join(strings.Fields(first.Detail), " "))
	}
	root := &param.Node{Block: true, Source: &hclSource{text: r.text, inside: span{0, len(r.text)}, block: true}}
	return root, r.body(root, file.Body.(*hclsyntax.Body))
}

func diagnosedLine(d *hcl.Diagnostic) int {
	if d.Subject == nil {
		return 0
	}
	return d.Subject.Start.Line
}

// checkNesting refuses what would exhaust the stack of the parser, which recurses without limit.
func checkNesting(tokens hclsyntax.Tokens) error {
	var open []int // the depth outside each open bracket
	depth := 0
	for _, t := range tokens {
		switch t.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			open, depth = append(open, depth), depth+1
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			if last := len(open) - 1; last >= 0 {
				open, depth = open[:last], open[last]
			}
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion:
			depth++
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			if depth = 0; len(open) > 0 {
				depth = open[len(open)-1] + 1
			}
		}
		if depth > maxDepth {
			return tooDeep(t.Range.Start.Line)
		}
	}
	return nil
}

func spanOf(r hcl.Range) span { return span{r.Start.Byte, r.End.Byte} }

func (r hcl2Reader) body(n *param.Node, body *hclsyntax.Body) error {
	var items []hclsyntax.Node
	for _, attribute := range body.Attributes {
		items = append(items, attribute)
	}
	for _, block := range body.Blocks {
		items = append(items, block)
	}
	slices.SortFunc(items, func(a, b hclsyntax.Node) int { return a.Range().Start.Byte - b.Range().Start.Byte })
	done := hclOf(n).inside.start
	for _, item := range items {
		var key string
		var value *param.Node
		switch item := item.(type) {
		case *hclsyntax.Attribute:
			key, value = item.Name, r.expression(item.Expr, span{skipBlanks(r.text, item.EqualsRange.End.Byte), item.SrcRange.End.Byte})
		case *hclsyntax.Block:
			key = strings.Join(append([]string{item.Type}, item.Labels...), param.Join)
			inside := span{item.OpenBraceRange.End.Byte, item.CloseBraceRange.Start.Byte}
			value = &param.Node{Block: true, Source: &hclSource{text: r.text, inside: inside, block: true}}
			if err := r.body(value, item.Body); err != nil {
				return err
			}
		}
		source := hclOf(value)
		source.item, value.Line = spanOf(item.Range()), item.Range().Start.Line
		source.above, done = commentsIn(r.text[min(done, source.item.start):source.item.start]), source.through()
		if first := n.Get(key); first != nil && first.Each()[0].Block != value.Block {
			return param.Errorf(value.Line, key, "it is both an attribute and a block (see line %d)", first.Line)
		}
		n.Declare(key, strings.ReplaceAll(key, param.Join, "."), value)
	}
	return nil
}

// expression reads the literals in e, and keeps the rest as written.
func (r hcl2Reader) expression(e hclsyntax.Expression, at span) *param.Node {
	n := &param.Node{Kind: param.Expression, Text: at.of(r.text), Line: e.Range().Start.Line, Source: &hclSource{text: r.text, value: at}}
	if strings.HasPrefix(n.Text, `"`) || strings.HasPrefix(n.Text, "<<") {
		n.Spelling = n.Text
	}
	literal := e
	if negation, ok := e.(*hclsyntax.UnaryOpExpr); ok && negation.Op == hclsyntax.OpNegate {
		literal = negation.Val
	}
	switch e := e.(type) {
	case *hclsyntax.TupleConsExpr:
		n.Kind, n.Text = param.List, ""
		for _, item := range e.Exprs {
			n.Items = append(n.Items, r.expression(item, spanOf(item.Range())))
		}
		return n
	case *hclsyntax.ObjectConsExpr:
		if object := r.object(e, n); object != nil {
			return object
		}
	case *hclsyntax.TemplateExpr:
		if text, ok := literalText(e); ok {
			n.Kind, n.Text = param.String, text
			return n
		}
	}
	if _, ok := literal.(*hclsyntax.LiteralValueExpr); ok {
		switch _, isNumber := param.ParseFloat(n.Text); {
		case isNumber && strings.ContainsAny(n.Text, ".eE"):
			n.Kind = param.Float
		case isNumber:
			n.Kind = param.Int
		case n.Text == "true", n.Text == "false":
			n.Kind = param.Bool
		case n.Text == "null":
			n.Kind, n.Text = param.Null, ""
		}
	}
	if n.Kind == param.Expression {
		n.Words = r.words(at)
	}
	return n
}

func literalText(e *hclsyntax.TemplateExpr) (string, bool) {
	var b strings.Builder
	for _, part := range e.Parts {
		literal, ok := part.(*hclsyntax.LiteralValueExpr)
		if !ok || literal.Val.Type() != cty.String {
			return "", false
		}
		b.WriteString(literal.Val.AsString())
	}
	return b.String(), true
}

// object returns nil unless the keys are literals.
func (r hcl2Reader) object(e *hclsyntax.ObjectConsExpr, whole *param.Node) *param.Node {
	n := &param.Node{Whole: true, Line: whole.Line, Source: whole.Source}
	hclOf(n).inside = span{e.OpenRange.End.Byte, e.SrcRange.End.Byte - 1}
	for _, item := range e.Items {
		key, ok := hcl.ExprAsKeyword(item.KeyExpr), true
		if wrapper, _ := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr); key == "" && wrapper != nil {
			template, _ := wrapper.Wrapped.(*hclsyntax.TemplateExpr)
			if ok = template != nil; ok {
				key, ok = literalText(template)
			}
		}
		if !ok {
			return nil
		}
		value := r.expression(item.ValueExpr, spanOf(item.ValueExpr.Range()))
		hclOf(value).item = span{item.KeyExpr.Range().Start.Byte, item.ValueExpr.Range().End.Byte}
		n.Declare(key, key, value)
	}
	return n
}

// words returns the tokens of an expression, so that its spacing and comments do not count.
func (r hcl2Reader) words(at span) []string {
	var words []string
	first := sort.Search(len(r.tokens), func(i int) bool { return r.tokens[i].Range.Start.Byte >= at.start })
	for _, t := range r.tokens[first:] {
		if t.Range.Start.Byte >= at.end {
			break
		}
		if t.Type != hclsyntax.TokenComment && t.Type != hclsyntax.TokenNewline {
			words = append(words, string(t.Bytes))
		}
	}
	return words
}
