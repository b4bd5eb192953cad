package traffic

import (
	"bytes"
	"io"
	"maps"
	"mime"
	"net/http"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	cbor "k8s.io/apimachinery/pkg/runtime/serializer/cbor/direct"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
)

// Decode returns the object in the body of a request or an answer, or nil if there is none.
// The API server will say what is wrong with a request that cannot be read.
func Decode(header http.Header, body []byte) *unstructured.Unstructured {
	var content map[string]any
	var err error
	switch mediaType(header) {
	case runtime.ContentTypeProtobuf:
		return decodeProtobuf(body)
	case runtime.ContentTypeCBOR, string(types.ApplyCBORPatchType):
		err = cbor.Unmarshal(body, &content)
	case runtime.ContentTypeYAML, string(types.ApplyYAMLPatchType):
		if body, err = yaml.ToJSON(body); err == nil {
			err = json.Unmarshal(body, &content)
		}
	default:
		err = json.Unmarshal(body, &content)
	}
	if err != nil || content == nil {
		return nil
	}
	return &unstructured.Unstructured{Object: content}
}

func mediaType(header http.Header) string {
	name, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return name
}

var protobufScheme = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, metav1.AddMetaToScheme)
	utilruntime.Must(kinds.AddToScheme(scheme))
	return scheme
})

var protobufCodec = sync.OnceValue(func() *protobuf.Serializer { return protobuf.NewSerializer(protobufScheme(), protobufScheme()) })

func decodeProtobuf(body []byte) *unstructured.Unstructured {
	typed, kind, err := protobufCodec().Decode(body, nil, nil)
	if runtime.IsNotRegisteredError(err) {
		// The kind is an aggregated API's. Its first field is the metadata, as every kind's is.
		var envelope runtime.Unknown
		partial := &metav1.PartialObjectMetadata{}
		if _, kind, err = protobufCodec().Decode(body, nil, &envelope); err == nil {
			typed, err = partial, partial.Unmarshal(envelope.Raw)
		}
	}
	if err != nil {
		return nil
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return nil
	}
	object := &unstructured.Unstructured{Object: content}
	object.SetGroupVersionKind(*kind)
	return object
}

// ReadAnswer returns the object or the Status in an answer, or nil. The body can be read again afterwards.
func ReadAnswer(resp *http.Response) (*unstructured.Unstructured, error) {
	body, err := Buffer(resp)
	if err != nil {
		return nil, err
	}
	return Decode(resp.Header, body), nil
}

// Buffer returns the body of an answer, and leaves it to be read again.
func Buffer(resp *http.Response) ([]byte, error) {
	body, err := readAll(resp.Body)
	if err != nil {
		return nil, err
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return body, nil
}

// Applies reports whether a request is a server-side apply.
func Applies(req *http.Request) bool {
	patchType := types.PatchType(mediaType(req.Header))
	return patchType == types.ApplyYAMLPatchType || patchType == types.ApplyCBORPatchType
}

// Merges reports whether a request is a merge patch, strategic or not.
func Merges(req *http.Request) bool {
	patchType := types.PatchType(mediaType(req.Header))
	return patchType == types.MergePatchType || patchType == types.StrategicMergePatchType
}

// Replace returns a copy of a create, an update, an apply or a merge patch that sends another object.
func Replace(req *http.Request, object *unstructured.Unstructured) (*http.Request, error) {
	body, err := json.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	contentType := runtime.ContentTypeJSON
	if Applies(req) {
		contentType = string(types.ApplyYAMLPatchType)
	} else if Merges(req) {
		contentType = mediaType(req.Header)
	}
	return WithHeader(withBody(req, body), "Content-Type", contentType), nil
}

// WithHeader returns a copy of a request with one header set. A transport must not change the request that it is given.
func WithHeader(req *http.Request, name, value string) *http.Request {
	next := *req
	next.Header = http.Header{}
	maps.Copy(next.Header, req.Header)
	next.Header.Set(name, value)
	return &next
}

func withBody(req *http.Request, body []byte) *http.Request {
	next := *req
	next.ContentLength = int64(len(body))
	next.GetBody = func() (io.ReadCloser, error) {
		if len(body) == 0 {
			return http.NoBody, nil
		}
		return io.NopCloser(bytes.NewReader(body)), nil
	}
	next.Body, _ = next.GetBody()
	return &next
}

func readAll(body io.ReadCloser) ([]byte, error) {
	defer body.Close()
	return io.ReadAll(body)
}

// Refuse answers in the API server's place.
func Refuse(req *http.Request, refusal *apierrors.StatusError) (*http.Response, error) {
	Drop(req)
	status := statusOf(refusal)
	body, err := json.Marshal(status)
	if err != nil {
		return nil, err
	}
	return respond(req, int(status.Code), io.NopCloser(bytes.NewReader(body))), nil
}

// WriteRefusal is [Refuse] for a handler.
func WriteRefusal(w http.ResponseWriter, refusal *apierrors.StatusError) {
	status := statusOf(refusal)
	WriteJSON(w, int(status.Code), status)
}

// WriteJSON answers a request with a value.
func WriteJSON(w http.ResponseWriter, code int, value any) {
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(value) // the caller has hung up
}

func statusOf(refusal *apierrors.StatusError) metav1.Status {
	status := refusal.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	return status
}

// Drop closes the body of a request that is not sent, as a transport must.
func Drop(req *http.Request) {
	if req.Body != nil {
		req.Body.Close()
	}
}

// AcceptJSON changes an Accept header to ask for JSON, which every client reads, and for metadata alone if that was wanted.
func AcceptJSON(accept string) string {
	first, _, _ := strings.Cut(accept, ",")
	if _, form, _ := strings.Cut(first, ";"); strings.Contains(form, "as=PartialObjectMetadata") {
		return runtime.ContentTypeJSON + ";" + form + "," + runtime.ContentTypeJSON
	}
	return runtime.ContentTypeJSON
}
