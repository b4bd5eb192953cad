package normalize_test

import (
	"encoding/base64"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/framework/internal/object/normalize"
)

const (
	trial     = "trial-bcdf2456"
	uuid      = "0b1e8f6a-3c2d-4e5f-8a9b-0c1d2e3f4a5b"
	otherUUID = "ffffffff-3c2d-4e5f-8a9b-0c1d2e3f4a5b"
	noon      = "2026-01-02T12:00:00Z"
)

// object reads the fields of an object, in which $TRIAL, $UUID, $OTHER and $NOON stand for the constants.
func object(t *testing.T, fields string) *unstructured.Unstructured {
	t.Helper()
	text := strings.NewReplacer("$TRIAL", trial, "$UUID", uuid, "$OTHER", otherUUID, "$NOON", "'"+noon+"'").Replace(fields)
	obj := &unstructured.Unstructured{}
	NewWithT(t).Expect(yaml.Unmarshal([]byte("{"+text+"}"), &obj.Object)).To(Succeed())
	return obj
}

func TestObject(t *testing.T) {
	encoded := func(text string) string { return "'" + base64.StdEncoding.EncodeToString([]byte(text)) + "'" }
	oneUUID := normalize.Varies{UUID: func(u string, _ bool) bool { return u == uuid }, Time: normalize.Nothing.Time}
	const stays = "" // the object is wanted as it is
	for name, c := range map[string]struct {
		varies     normalize.Varies
		live, want string
	}{
		"the server's metadata": {
			normalize.Nothing,
			"metadata: {name: a, uid: $UUID, resourceVersion: '7', generation: 2, creationTimestamp: $NOON, managedFields: [{}], ownerReferences: [{name: o, uid: $OTHER}]}",
			"metadata: {name: a, ownerReferences: [{name: o}]}",
		},
		"the trial's label, and the map that it leaves empty": {normalize.Nothing, "metadata: {labels: {seatrial.test/trial: $TRIAL}}", "metadata: {}"},
		"the bookkeeping of a status": {
			normalize.Nothing,
			"status: {observedGeneration: 2, conditions: [{type: Ready, observedGeneration: 2, lastTransitionTime: $NOON}]}", "status: {conditions: [{type: Ready}]}",
		},
		"trial names in values and keys": {normalize.Nothing, "spec: {hosts: [db.$TRIAL.svc], $TRIAL-a: 1}", "spec: {hosts: [db.trial.svc], trial-a: 1}"},
		"words that are no trial name":   {normalize.Nothing, "spec: {a: trial-database, b: $TRIALx}", stays},
		"a trial name in a Secret":       {normalize.Nothing, "kind: Secret, data: {k: " + encoded("db."+trial) + "}", "kind: Secret, data: {k: " + encoded("db.trial") + "}"},
		"base64 elsewhere":               {normalize.Nothing, "kind: ConfigMap, data: {k: " + encoded("db."+trial) + "}", stays},
		"nulls":                          {normalize.Nothing, "spec: {a: null, b: 0, c: ''}", "spec: {b: 0, c: ''}"},
		"a Service's addresses": {
			normalize.Nothing,
			"kind: Service, spec: {clusterIP: 198.19.0.1, clusterIPs: [198.19.0.1], ports: [{port: 80, nodePort: 30000}]}", "kind: Service, spec: {ports: [{port: 80}]}",
		},
		"a headless Service":               {normalize.Nothing, "kind: Service, spec: {clusterIP: None}", stays},
		"the same fields in another kind":  {normalize.Nothing, "kind: Widget, spec: {clusterIP: 198.19.0.1, nodeName: a, volumeName: v}", stays},
		"where a pod runs":                 {normalize.Nothing, "kind: Pod, spec: {nodeName: a}, status: {phase: Running, podIP: 198.18.0.1}", "kind: Pod, spec: {}, status: {phase: Running}"},
		"a generated name":                 {normalize.Nothing, "metadata: {generateName: web-, name: web-x7k2p}", "metadata: {generateName: web-, name: web-}"},
		"a StatefulSet's pod":              {normalize.Nothing, "metadata: {generateName: db-, name: db-0}", stays},
		"the time of a deletion":           {normalize.Nothing, "metadata: {deletionTimestamp: $NOON}", "metadata: {deletionTimestamp: TIME}"},
		"UUIDs and times that stay":        {normalize.Nothing, "spec: {id: $UUID, at: $NOON}", stays},
		"UUIDs and times that vary":        {normalize.Everything, "spec: {id: pvc-$UUID, at: $NOON}", "spec: {id: pvc-UID, at: TIME}"},
		"a time within a text":             {normalize.Everything, "spec: {note: since $NOON}", stays},
		"the data of a ConfigMap":          {normalize.Everything, "kind: ConfigMap, data: {id: $UUID, at: $NOON}", stays},
		"a field that is only called data": {normalize.Everything, "spec: {data: {id: $UUID}}", "spec: {data: {id: UID}}"},
		"one UUID of two":                  {oneUUID, "kind: ConfigMap, data: {ids: $UUID $OTHER}", "kind: ConfigMap, data: {ids: UID $OTHER}"},
	} {
		t.Run(name, func(t *testing.T) {
			g, live := NewWithT(t), object(t, c.live)
			if c.want == stays {
				c.want = c.live
			}
			g.Expect(normalize.Object(live, c.varies)).To(Equal(object(t, c.want)))
			g.Expect(live).To(Equal(object(t, c.live)), "the argument has changed")
		})
	}
}

func TestValueLeavesNoFieldOut(t *testing.T) {
	live := object(t, "metadata: {uid: $UUID, namespace: $TRIAL, generation: 2}")
	NewWithT(t).Expect(normalize.Value(live.Object, normalize.Everything)).To(Equal(object(t, "metadata: {uid: UID, namespace: trial, generation: 2}").Object))
}

func TestName(t *testing.T) {
	long := strings.Repeat("a", 70)
	for metadata, want := range map[string]string{
		"name: web":                                           "web",
		"name: $TRIAL-pvc-$UUID":                              "trial-pvc-UID",
		"name: web-x7k2p, generateName: web-":                 "web-",
		"name: db-12, generateName: db-":                      "db-12",
		"name: " + long[:58] + "x7k2p, generateName: " + long: long,
	} {
		NewWithT(t).Expect(normalize.Name(object(t, "metadata: {"+metadata+"}"))).To(Equal(want), metadata)
	}
}

func TestQuotedInTellsDataFromTheRest(t *testing.T) {
	quoted := normalize.QuotedIn([]*unstructured.Unstructured{
		object(t, "kind: ConfigMap, metadata: {uid: $OTHER}, data: {id: $OTHER, at: '2020-01-01T00:00:00Z'}"),
		object(t, "metadata: {uid: $OTHER}, spec: {id: $UUID, at: $NOON}"),
	})
	NewWithT(t).Expect(quoted).To(Equal(normalize.Quoted{UUIDs: sets.New(uuid), UUIDsInData: sets.New(otherUUID), Times: sets.New(noon)}))
}
