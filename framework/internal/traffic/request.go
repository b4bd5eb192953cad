package traffic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Request is what an HTTP request asks of the API server.
type Request struct {
	Verb        string // get, list, watch, create, update, patch, delete or deletecollection
	Resource    schema.GroupVersionResource
	Subresource string
	Namespace   string
	// Name and DryRun may be in the body, so they are final only after ReadBody.
	Name   string
	DryRun bool
	// Body is nil until ReadBody, and for a body that is no object, such as a JSON patch.
	Body *unstructured.Unstructured
	// Finalizers are those that the body gives the object, after ReadBody.
	Finalizers []string
}

// Parse reads the method and the URL. It reports false for a request that is about no resource, such as discovery.
func Parse(req *http.Request) (Request, bool) {
	var r Request
	parts := strings.Split(strings.Trim(req.URL.Path, "/"), "/")
	root := slices.IndexFunc(parts, func(part string) bool { return part == "api" || part == "apis" })
	if root < 0 {
		return r, false
	}
	grouped := parts[root] == "apis"
	if parts = parts[root+1:]; grouped && len(parts) > 0 {
		r.Resource.Group, parts = parts[0], parts[1:]
	}
	if len(parts) < 2 {
		return r, false
	}
	r.Resource.Version, parts = parts[0], parts[1:]
	if len(parts) > 2 && parts[0] == "namespaces" && parts[2] != "status" && parts[2] != "finalize" {
		r.Namespace, parts = parts[1], parts[2:]
	}
	parts = append(parts, "", "")
	r.Resource.Resource, r.Name, r.Subresource = parts[0], parts[1], parts[2]

	query := req.URL.Query()
	var watch bool
	_ = runtime.Convert_Slice_string_To_bool(new(query["watch"]), &watch, nil) // never fails
	r.DryRun = query.Has("dryRun")
	r.Verb = verbOf(req.Method, r.Name != "", watch)
	return r, true
}

func verbOf(method string, named, watch bool) string {
	switch {
	case method == http.MethodPost:
		return "create"
	case method == http.MethodPut:
		return "update"
	case method == http.MethodPatch:
		return "patch"
	case method == http.MethodDelete && named:
		return "delete"
	case method == http.MethodDelete:
		return "deletecollection"
	case watch:
		return "watch"
	case named:
		return "get"
	}
	return "list"
}

// ReadBody completes r, and returns the request to send in the place of req, whose body it has used up.
func (r *Request) ReadBody(req *http.Request) (*http.Request, error) {
	if req.Body == nil || r.Reads() || r.Streams() || r.Subresource == "proxy" {
		return req, nil
	}
	body, err := readAll(req.Body)
	if err != nil {
		return nil, fmt.Errorf("read the request: %w", err)
	}
	if r.Body = Decode(req.Header, body); r.Body == nil {
		r.Finalizers = patchedFinalizers(body)
		return withBody(req, body), nil
	}
	r.Finalizers = r.Body.GetFinalizers()
	switch {
	case r.Verb == "create" && r.Name == "":
		r.Name = cmp.Or(r.Body.GetName(), r.Body.GetGenerateName())
	case req.Method == http.MethodDelete: // the API server then takes no option from the URL
		stages, _, _ := unstructured.NestedStringSlice(r.Body.Object, "dryRun")
		r.DryRun = len(stages) > 0
	}
	return withBody(req, body), nil
}

// patchedFinalizers returns the finalizers that a JSON patch writes, one by one or as a list.
func patchedFinalizers(patch []byte) (names []string) {
	var steps []struct {
		Op, Path string
		Value    json.RawMessage
	}
	_ = json.Unmarshal(patch, &steps) // any other body has no steps
	for _, step := range steps {
		if step.Op == "test" || !strings.HasPrefix(step.Path, "/metadata/finalizers") {
			continue
		}
		var one string
		var many []string
		if json.Unmarshal(step.Value, &many) == nil {
			names = append(names, many...)
		} else if json.Unmarshal(step.Value, &one) == nil {
			names = append(names, one)
		}
	}
	return names
}

// Reads reports whether the verb is get, list or watch.
func (r Request) Reads() bool { return r.Verb == "get" || r.Verb == "list" || r.Verb == "watch" }

// Streams reports whether the request opens a connection into a pod, which either a GET or a POST does.
func (r Request) Streams() bool {
	return r.Subresource == "exec" || r.Subresource == "attach" || r.Subresource == "portforward"
}

// Stores reports whether the request may change what the API server holds. Dry runs and access reviews do not.
func (r Request) Stores() bool {
	return !r.Reads() && !r.DryRun && r.Resource.Group != "authentication.k8s.io" && r.Resource.Group != "authorization.k8s.io"
}

// IsEvent reports whether the request is about Events, in either of their API groups.
func (r Request) IsEvent() bool {
	return r.Resource.Resource == "events" && (r.Resource.Group == "" || r.Resource.Group == "events.k8s.io")
}

// Kind returns the kind of the resource.
func (r Request) Kind(mapper meta.RESTMapper) (schema.GroupVersionKind, error) {
	// A mapper takes the core group, which has no name, for any group.
	kinds, err := mapper.KindsFor(r.Resource)
	if i := slices.IndexFunc(kinds, func(kind schema.GroupVersionKind) bool { return kind.Group == r.Resource.Group }); i >= 0 {
		return kinds[i], nil
	}
	return schema.GroupVersionKind{}, cmp.Or[error](err, &meta.NoResourceMatchError{PartialResource: r.Resource})
}
