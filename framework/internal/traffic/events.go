package traffic

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/watch"
)

// event is one of a watch.
type event struct {
	kind   watch.EventType
	object *unstructured.Unstructured
}

// changes returns an event for each object in which two lists differ, oldest version first.
// So an object is deleted before another takes its name.
func changes(before, after *unstructured.UnstructuredList) (events []event) {
	left := map[types.UID]*unstructured.Unstructured{}
	for i, obj := range before.Items {
		left[obj.GetUID()] = &before.Items[i]
	}
	for i, obj := range after.Items {
		if old := left[obj.GetUID()]; old == nil {
			events = append(events, event{watch.Added, &after.Items[i]})
		} else if old.GetResourceVersion() != obj.GetResourceVersion() {
			events = append(events, event{watch.Modified, &after.Items[i]})
		}
		delete(left, obj.GetUID())
	}
	for _, obj := range left {
		events = append(events, event{watch.Deleted, obj})
	}
	slices.SortFunc(events, func(a, b event) int {
		order, _ := resourceversion.CompareResourceVersion(a.object.GetResourceVersion(), b.object.GetResourceVersion()) // any order will do for other versions
		return order
	})
	return events
}

// format is how events are on the wire: as lines of JSON, or as protocol buffers that each follow their length.
type format struct{ protobuf bool }

const lengthSize = 4

// read returns the next event as it is on the wire.
func (f format) read(from *bufio.Reader) ([]byte, error) {
	if !f.protobuf {
		return from.ReadBytes('\n')
	}
	length, err := from.Peek(lengthSize)
	if err != nil {
		return nil, err
	}
	frame := make([]byte, lengthSize+binary.BigEndian.Uint32(length))
	_, err = io.ReadFull(from, frame)
	return frame, err
}

// version returns that of an event's object, or nothing for an error.
func (f format) version(frame []byte) string {
	if !f.protobuf {
		var e struct{ Object metav1.PartialObjectMetadata }
		_ = json.Unmarshal(frame, &e) // the client will say that it cannot be read
		return e.Object.ResourceVersion
	}
	var e metav1.WatchEvent
	if e.Unmarshal(frame[lengthSize:]) == nil {
		if obj := decodeProtobuf(e.Object.Raw); obj != nil {
			return obj.GetResourceVersion()
		}
	}
	return ""
}

func (f format) write(to *bytes.Buffer, e event) error {
	if !f.protobuf {
		return json.NewEncoder(to).Encode(metav1.WatchEvent{Type: string(e.kind), Object: runtime.RawExtension{Object: e.object}})
	}
	typed, err := protobufScheme().New(e.object.GroupVersionKind())
	if err != nil {
		return err
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(e.object.Object, typed); err != nil {
		return err
	}
	raw, err := runtime.Encode(protobufCodec(), typed)
	if err != nil {
		return err
	}
	if raw, err = (&metav1.WatchEvent{Type: string(e.kind), Object: runtime.RawExtension{Raw: raw}}).Marshal(); err == nil {
		_, err = protobuf.LengthDelimitedFramer.NewFrameWriter(to).Write(raw)
	}
	return err
}
