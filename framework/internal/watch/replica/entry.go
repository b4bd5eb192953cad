package replica

import (
	"encoding/json"
	"fmt"
	"strconv"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
)

// Entry is one version of a stored object.
type Entry struct {
	Location
	Created int64 // the revision that made the object

	key      string
	modified int64
	value    []byte

	decode sync.Once
	object runtime.Object
	err    error
}

// Version is the object's resource version.
func (e *Entry) Version() string { return strconv.FormatInt(e.modified, 10) }

// Changed reports whether the object has been written since it was made.
func (e *Entry) Changed() bool { return e.modified != e.Created }

// codec reads built-in objects, which are stored as protocol buffers.
var codec = sync.OnceValue(func() runtime.Decoder { return protobuf.NewSerializer(kinds.BuiltInScheme(), kinds.BuiltInScheme()) })

// Object returns a built-in object as a typed client would. All callers share it, so none may change it.
func (e *Entry) Object() (runtime.Object, error) {
	e.decode.Do(func() {
		if e.object, _, e.err = codec().Decode(e.value, nil, nil); e.err != nil {
			e.err = fmt.Errorf("read %s from etcd: %w", e.key, e.err)
			return
		}
		e.object.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
		if object, ok := e.object.(metav1.Object); ok {
			object.SetResourceVersion(e.Version())
		}
	})
	return e.object, e.err
}

// Labels reads an object of any kind. Built-in kinds have the metadata as their first field,
// and custom ones are JSON. What is neither has no labels.
func (e *Entry) Labels() map[string]string {
	var object metav1.PartialObjectMetadata
	var envelope runtime.Unknown
	if _, _, err := codec().Decode(e.value, nil, &envelope); err == nil {
		_ = object.Unmarshal(envelope.Raw)
	} else {
		_ = json.Unmarshal(e.value, &object)
	}
	return object.Labels
}
