package tree

import (
	"errors"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// HCL is the native syntax of HCL 2, and that of HCL 1, which Vault, Consul and Nomad's agent read.
type HCL struct{ dotted }

// Parse implements [param.Format].
func (HCL) Parse(text string) (param.Document, error) {
	s := &hclSyntax{}
	d, err := parse(s, text)
	if err != nil {
		return nil, err
	}
	return hclDocument{d, s}, nil
}

// hclSyntax is the syntax of one file. A file that is valid in both versions is read as HCL 2.
type hclSyntax struct {
	// asHCL1 is the file as HCL 1 reads it, or nil if HCL 1 does not.
	asHCL1 *param.Node
	// onlyHCL1 says that the file is not meant as HCL 2.
	onlyHCL1 bool
}

func (*hclSyntax) keepsNull()     {}
func (*hclSyntax) oneNumberType() {}

func (s *hclSyntax) read(text string) (*param.Node, error) {
	text = terminated(text)
	root1, common, err1 := readHCL1(text)
	if s.asHCL1 = root1; common {
		return root1, nil
	}
	root2, err2 := readHCL2(text)
	switch {
	case err2 == nil:
		return root2, nil
	case err1 == nil:
		return s.useHCL1(), nil
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		return nil, param.Errorf(lineOf(err1), "", "the file starts like JSON, which has a format of its own")
	case lineOf(err1) > lineOf(err2): // the version that got further is the file's
		return nil, err1
	}
	return nil, err2
}

func lineOf(err error) int {
	if e, ok := errors.AsType[*param.Error](err); ok {
		return e.Line
	}
	return 0
}

// useHCL1 settles that the file is HCL 1, and returns its parameters.
func (s *hclSyntax) useHCL1() *param.Node {
	s.onlyHCL1 = true
	objectsToBlocks(s.asHCL1)
	return s.asHCL1
}

// objectsToBlocks lets the objects in n merge as blocks do, since HCL 1 does not tell the two apart.
func objectsToBlocks(n *param.Node) {
	if n.Whole {
		n.Whole, n.Block = false, true
	}
	for _, item := range n.Items {
		objectsToBlocks(item)
	}
	for f := range n.Fields() {
		objectsToBlocks(f.Value)
	}
}

func (s *hclSyntax) scalar(text string) *param.Node {
	text = "v = " + text + "\n"
	root, common, _ := readHCL1(text)
	if !common && !s.onlyHCL1 {
		root, _ = readHCL2(text)
	}
	return root.Get("v")
}
