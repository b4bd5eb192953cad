package compare_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

func hash(parts ...any) string { return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, parts...))) }

func stateOf(t *testing.T, documents ...string) compare.State {
	t.Helper()
	var found []compare.Found
	for i, document := range documents {
		obj := &unstructured.Unstructured{}
		NewWithT(t).Expect(yaml.Unmarshal([]byte(document), obj)).To(Succeed())
		obj.SetUID(types.UID(hash("uid", i, documents)))
		found = append(found, compare.Found{Object: obj})
	}
	return compare.NewState(found, nil, "")
}

// database has a password in a Secret, a copy of it in a config file, and a checksum.
func database(t *testing.T, password, copied, checksum string) compare.State {
	t.Helper()
	return stateOf(t,
		`{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {password: `+base64.StdEncoding.EncodeToString([]byte(password))+`}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: db, annotations: {sum: "`+checksum+`"}}, data: {db.conf: "port 1\nauth `+copied+`\n"}}`)
}

func TestAGeneratedValueMustBehaveAsInTheCleanRuns(t *testing.T) {
	g := NewWithT(t)
	life := func(run int) []compare.State {
		password := hash(run)
		return []compare.State{database(t, password, password, hash(run, "first")), database(t, password, password, hash(run, "second"))}
	}
	model, own, password, other := compare.Learn([][]compare.State{life(1), life(2)}), life(3), hash(3), hash("other")
	judge := func(after compare.State) []compare.Difference {
		return slices.Concat(model.Differences(life(1)[1], after), model.Copies(1, after), model.Changes(0, own[0], 1, after))
	}
	note := func(field, text string) OmegaMatcher {
		return ContainElement(And(HaveField("Field", field), HaveField("Mismatch.Note", ContainSubstring(text))))
	}
	g.Expect(judge(own[1])).To(BeEmpty())
	g.Expect(judge(database(t, password, other, hash(3, "second")))).To(note("data[db.conf]", `is not that of Secret "db" data[password]`))
	g.Expect(judge(database(t, other, other, hash(3, "second")))).To(note("data[password]", "should have stayed"))
	g.Expect(judge(database(t, password, password, hash(3, "first")))).To(note("metadata.annotations[sum]", "should have changed"))
	g.Expect(judge(database(t, "changeme", password, hash(3, "second")))).To(ContainElement(HaveField("Field", "data[password]")))
}

func TestWhatKubernetesHasChosenIsNoDifferenceWhereverItIsQuoted(t *testing.T) {
	run := func(namespace, suffix, address, quoted string) compare.State {
		return stateOf(t,
			`{apiVersion: v1, kind: Service, metadata: {name: db, namespace: `+namespace+`}, spec: {clusterIP: `+address+`}}`,
			`{apiVersion: batch/v1, kind: Job, metadata: {name: job-`+suffix+`, generateName: job-, labels: {job-name: job-`+suffix+`}}}`,
			`{apiVersion: v1, kind: ConfigMap, metadata: {name: db}, data: {url: "`+quoted+`:5432/my`+namespace+`", last: job-`+suffix+`}}`)
	}
	var model compare.Model
	first := run("trial-bcdfghjk", "x7k2p", "10.0.0.1", "10.0.0.1")
	g := NewWithT(t)
	g.Expect(model.Differences(first, run("trial-24567892", "bbbbb", "10.0.0.12", "10.0.0.12"))).To(BeEmpty())
	g.Expect(model.Differences(first, run("trial-24567892", "bbbbb", "10.0.0.12", "10.0.0.1"))).To(ConsistOf(HaveField("Field", "data[url]")))
}

func TestANameThatTheOperatorDrawsIsLearnt(t *testing.T) {
	run := func(seed int, value string) []compare.State {
		return []compare.State{stateOf(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: db-`+hash(seed)+`}, data: {a: "`+value+`"}}`)}
	}
	model := compare.Learn([][]compare.State{run(1, "1"), run(2, "1")})
	g := NewWithT(t)
	g.Expect(model.Differences(run(1, "1")[0], run(3, "1")[0])).To(BeEmpty())
	g.Expect(model.Differences(run(1, "1")[0], run(3, "2")[0])).To(ConsistOf(And(HaveField("Name", "db-<generated>"), HaveField("Field", "data[a]"))))
}

func TestTheEncodingOfAnAnswerIsNoChange(t *testing.T) {
	set := func(template string) *unstructured.Unstructured {
		return stateOf(t, `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {volumeClaimTemplates: [`+template+`]}}`).Items[0].Live
	}
	inJSON, inProtobuf := set(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}`), set(`{metadata: {name: data}}`)
	inProtobuf.SetUID(inJSON.GetUID())
	NewWithT(t).Expect(compare.Versions(inJSON, inProtobuf)).To(BeEmpty())
}
