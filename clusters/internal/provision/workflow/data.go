package workflow

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/tinkerbell"
)

// userData stands for what Cluster API puts on the Hardware object. The real text holds the cluster's keys.
const userData = "[userData]"

// hardwareData is .Hardware in a template.
type hardwareData struct {
	Disks      []string
	Interfaces []tinkerbell.Interface
	UserData   string
	Metadata   tinkerbell.Metadata
	VendorData string
}

// dataOf returns what Tinkerbell gives a template: the machine's Hardware object, once under its Go names and
// once under its JSON names. A template may change it, so it shares nothing with the row.
func dataOf(m *hardware.Machine) map[string]any {
	object := m.Object()
	if len(m.Labels) == 0 {
		object.SetLabels(map[string]string{})
	}
	var spec tinkerbell.Spec
	text, _ := json.Marshal(object.Object["spec"]) // plain data, in which the loader has kept only fields of the right type
	_, _ = json.Unmarshal(text, &spec), unstructured.SetNestedField(object.Object, userData, "spec", "userData")
	h := hardwareData{Disks: Disks(m), Interfaces: spec.Interfaces, Metadata: spec.Metadata, UserData: userData}
	return map[string]any{"device_1": m.MACAddress, "Hardware": h, "hardware": object.Object, "references": map[string]any{}}
}

// Disks returns all the disks of a machine, in a new slice.
func Disks(m *hardware.Machine) []string {
	if m.Disk == "" {
		return nil
	}
	return append([]string{m.Disk}, m.OtherDisks...)
}

// fieldNames returns the keys of the data and the Go names of all fields below .Hardware, from which to suggest one.
// It also returns the JSON names of those fields that an object may lack.
var fieldNames = sync.OnceValues(func() (names []string, optional map[string]bool) {
	names, optional = []string{"device_1", "Hardware", "hardware", "references"}, map[string]bool{}
	var collect func(reflect.Type)
	collect = func(t reflect.Type) {
		switch t.Kind() {
		case reflect.Slice, reflect.Pointer:
			collect(t.Elem())
		case reflect.Struct:
			for field := range t.Fields() {
				names = append(names, field.Name)
				if name, omitted := strings.CutSuffix(field.Tag.Get("json"), ",omitempty"); omitted {
					optional[name] = true
				}
				collect(field.Type)
			}
		}
	}
	collect(reflect.TypeFor[hardwareData]())
	return names, optional
})
