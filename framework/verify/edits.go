package verify

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// edit changes one field of an object.
type edit struct {
	path    string // as a mismatch shows it
	pointer string // as a JSON patch names it
	key     string // its last step
	was     any
	// values are tried in turn, until the API server takes one.
	values []any
}

// apply reports false if nobody could have made the edit.
func (e edit) apply(ctx context.Context, writer client.Writer, obj *unstructured.Unstructured) (value any, made bool, err error) {
	for _, value := range e.values {
		edited := obj.DeepCopy()
		err := writer.Patch(ctx, edited, jsonPatch(map[string]any{"op": "replace", "path": e.pointer, "value": value}), stranger)
		if !refusedByAdmission(err) {
			value = valueAt(edited, e.path)
			return value, err == nil && !diff.Same(value, e.was), err
		}
	}
	return nil, false, nil
}

func jsonPatch(steps ...map[string]any) client.Patch {
	text, _ := json.Marshal(steps) // they hold decoded JSON
	return client.RawPatch(types.JSONPatchType, text)
}

func valueAt(obj *unstructured.Unstructured, path string) (found any) {
	walk(edit{}, obj.Object, func(e edit) {
		if e.path == path {
			found = e.was
		}
	})
	return found
}

// fieldsWritten returns the paths that the operator has set in an object, so none that has only the server's default.
func fieldsWritten(changes []change, uid types.UID) sets.Set[string] {
	paths := sets.New[string]()
	for _, c := range changes {
		if c.Object == nil || c.Object.GetUID() != uid {
			continue
		}
		walk(edit{}, c.Sent, func(e edit) {
			path := strings.Replace(e.path, "stringData[", "data[", 1)
			// An update sends back the defaults that it has read, and Go sends some zeros that only ask for the default.
			if (!slices.Contains([]any{0.0, int64(0), ""}, e.was) || diff.Same(e.was, valueAt(c.Object, path))) &&
				(c.Created() || slices.ContainsFunc(c.fields, func(d compare.Difference) bool { return diff.Under(path, d.Field) || diff.Under(d.Field, path) })) {
				paths.Insert(path)
			}
		})
	}
	return paths
}

// listKeys say which entry of a list is which. To edit one is to add an entry, which an operator that applies its own must leave alone.
var listKeys = []string{"port", "containerPort", "protocol", "mountPath", "devicePath", "ip", "topologyKey", "whenUnsatisfiable"}

// editsOf proposes a change to each field of an object.
func editsOf(live *unstructured.Unstructured) (all []edit) {
	applied := slices.ContainsFunc(live.GetManagedFields(), func(m metav1.ManagedFieldsEntry) bool { return m.Operation == metav1.ManagedFieldsOperationApply })
	walk(edit{}, live.Object, func(e edit) {
		inEntry := strings.HasSuffix(e.path, "]."+e.key)
		switch top, _, _ := strings.Cut(e.pointer[1:], "/"); {
		case top == "apiVersion" || top == "kind" || top == "status":
		case top == "metadata" && !diff.Under(e.path, "metadata.labels") && !diff.Under(e.path, "metadata.annotations"):
		case inEntry && (e.key == "name" || applied && slices.Contains(listKeys, e.key)):
		case top == "binaryData" || top == "data" && live.GetKind() == "Secret":
			e.values = []any{base64.StdEncoding.EncodeToString([]byte("set-by-someone-else"))}
			all = append(all, e)
		default:
			e.values = otherValues(e)
			all = append(all, e)
		}
	})
	return all
}

// alternatives are for the fields that take one of a few words.
var alternatives = [][]any{
	{"IfNotPresent", "Always", "Never"}, {"TCP", "UDP"}, {"ClusterIP", "NodePort", "LoadBalancer"}, {"HTTP", "HTTPS"},
	{"RollingUpdate", "OnDelete", "Recreate"}, {"Retain", "Delete"}, {"Cluster", "Local"}, {"ClientIP", "None"}, {"NoSchedule", "NoExecute"},
	{"DoNotSchedule", "ScheduleAnyway"}, {"In", "NotIn"}, {"Forbid", "Allow", "Replace"}, {"ClusterFirst", "Default"}, {"RuntimeDefault", "Unconfined"},
}

func otherValues(e edit) (values []any) {
	switch was := e.was.(type) {
	case int64:
		return []any{was + 1, was - 1}
	case bool:
		return []any{!was}
	case string:
		if amount, err := resource.ParseQuantity(was); err == nil && strings.Contains(e.path, "resources.") {
			return []any{resource.NewMilliQuantity(amount.MilliValue()*2, amount.Format), resource.NewMilliQuantity(amount.MilliValue()/2, amount.Format)}
		}
		values = []any{was + "-edited"}
		if percent, err := strconv.Atoi(strings.TrimSuffix(was, "%")); err == nil {
			values = append(values, strconv.Itoa(percent/2)+"%")
		}
		for _, words := range alternatives {
			if slices.Contains(words, e.was) {
				values = append(values, slices.DeleteFunc(slices.Clone(words), func(word any) bool { return word == e.was })...)
			}
		}
	}
	return values
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// walk visits the plain values below a place.
func walk(at edit, value any, visit func(edit)) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			walk(edit{path: diff.Child(at.path, key), pointer: at.pointer + "/" + pointerEscapes.Replace(key), key: key}, value[key], visit)
		}
	case []any:
		for i, step := range diff.Steps(value) {
			walk(edit{path: at.path + "[" + step + "]", pointer: at.pointer + "/" + strconv.Itoa(i)}, value[i], visit)
		}
	case nil:
	default:
		at.was = value
		visit(at)
	}
}
