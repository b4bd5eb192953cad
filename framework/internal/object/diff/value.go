package diff

import (
	"github.com/seatrial/seatrial/framework/internal/object/redact"
	"github.com/seatrial/seatrial/internal/secret"
)

// Value is decoded JSON twice over: as it is, to compare, and without its secrets, to print.
type Value struct{ Real, Shown any }

// Redacted makes a Value of what stands at a path.
func Redacted(path string, value any) Value { return Value{value, redact.Under(path, value)} }

func (v Value) hidden() bool { return v.Shown == secret.Mark }

// Key returns the entry of a map. Within a secret, it is a secret.
func (v Value) Key(key string) Value {
	whole, _ := v.Real.(map[string]any)
	if shown, ok := v.Shown.(map[string]any); ok {
		return Value{whole[key], shown[key]}
	}
	return Value{whole[key], v.Shown}
}

// Index returns the entry of a list, which must have it.
func (v Value) Index(i int) Value {
	whole := v.Real.([]any)[i]
	if shown, ok := v.Shown.([]any); ok {
		return Value{whole, shown[i]}
	}
	return Value{whole, v.Shown}
}

func (v Value) String() string {
	switch {
	case v.Real == nil:
		return Absent
	case v.hidden():
		return secret.Mark
	}
	return Show(v.Shown)
}

// Between describes two values that differ. If one is a secret, so is the other.
func Between(path string, want, got Value) Mismatch {
	m := Mismatch{Path: path, Want: want.String(), Got: got.String()}
	switch {
	case want.Real == nil || got.Real == nil:
	case got.Real == "":
	case want.hidden() || got.hidden():
		return m.Redacted()
	case Same(want.Shown, got.Shown):
		m.Got = "the same with " + secret.Other
	}
	return m
}
