package replica_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/framework/internal/watch/replica"
)

func widgets() []*apiextensionsv1.CustomResourceDefinition {
	return []*apiextensionsv1.CustomResourceDefinition{{
		ObjectMeta: metav1.ObjectMeta{Name: "widgets.example.test"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "example.test", Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Widget", Plural: "widgets"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}},
			}},
		},
	}}
}

const (
	containers = `containers: [{name: a, image: a}]`
	workload   = `spec: {selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {` + containers + `}}}`
	job        = `spec: {template: {spec: {restartPolicy: Never, ` + containers + `}}}`
)

// samples has the fields that an object needs, for the kinds that need any.
var samples = map[string]string{
	"Pod":                   `spec: {` + containers + `}`,
	"Service":               `spec: {clusterIP: None}`,
	"PersistentVolumeClaim": `spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`,
	"StatefulSet":           workload, "Deployment": workload, "ReplicaSet": workload, "DaemonSet": workload,
	"ControllerRevision":      `data: {a: a}`,
	"Job":                     job,
	"CronJob":                 `spec: {schedule: "@daily", jobTemplate: {` + job + `}}`,
	"HorizontalPodAutoscaler": `spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}`,
	"Ingress":                 `spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}`,
	"EndpointSlice":           `addressType: IPv4`,
	"RoleBinding":             `roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: a}`,
}

func TestVersionsAreRightForEveryResourceThatIsKnown(t *testing.T) {
	s := newStage(t, server.EtcdSocket())
	config := rest.CopyConfig(server.Config())
	config.WarningHandler = rest.NoWarnings{}
	api, err := client.New(config, client.Options{})
	s.Expect(err).NotTo(HaveOccurred())
	groups, err := server.Client().Discovery().ServerPreferredNamespacedResources()
	s.Expect(err).NotTo(HaveOccurred())
	var checked []string
	for _, group := range groups {
		for _, served := range group.APIResources {
			kind := schema.FromAPIVersionAndKind(group.GroupVersion, served.Kind)
			resource := schema.GroupResource{Group: kind.Group, Resource: served.Name}
			if _, known := s.Versions(resource, nil); !known {
				continue
			}
			object := &unstructured.Unstructured{}
			text := fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a, namespace: %s}, %s}", group.GroupVersion, kind.Kind, s.namespace, samples[kind.Kind])
			s.Expect(yaml.Unmarshal([]byte(text), object)).To(Succeed())
			s.Expect(api.Create(s.ctx, object)).To(Succeed(), kind.Kind)
			s.Expect(s.CatchUp(s.ctx)).To(Succeed())
			versions, _ := s.Versions(resource, []string{"other", s.namespace})
			s.Expect(versions).To(Equal(map[string]string{s.namespace + "/a": object.GetResourceVersion()}), kind.Kind)
			checked = append(checked, kind.Kind)
		}
	}
	s.Expect(checked).To(ContainElements("Widget", "Service", "Ingress", "StatefulSet"))

	for _, resource := range []string{"pods.metrics.k8s.io", "replicationcontrollers", "gadgets.example.test", ""} {
		_, known := s.Versions(schema.ParseGroupResource(resource), nil)
		s.Expect(known).To(BeFalse(), resource)
	}
	_, err = replica.Objects[*unstructured.Unstructured](s.In(s.namespace, "example.test/widgets")...)
	s.Expect(err).To(MatchError(ContainSubstring("widgets")))
}
