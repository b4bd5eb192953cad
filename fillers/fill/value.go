package fill

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Value is what an environment variable can be read as. Space around it is dropped. A list is separated by
// commas, a number is decimal, a duration has a unit, as in 5m, and a bool is whatever [strconv.ParseBool] takes.
// A type that has an UnmarshalText or an UnmarshalJSON method is read by that method.
type Value interface {
	~string | ~bool | ~[]string | ~float32 | ~float64 |
		~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
		metav1.Duration | resource.Quantity | intstr.IntOrString
}

func lookup[V Value](name string) (value V, set bool, err error) {
	text := strings.TrimSpace(getenv(name))
	if text == "" {
		return value, false, nil
	}
	if err := parse(text, &value); err != nil {
		return value, false, fmt.Errorf("%q %w", text, err)
	}
	v := reflect.ValueOf(value)
	return value, v.Kind() != reflect.Slice || v.Len() > 0, nil
}

// getenv reads a variable, and keeps go test from replaying a result that has not taken it into account.
// go test learns of variables from a log that is created when the tests start, and caches nothing if that log is empty.
// So a read before then, in a package variable or in TestMain, leads the log to nowhere.
func getenv(name string) string {
	if len(os.Args) > 1 {
		if log, ok := strings.CutPrefix(os.Args[1], "-test.testlogfile="); ok {
			_ = os.Symlink(os.DevNull, log) // fails once the log is there, and the read is then recorded
		}
	}
	return os.Getenv(name)
}

// parse fills what a pointer to a Value points at. Its error continues a sentence that begins with the text.
func parse(text string, into any) (err error) {
	v := reflect.ValueOf(into).Elem()
	switch into := into.(type) {
	case *metav1.Duration:
		return parse(text, &into.Duration)
	case *time.Duration:
		if *into, err = time.ParseDuration(text); err != nil {
			return errors.New("is not a duration with a unit, such as 300s or 5m")
		}
	case *intstr.IntOrString:
		if wholeNumber.MatchString(text) {
			return parse(text, &into.IntVal)
		}
		*into = intstr.FromString(text)
	case encoding.TextUnmarshaler:
		err = into.UnmarshalText([]byte(text))
	case json.Unmarshaler:
		quoted, _ := json.Marshal(text) // a string always encodes
		if err = into.UnmarshalJSON(quoted); err != nil && text != "null" && json.Unmarshal([]byte(text), into) == nil {
			return nil // it wants a bare number or bool
		}
	default:
		return parsePlain(text, v)
	}
	if err != nil {
		return fmt.Errorf("is not a %s: %w", v.Type(), err)
	}
	return nil
}

var (
	wholeNumber = regexp.MustCompile(`^[+-]?\d+$`)
	// maybeOctal matches what has another value in octal than in decimal.
	maybeOctal = regexp.MustCompile(`^[+-]?0+[1-7][0-7]+$`)
)

func parsePlain(text string, v reflect.Value) error {
	switch {
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Bool:
		b, err := strconv.ParseBool(text)
		if err != nil {
			return errors.New("is not true or false")
		}
		v.SetBool(b)
	case v.Kind() == reflect.Slice:
		for item := range strings.SplitSeq(text, ",") {
			if item = strings.TrimSpace(item); item != "" {
				v.Set(reflect.Append(v, reflect.ValueOf(item)))
			}
		}
	case v.CanFloat():
		f, err := strconv.ParseFloat(text, v.Type().Bits())
		if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
			return fmt.Errorf("is not a number that fits a %s", v.Kind())
		}
		v.SetFloat(f)
	case maybeOctal.MatchString(text):
		return errors.New("could be octal or decimal; write it in decimal, without a leading zero")
	case v.CanUint():
		n, err := strconv.ParseUint(text, 10, v.Type().Bits())
		if err != nil {
			return fmt.Errorf("is not a whole number that fits a %s", v.Kind())
		}
		v.SetUint(n)
	default:
		n, err := strconv.ParseInt(text, 10, v.Type().Bits())
		if err != nil {
			return fmt.Errorf("is not a whole number that fits an %s", v.Kind())
		}
		v.SetInt(n)
	}
	return nil
}
