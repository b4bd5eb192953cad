package traffic

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/runtime/serializer/cbor"
	"k8s.io/client-go/kubernetes/scheme"
)

func TestEveryEncodingReadsTheSame(t *testing.T) {
	meta := metav1.ObjectMeta{Name: "a", UID: "1"}
	kind := func(version, kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: version, Kind: kind} }
	objects := []runtime.Object{
		&corev1.Service{TypeMeta: kind("v1", "Service"), ObjectMeta: meta, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}},
		&metav1.Status{TypeMeta: kind("v1", "Status"), Message: "no"},
		&metav1.PartialObjectMetadata{TypeMeta: kind("meta.k8s.io/v1", "PartialObjectMetadata"), ObjectMeta: meta},
		&metav1.PartialObjectMetadata{TypeMeta: kind("example.com/v1", "Aggregated"), ObjectMeta: meta},
	}
	for _, format := range serializer.NewCodecFactory(scheme.Scheme, serializer.WithSerializer(cbor.NewSerializerInfo)).SupportedMediaTypes() {
		g, header := NewWithT(t), http.Header{"Content-Type": {format.MediaType + "; charset=utf-8"}}
		for _, object := range objects {
			body, err := runtime.Encode(format.Serializer, object)
			g.Expect(err).NotTo(HaveOccurred())
			want, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(Decode(header, body)).To(HaveField("Object", want), format.MediaType)
		}
		g.Expect(Decode(header, []byte("k8s\x00\xff"))).To(BeNil(), format.MediaType)
	}
}

func TestWhichRequestsStore(t *testing.T) {
	const pod = "/api/v1/namespaces/a/pods/b"
	for _, c := range []struct {
		method, path, body string
		stores             bool
	}{
		{http.MethodGet, pod, "", false},
		{http.MethodPut, pod + "?dryRun=All", "{}", false},
		{http.MethodDelete, pod, `{"dryRun":["All"]}`, false},
		{http.MethodDelete, pod + "?dryRun=All", "{}", true},
		{http.MethodPost, "/apis/authorization.k8s.io/v1/subjectaccessreviews", "{}", false},
		{http.MethodPost, "/apis/example.com/v1/codereviews", "{}", true},
	} {
		g, req := NewWithT(t), httptest.NewRequest(c.method, c.path, bytes.NewBufferString(c.body))
		r, _ := Parse(req)
		req, err := r.ReadBody(req)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(r.Stores()).To(Equal(c.stores), "%+v", c)
		g.Expect(io.ReadAll(req.Body)).To(BeEquivalentTo(c.body))
	}
}
