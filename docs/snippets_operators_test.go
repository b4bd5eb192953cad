package docs_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/golden"
	"github.com/seatrial/seatrial/framework/verify"
	cachev1 "github.com/seatrial/seatrial/suites/operator/api/v1"
)

// The sweeps take long, and "make planted-bugs" runs them on this operator already.
func _(t *testing.T) {
	m := framework.Run(t, env, sample, WithSize(3))
	m.Update(WithSize(1))
	m.Verify(verify.All())
}

func _(m *framework.Subject[cachev1.Memcached]) {
	m.Verify(verify.All(verify.Known("selfhealing-3fa9c1-a1b", "the image is set only at creation")))
	m.Verify(verify.All(verify.Ignoring("ConfigMap/db", "data[my.cnf][mysqld.server-id]")))

	m.StatefulSet("sample").Should(golden.Match("testdata/sample.yaml"))
	Expect(m.Objects()).To(golden.Match("testdata/all.yaml", golden.Ignoring("metadata.annotations")))
}

var _ = []framework.EnvOption{
	framework.WithManagerOptions(func(namespace string) ctrl.Options {
		return ctrl.Options{Cache: cache.Options{
			DefaultNamespaces:    map[string]cache.Config{namespace: {}},
			DefaultLabelSelector: labels.SelectorFromSet(labels.Set{"app.kubernetes.io/managed-by": "memcached"}),
		}}
	}),
}
