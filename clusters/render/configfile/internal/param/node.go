// Package param is the view of a config file that every format shares: a tree of parameters.
package param

import (
	"iter"
	"slices"
	"strings"
)

// Kind is the type of a value.
type Kind int

// The kinds of value.
const (
	Map       Kind = iota
	List           // a list that the file spells as one
	Repeated       // the values of a key that occurs several times
	Text           // a value of a format that has no types
	Valueless      // a key on its own
	String
	Int
	Float
	Bool
	Null
	Date
	Expression // kept as written, never evaluated
)

const (
	// Join separates the parts of a compound key, such as an HCL block's type and labels.
	Join = "\x00"
	// TextKey is the key of an XML element's text.
	TextKey = "#text"
)

// Node is a value.
type Node struct {
	Kind Kind
	// Text is a scalar without its quotes and escapes. A number keeps its spelling.
	Text string
	// Words are the arguments or tokens that Text is made of. If there are any, they are what is compared.
	Words []string
	// Spelling is an HCL string as written. HCL 1 and HCL 2 read some strings differently, and two
	// that are spelt alike are equal whichever of them read each.
	Spelling string
	Items    []*Node
	// Element marks an XML element: a Map that stands for its text when it holds nothing else.
	Element bool
	// Whole marks an HCL object: a Map that is an expression, and so is replaced whole.
	Whole bool
	// Block marks an HCL block: a Map that may be the only item of a list.
	Block bool
	// Sequence lists the keys of a Map whose order among themselves counts.
	Sequence []string
	Line     int
	// Source is what the format needs to write the node again. It is nil for a value from an update.
	Source any
	// Edited marks a Map with a change at or below it.
	Edited bool

	fields []*Field
	index  map[string]*Field
}

// Field is an entry of a Map.
type Field struct {
	// Key identifies the entry; Name is how messages and users spell it.
	Key, Name string
	// Old is the value that was parsed, nil if the entry was added. Value is nil if it was deleted.
	Old, Value *Node
}

// Declare records a parsed entry. A second value for a key makes it Repeated.
func (n *Node) Declare(key, name string, value *Node) {
	f := n.field(key, name)
	switch {
	case f.Value == nil:
		f.Value = value
	case f.Value.Kind == Repeated:
		f.Value.Items = append(f.Value.Items, value)
	default:
		f.Value = &Node{Kind: Repeated, Items: []*Node{f.Value, value}, Line: f.Value.Line}
	}
	f.Old = f.Value
}

// Set changes or adds an entry, or deletes it if value is nil.
func (n *Node) Set(key string, value *Node) {
	n.field(key, strings.ReplaceAll(key, Join, ".")).Value = value
	n.Edited = true
}

func (n *Node) field(key, name string) *Field {
	f := n.index[key]
	if f == nil {
		if n.index == nil {
			n.index = map[string]*Field{}
		}
		f = &Field{Key: key, Name: name}
		n.index[key] = f
		n.fields = append(n.fields, f)
	}
	return f
}

// Get returns the value of key, or nil.
func (n *Node) Get(key string) *Node {
	if n == nil || n.index[key] == nil {
		return nil
	}
	return n.index[key].Value
}

// History returns the entries in order, the deleted ones included.
func (n *Node) History() []*Field { return n.fields }

// Fields yields the entries in order.
func (n *Node) Fields() iter.Seq[*Field] {
	return func(yield func(*Field) bool) {
		if n == nil {
			return
		}
		for _, f := range n.fields {
			if f.Value != nil && !yield(f) {
				return
			}
		}
	}
}

// Len counts the entries.
func (n *Node) Len() int {
	count := 0
	for range n.Fields() {
		count++
	}
	return count
}

// Each returns the values of a Repeated node, or else the node itself.
func (n *Node) Each() []*Node {
	if n.Kind == Repeated {
		return n.Items
	}
	return []*Node{n}
}

// Plain returns the text of an XML element that holds nothing else, and any other node as it is.
func (n *Node) Plain() *Node {
	if !n.Element {
		return n
	}
	switch text, size := n.Get(TextKey), n.Len(); {
	case size == 0:
		return &Node{Kind: Text, Line: n.Line}
	case size == 1 && text != nil:
		return text
	}
	return n
}

// Equal reports whether two values differ at most in comments, key order, spacing and quoting.
func Equal(a, b *Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Spelling != "" && a.Spelling == b.Spelling {
		return true
	}
	if a.Kind != b.Kind || a.Words == nil && a.Text != b.Text || !slices.Equal(a.Words, b.Words) || a.Len() != b.Len() {
		return false
	}
	for f := range a.Fields() {
		if !Equal(f.Value, b.Get(f.Key)) {
			return false
		}
	}
	return slices.Equal(a.Sequence, b.Sequence) && slices.EqualFunc(a.Items, b.Items, Equal)
}
