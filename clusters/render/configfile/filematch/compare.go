package filematch

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
	"github.com/seatrial/seatrial/clusters/render/configfile/internal/scalars"
	"github.com/seatrial/seatrial/internal/wanted"
)

// comparer holds the values of one parameter against wanted ones, and reads text as the file's server does.
type comparer struct {
	name string
	scalars.Reader
}

func (c comparer) matches(n *param.Node, want any) (bool, error) {
	if inner, ok := want.(types.GomegaMatcher); ok {
		if err := wanted.Check(inner, n.Value()); err != nil {
			return false, err
		}
		return inner.Match(n.Value())
	}
	if n.Element && n.Get(param.TextKey) != nil && reflect.ValueOf(want).Kind() != reflect.Map {
		n = n.Get(param.TextKey)
	}
	switch n, w := n.Plain(), reflect.ValueOf(want); {
	case want == nil:
		return n.Kind == param.Null, nil
	case w.Kind() == reflect.String:
		hasText := !slices.Contains([]param.Kind{param.Map, param.List, param.Repeated, param.Valueless, param.Null}, n.Kind)
		return hasText && n.Text == w.String(), nil
	case w.Kind() == reflect.Bool:
		b, ok := c.Bool(n.Text)
		return n.Kind == param.Valueless && w.Bool() || ok && b == w.Bool() && (n.Kind == param.Bool || n.Kind == param.Text), nil
	case w.CanInt(), w.CanUint(), w.CanFloat():
		return c.sameNumber(n, w), nil
	case w.Kind() == reflect.Slice, w.Kind() == reflect.Array:
		return c.matchesList(n, w)
	case w.Kind() == reflect.Map && w.Type().Key().Kind() == reflect.String:
		return c.matchesMap(n.Nested(), w, n.Kind == param.Map)
	}
	return false, fmt.Errorf("a parameter cannot be compared with a %T", want)
}

func (c comparer) sameNumber(n *param.Node, want reflect.Value) bool {
	text := n.Text
	if n.Kind == param.Int || n.Kind == param.Float {
		text = fmt.Sprint(n.Value())
	} else if n.Kind != param.Text {
		return false
	}
	f, isNumber := param.ParseFloat(text)
	isFraction := isNumber && strings.ContainsAny(text, ".eE") // which a server might round
	var unit scalars.Unit
	if c.Sized {
		unit = scalars.Storage
	}
	if i, ok := c.Integer(c.name, text, unit); ok && !isFraction {
		text, f, isNumber = strconv.FormatInt(i, 10), float64(i), true
	}
	i, isInteger := new(big.Int).SetString(text, 10)
	switch {
	case want.CanInt() && isInteger:
		return i.IsInt64() && i.Int64() == want.Int()
	case want.CanUint() && isInteger:
		return i.IsUint64() && i.Uint64() == want.Uint()
	case want.Kind() == reflect.Float32:
		return isNumber && float32(f) == float32(want.Float())
	}
	return isNumber && f == want.Convert(reflect.TypeFor[float64]()).Float()
}

func (c comparer) matchesList(n *param.Node, want reflect.Value) (bool, error) {
	items := n.Items
	switch {
	case len(items) > 0, n.Kind == param.List:
	case n.Kind == param.Text || n.Element || n.Block: // a key that could repeat
		items = n.Each()
	default:
		return false, nil
	}
	if len(items) != want.Len() {
		return false, nil
	}
	for i, item := range items {
		if ok, err := c.matches(item, want.Index(i).Interface()); !ok {
			return false, err
		}
	}
	return true, nil
}

func (c comparer) matchesMap(n *param.Node, want reflect.Value, isMap bool) (bool, error) {
	if !isMap || n.Len() != want.Len() {
		return false, nil
	}
	for f := range n.Fields() {
		item := want.MapIndex(reflect.ValueOf(f.Name).Convert(want.Type().Key()))
		if !item.IsValid() {
			return false, nil
		}
		if ok, err := c.matches(f.Value, item.Interface()); !ok {
			return false, err
		}
	}
	return true, nil
}
