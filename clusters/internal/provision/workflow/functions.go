package workflow

import (
	"errors"
	"net"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters/internal/tmpl"
)

// varying stands for the result of a function that gives another one each time.
const varying = "[varies]"

// functions are those that Tinkerbell has beyond what package tmpl gives every template.
var functions = sync.OnceValue(func() template.FuncMap {
	funcs := template.FuncMap{
		"formatPartition":       formatPartition,
		"netmaskToPrefixLength": prefixLength,
		"netmaskToCIDR":         prefixLength, // its name in some releases of EKS Anywhere
		"toYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)
			return strings.TrimSuffix(string(text), "\n"), err
		},
		"fromYaml": func(text string) (value any, err error) {
			if text == "" {
				return nil, errors.New("the text is empty")
			}
			err = yaml.Unmarshal([]byte(text), &value)
			return value, err
		},
	}
	// Tinkerbell has a few functions that use the clock or randomness, such as bcrypt.
	for name, function := range sprig.HermeticTxtFuncMap() {
		if tmpl.Withheld(name) {
			funcs[name] = placeholderFor(reflect.TypeOf(function))
		}
	}
	return funcs
})

// placeholderFor returns a function of that type whose results are the placeholder for text, and otherwise zero.
func placeholderFor(signature reflect.Type) any {
	return reflect.MakeFunc(signature, func([]reflect.Value) (results []reflect.Value) {
		for result := range signature.Outs() {
			value := reflect.Zero(result)
			if result.Kind() == reflect.String {
				value = reflect.ValueOf(varying)
			}
			results = append(results, value)
		}
		return results
	}).Interface()
}

func formatPartition(disk string, partition int) string {
	switch {
	case strings.HasPrefix(disk, "/dev/disk/"):
		disk += "-part"
	case strings.TrimRight(disk, "0123456789") != disk:
		disk += "p"
	}
	return disk + strconv.Itoa(partition)
}

// prefixLength gives 0 for an address that is no mask, as Tinkerbell does.
func prefixLength(netmask string) (string, error) {
	mask := net.ParseIP(netmask).To4()
	if mask == nil {
		return "", errors.New(notANetmask) // without the cell, which in a shifted row may be a password
	}
	ones, _ := net.IPMask(mask).Size()
	return strconv.Itoa(ones), nil
}

const notANetmask = "it is not an IPv4 netmask"
