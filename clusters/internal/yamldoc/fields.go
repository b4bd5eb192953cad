package yamldoc

import (
	"maps"
	"reflect"
	"strings"
	"sync"
)

// FieldOf returns the field of a struct that a key names, whatever the key's case, and that field's JSON name.
func FieldOf(t reflect.Type, key string) (name string, field reflect.StructField, ok bool) {
	fields := fieldsOf(t)
	if field, ok := fields[key]; ok {
		return key, field, true
	}
	for name, field := range fields {
		if strings.EqualFold(name, key) {
			return name, field, true
		}
	}
	return "", reflect.StructField{}, false
}

var fieldCache sync.Map

// fieldsOf returns the fields of a struct by their JSON names, embedded ones included.
func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.(map[string]reflect.StructField)
	}
	fields := map[string]reflect.StructField{}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			maps.Copy(fields, fieldsOf(field.Type))
		case name != "" && name != "-":
			fields[name] = field
		}
	}
	fieldCache.Store(t, fields)
	return fields
}
