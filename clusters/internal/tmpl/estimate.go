package tmpl

import (
	"errors"
	"math"
	"reflect"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
)

// estimate bounds the work of the functions whose result or running time is not proportional to their
// arguments, which together weigh weight.
func estimate(name string, args []reflect.Value, weight float64) (float64, error) {
	number := func(i int) float64 { return float64(args[i].Int()) }
	length := func(i int) float64 {
		v := args[i]
		if v.Kind() == reflect.Interface {
			v = v.Elem()
		}
		if v.Kind() != reflect.String && v.Kind() != reflect.Slice {
			return 1
		}
		return float64(v.Len())
	}
	count := func(i int, part string) float64 { return float64(strings.Count(args[i].String(), part)) }
	if rest, must := strings.CutPrefix(name, "must"); must {
		name = strings.ToLower(rest[:1]) + rest[1:]
	}
	switch name {
	case "repeat":
		return number(0) * length(1), nil
	case "indent", "nindent":
		return number(0) * (count(1, "\n") + 1), nil
	case "until":
		return sequence(0, number(0), 1), nil
	case "untilStep":
		return sequence(number(0), number(1), number(2)), nil
	case "seq":
		switch n := args[0].Interface().([]int); len(n) {
		case 1:
			return 8 * sequence(1, float64(n[0]), 1), nil
		case 2:
			return 8 * sequence(float64(n[0]), float64(n[1]), 1), nil
		case 3:
			return 8 * sequence(float64(n[0]), float64(n[2]), float64(n[1])), nil
		}
	case "replace":
		return count(2, args[0].String()) * length(1), nil
	case "join":
		return length(0) * length(1), nil
	case "split", "splitList":
		return count(1, args[0].String()) * 8 * itemCost, nil
	case "splitn":
		return count(2, args[0].String()) * 8 * itemCost, nil
	case "wrapWith":
		return 2 * length(1) * length(2) / max(1, number(0)), nil
	case "trimAll", "trimall":
		return length(0) * length(1) / 8, nil
	case "uniq":
		return length(0) * weight / 2, nil
	case "without":
		return length(1) * weight, nil
	case "addf", "add1f", "subf", "mulf", "divf": // exact decimals grow with every operand
		return weight * weight, nil
	case "semver", "semverCompare", "deepCopy", "merge", "mergeOverwrite", "fromJson":
		return 16 * weight, nil
	case "toYaml":
		return 16 * weight, nil
	case "fromYaml", "fromYamlArray":
		if count(0, "&") > 0 && count(0, "*") > 0 { // an alias repeats what its anchor holds
			return 16*weight + weight*weight, nil
		}
		return 16 * weight, nil
	case "derivePassword", "buildCustomCert":
		return budget / 8, nil
	case "regexMatch", "regexFind", "regexFindAll", "regexSplit":
		return patternSize(args[0].String()) * (4*length(1) + 256), nil
	case "regexStringSubmatch": // each step may copy the positions of all groups
		return patternSize(args[0].String()) * (4*length(1) + 256) * (1 + count(0, "(")/8), nil
	case "regexReplaceAll", "regexReplaceAllLiteral":
		return patternSize(args[0].String())*(4*length(1)+256) + (length(1)+1)*length(2), nil
	case "printf", "failed":
		return formatted(args[0].String(), args[1].Interface().([]any), weight-length(0))
	}
	return 0, nil
}

func sequence(from, to, step float64) float64 {
	if max(math.Abs(from), math.Abs(to), math.Abs(step)) > 1<<53 {
		return math.Inf(1) // the count is inexact, and Sprig's counter may wrap round
	}
	return math.Abs(to-from) / max(1, math.Abs(step)) * 4 * itemCost
}

// patternSize is about the number of instructions that a regular expression compiles to.
func patternSize(pattern string) float64 {
	if len(pattern) > 1<<16 {
		return math.Inf(1)
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0 // the function itself reports it
	}
	var size func(*syntax.Regexp) float64
	size = func(re *syntax.Regexp) float64 {
		total := 1.0
		if re.Op == syntax.OpLiteral {
			total = float64(len(re.Rune))
		}
		for _, sub := range re.Sub {
			total += size(sub) * float64(max(1, re.Min, re.Max))
		}
		return total
	}
	return size(parsed)
}

var (
	verb   = regexp.MustCompile(`%([-+# \d.*\[\]]*)(.?)`)
	digits = regexp.MustCompile(`\d+`)
)

// formatted bounds the output of printf: a width pads each item of a list, and an index uses an
// argument again.
func formatted(format string, args []any, weight float64) (float64, error) {
	items, largest := 1.0, 0.0
	for _, arg := range args {
		switch v := reflect.ValueOf(arg); {
		case v.CanInt():
			largest = max(largest, math.Abs(float64(v.Int())))
		case v.CanUint():
			largest = max(largest, float64(v.Uint()))
		case v.Kind() == reflect.Slice, v.Kind() == reflect.Map, v.Kind() == reflect.Pointer:
			items = weight / itemCost
		}
	}
	total := 0.0
	for _, m := range verb.FindAllStringSubmatch(format, -1) {
		if m[2] == "p" {
			return 0, errors.New("%p prints an address, which differs from run to run")
		}
		width := largest * float64(strings.Count(m[1], "*"))
		for _, number := range digits.FindAllString(m[1], -1) {
			n, _ := strconv.ParseFloat(number, 64)
			width += n
		}
		if total += width * items; strings.Contains(m[1], "[") {
			total += 4 * weight
		}
	}
	return total, nil
}
