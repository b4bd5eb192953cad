package docs_test

import (
	"fmt"
	"go/ast"
	"go/doc/comment"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestDocCommentLinksResolve checks each [Name] in the doc comments of the public packages.
// It follows a link into any of those packages. Of a link into another module it checks only the package.
func TestDocCommentLinksResolve(t *testing.T) {
	packages := publicPackages(t)
	for _, p := range packages {
		if !strings.HasPrefix(p.Doc, "Package "+p.Name+" ") {
			t.Errorf("%s has no package comment", p.dir)
		}
		for _, broken := range p.brokenLinks(packages) {
			t.Errorf("%s: the doc comment of %s", p.dir, broken)
		}
	}
}

func TestBrokenDocCommentLinksAreFound(t *testing.T) {
	till := parsePackage(t, "till", map[string]string{"till.go": "package till; type Till int"})
	shop := parsePackage(t, "shop", map[string]string{"shop.go": `// Package shop has [Shop], [Shop.Wait] and hosts[Name].
		//
		//	code [Nothing]
		package shop
		import (
			"` + modulePath + `/internal/safe"
			"` + modulePath + `/till"
		)
		// Shop has a [till.Till] and a [till.Drawer]:
		//   - [Shop]s have a [safe.Key].
		type Shop struct {
			// Name is an [io.Reader] or an [other.Name].
			Name string
		}`})
	want := []string{
		"the package has [Shop.Wait], which is no link",
		"Shop links to [till.Drawer], which is not public or does not exist",
		"Shop has [Shop], which is no link",
		"Shop links to [safe.Key], which is not public or does not exist",
		"Shop has [other.Name], which is no link",
	}
	if got := shop.brokenLinks([]publicPackage{shop, till}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// meantAsLink matches what stays plain text if its target is unknown, or if a letter follows it.
var meantAsLink = regexp.MustCompile(`(?:^|\W)(\[\*?(?:[\w./-]+\.)?[A-Z]\w*\])`)

func (p publicPackage) brokenLinks(packages []publicPackage) []string {
	var broken []string
	check := func(owner, text string) {
		for _, span := range commentSpans(p.Parser().Parse(text).Content) {
			switch span := span.(type) {
			case comment.Plain:
				for _, match := range meantAsLink.FindAllStringSubmatch(string(span), -1) {
					broken = append(broken, fmt.Sprintf("%s has %s, which is no link", owner, match[1]))
				}
			case *comment.DocLink:
				if strings.HasPrefix(span.ImportPath, modulePath) && !slices.ContainsFunc(packages, isTargetOf(span)) {
					broken = append(broken, fmt.Sprintf("%s links to %s, which is not public or does not exist", owner, span.Text))
				}
			}
		}
	}
	check("the package", p.Doc)
	for _, d := range p.declarations() {
		check(d.names[0], d.comment)
		for node := range ast.Preorder(d.node) {
			switch node := node.(type) {
			case *ast.Field:
				check(d.names[0], node.Doc.Text()+node.Comment.Text())
			case *ast.ValueSpec:
				check(d.names[0], node.Doc.Text()+node.Comment.Text())
			}
		}
	}
	return broken
}

func isTargetOf(l *comment.DocLink) func(publicPackage) bool {
	return func(p publicPackage) bool {
		return p.ImportPath == l.ImportPath && (l.Name == "" || p.Parser().LookupSym(l.Recv, l.Name))
	}
}

// commentSpans returns the running text of a comment, which leaves out its code blocks.
func commentSpans(content []comment.Block) []comment.Text {
	var spans []comment.Text
	for _, part := range content {
		switch part := part.(type) {
		case *comment.Paragraph:
			spans = append(spans, part.Text...)
		case *comment.List:
			for _, item := range part.Items {
				spans = append(spans, commentSpans(item.Content)...)
			}
		}
	}
	return spans
}
