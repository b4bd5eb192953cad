package relocate_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/relocate"
)

func TestANamespaceIsRewrittenOnlyWhereItIsOne(t *testing.T) {
	g := NewWithT(t)
	move := relocate.Move{From: []string{"default", "minio"}, To: "t", Objects: map[string]bool{"db": true, "minio": true}}
	for before, after := range map[string]string{
		"subjects: [{name: default, namespace: default}]":                     "subjects: [{name: default, namespace: t}]",
		"namespaces: [default, far, minio]":                                   "namespaces: [t, far]",
		"{host: db.default.svc, short: db.default, ref: default/db}":          "{host: db.t.svc, short: db.t, ref: t/db}",
		"env: [{name: WATCH_NAMESPACE, value: 'default,minio'}]":              "env: [{name: WATCH_NAMESPACE, value: t}]",
		"args: [--namespace, default, --profile, default]":                    "args: [--namespace, t, --profile, default]",
		"{image: 'minio/minio:1', name: db.default, class: default, size: 3}": "",
		"{api: kubernetes.default.svc, excludeNamespaces: [default]}":         "",
	} {
		if after == "" {
			after = before
		}
		var fields map[string]any
		g.Expect(yaml.Unmarshal([]byte(before), &fields)).To(Succeed())
		move.Fields(fields)
		g.Expect(yaml.Marshal(fields)).To(MatchYAML(after))
	}
}
