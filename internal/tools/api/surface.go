package api

import (
	"go/types"
	"maps"
	"slices"
	"strings"
)

// A surface describes what a program can use of a module. Its keys are names, such as
// "framework.Env" and "framework.Env.Start". A change is compatible if it keeps every entry.
type surface map[string]string

// A surveyor writes down a surface.
type surveyor struct {
	*module
	// names has the name by which users write a type: its own, or else that of an exported alias.
	names   map[*types.TypeName]string
	found   surface
	entered map[*types.TypeName]bool // the types without such a name that the survey is inside
}

// survey describes the module's exported names that are wanted, and all that can be reached through them.
func survey(m *module, wanted func(name string) bool) surface {
	s := &surveyor{module: m, names: map[*types.TypeName]string{}, found: surface{}, entered: map[*types.TypeName]bool{}}
	var exported []types.Object
	for _, path := range slices.Sorted(maps.Keys(m.packages)) {
		p := m.packages[path]
		for _, name := range p.Scope().Names() {
			if object := p.Scope().Lookup(name); object.Exported() && isPublic(m.dir(p)) {
				exported = append(exported, object)
				s.learnName(object)
			}
		}
	}
	for _, object := range exported {
		if wanted(object.Name()) {
			s.declare(object)
		}
	}
	return s.found
}

func (s *surveyor) key(object types.Object) string { return s.dir(object.Pkg()) + "." + object.Name() }

func (s *surveyor) learnName(object types.Object) {
	name, isType := object.(*types.TypeName)
	named, isNamed := types.Unalias(object.Type()).(*types.Named)
	if isType && isNamed && s.owns(named.Obj()) && (!name.IsAlias() || s.names[named.Obj()] == "") {
		s.names[named.Obj()] = s.key(object)
	}
}

func (s *surveyor) declare(object types.Object) {
	key := s.key(object)
	switch object := object.(type) {
	case *types.Const:
		s.found[key] = "const " + s.spell(object.Type(), "") + " = " + object.Val().ExactString()
	case *types.Var:
		s.found[key] = "var " + s.spell(object.Type(), key)
	case *types.Func:
		s.found[key] = s.spell(object.Type(), key)
	case *types.TypeName:
		// Spelling a type defines it, under this key unless the key is a second name for it.
		if spelled := s.spell(object.Type(), key); s.found[key] == "" {
			s.found[key] = "type = " + spelled
		}
	}
}

// define describes a type that users can name.
func (s *surveyor) define(key string, named *types.Named) {
	if s.found[key] != "" {
		return
	}
	s.found[key] = "type" // so that a type that refers to itself is defined once
	s.found[key] = "type" + s.typeParams(named.TypeParams()) + " " + s.shape(key, named)
	s.members(key, named)
	if fields, ok := named.Underlying().(*types.Struct); ok && types.Comparable(named) && allExported(fields) {
		s.found[key+" as an operand of =="] = "allowed"
	}
}

// shape describes a type without its fields and methods, which may grow.
func (s *surveyor) shape(key string, named *types.Named) string {
	switch t := named.Underlying().(type) {
	case *types.Struct:
		return "struct"
	case *types.Interface:
		if !allExportedMethods(t) {
			return opaque
		}
		if t.IsMethodSet() { // users may implement it, so a new method breaks them
			var methods []string
			for method := range t.Methods() {
				methods = append(methods, method.Name())
			}
			return "interface{" + strings.Join(methods, "; ") + "}"
		}
		if union, ok := t.EmbeddedType(0).(*types.Union); ok && t.NumEmbeddeds() == 1 && t.NumMethods() == 0 {
			for _, term := range s.terms(union) { // an entry for each, so that the constraint may widen
				s.found[key+" as a constraint on "+term] = "allowed"
			}
			return "constraint"
		}
	case *types.Signature:
		if strings.Contains(strings.Join(s.tuple(t.Params(), ""), ", "), unnameable) {
			return opaque
		}
	}
	return s.spell(named.Underlying(), key)
}

// members describes the exported fields and methods of a type. What it inherits from another
// module's type is left out, since the embedded field stands for that.
func (s *surveyor) members(key string, named *types.Named) {
	s.fields(key, named)
	onValue := types.NewMethodSet(named)
	all := onValue
	if !types.IsInterface(named) {
		all = types.NewMethodSet(types.NewPointer(named))
	}
	for selection := range all.Methods() {
		method := selection.Obj()
		if !method.Exported() || !s.owns(method) {
			continue
		}
		name := key + "." + method.Name()
		s.found[name] = s.spell(selection.Type(), name)
		if onValue.Lookup(method.Pkg(), method.Name()) != nil {
			s.found[name+" on a value"] = "allowed"
		}
	}
}

func (s *surveyor) fields(key string, t types.Type) {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	fields, ok := t.Underlying().(*types.Struct)
	if !ok {
		return
	}
	for field := range fields.Fields() {
		name := key + "." + field.Name()
		switch {
		case field.Exported() && field.Embedded():
			s.found[name] = "embedded " + s.spell(field.Type(), key)
		case field.Exported():
			s.found[name] = s.spell(field.Type(), name)
		case field.Embedded():
			s.fields(key, field.Type())
		}
	}
}

func allExported(t *types.Struct) bool {
	return !slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool { return !field.Exported() })
}

func allExportedMethods(t *types.Interface) bool {
	return !slices.ContainsFunc(slices.Collect(t.Methods()), func(method *types.Func) bool { return !method.Exported() })
}
