package api

import (
	"fmt"
	"go/types"
	"strings"
)

const (
	// unnameable is the spelling of every type of the module that users cannot name.
	unnameable = "(private)"
	// opaque is the shape of a type whose values users cannot make, and only pass on: a function
	// with an unnameable parameter, or an interface with an unexported method.
	opaque = "(opaque)"
)

// spell writes a type so that two spellings are equal if no program can tell the types apart. It drops
// the names of parameters, sees through aliases, and defines the module's types that it meets.
//
// holder is the key of the function, field or variable that hands users a value of the type, or "" if
// they must supply the value. The fields and methods of an unnameable type are recorded under that key.
func (s *surveyor) spell(t types.Type, holder string) string {
	switch t := t.(type) {
	case *types.Alias:
		// A dependency may move a type behind an alias, and the two trees may have different versions of it.
		if moved, ok := t.Rhs().(*types.Named); ok && !s.owns(t.Obj()) && moved.TypeArgs().Len() == 0 && !s.imports(moved.Obj().Pkg()) {
			return types.TypeString(t, nil)
		}
		return s.spell(t.Rhs(), holder)
	case *types.Named:
		return s.named(t, holder)
	case *types.TypeParam:
		return fmt.Sprint("T", t.Index())
	case *types.Pointer:
		return "*" + s.spell(t.Elem(), holder)
	case *types.Slice:
		return "[]" + s.spell(t.Elem(), holder)
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), s.spell(t.Elem(), holder))
	case *types.Map:
		return "map[" + s.spell(t.Key(), holder) + "]" + s.spell(t.Elem(), holder)
	case *types.Chan:
		arrows := map[types.ChanDir]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}
		return arrows[t.Dir()] + s.spell(t.Elem(), holder)
	case *types.Signature:
		return s.signature(t, holder)
	case *types.Struct:
		var fields []string
		for field := range t.Fields() {
			fields = append(fields, field.Name()+" "+s.spell(field.Type(), holder))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	case *types.Interface:
		return s.iface(t, holder)
	case *types.Union:
		return strings.Join(s.terms(t), " | ")
	case *types.Basic:
		return types.Typ[t.Kind()].String() // byte is uint8
	default:
		return t.String()
	}
}

func (s *surveyor) named(t *types.Named, holder string) string {
	object, name := t.Obj(), s.names[t.Obj()]
	switch {
	case !s.owns(object):
		name = types.TypeString(t.Origin(), nil)
		name, _, _ = strings.Cut(name, "[")
	case name != "":
		s.define(name, t.Origin())
	default:
		if holder != "" && !s.entered[object] {
			s.entered[object] = true
			s.members(holder, t)
			delete(s.entered, object)
		}
		return unnameable
	}
	if t.TypeArgs().Len() == 0 {
		return name
	}
	var arguments []string
	for argument := range t.TypeArgs().Types() {
		arguments = append(arguments, s.spell(argument, ""))
	}
	return name + "[" + strings.Join(arguments, ", ") + "]"
}

func (s *surveyor) signature(t *types.Signature, holder string) string {
	params := s.tuple(t.Params(), "")
	if last := len(params) - 1; t.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	spelled := "func" + s.typeParams(t.TypeParams()) + "(" + strings.Join(params, ", ") + ")"
	if t.Results().Len() > 0 {
		spelled += " (" + strings.Join(s.tuple(t.Results(), holder), ", ") + ")"
	}
	return spelled
}

func (s *surveyor) tuple(t *types.Tuple, holder string) []string {
	var spelled []string
	for variable := range t.Variables() {
		spelled = append(spelled, s.spell(variable.Type(), holder))
	}
	return spelled
}

func (s *surveyor) typeParams(params *types.TypeParamList) string {
	if params.Len() == 0 {
		return ""
	}
	var spelled []string
	for param := range params.TypeParams() {
		spelled = append(spelled, s.spell(param, "")+" "+s.spell(param.Constraint(), ""))
	}
	return "[" + strings.Join(spelled, ", ") + "]"
}

func (s *surveyor) iface(t *types.Interface, holder string) string {
	if t.Empty() {
		return "any"
	}
	var parts []string
	if !t.IsMethodSet() {
		for embedded := range t.EmbeddedTypes() {
			parts = append(parts, s.spell(embedded, ""))
		}
	}
	for method := range t.Methods() {
		parts = append(parts, method.Name()+" "+s.spell(method.Type(), holder))
	}
	return "interface{" + strings.Join(parts, "; ") + "}"
}

func (s *surveyor) terms(t *types.Union) []string {
	var terms []string
	for term := range t.Terms() {
		spelled := s.spell(term.Type(), "")
		if term.Tilde() {
			spelled = "~" + spelled
		}
		terms = append(terms, spelled)
	}
	return terms
}
