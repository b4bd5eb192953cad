package workloads_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/golden"
	"github.com/seatrial/seatrial/framework/match"
)

var _ = Describe("a MongoDB-style workload, from YAML", func() {
	var c *framework.Subject[clusters.Config]
	BeforeEach(func() {
		c = framework.Run(GinkgoTB(), env, clusters.New("prod"), fillers.FromFiles("testdata/mongodb.yaml"))
	})

	It("runs the base with the override merged over it", func() {
		c.StatefulSet("docs").Should(
			match.BeReady(),
			match.HaveFields(`
spec:
  replicas: 3
  volumeClaimTemplates: [{spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 50Gi}}}}]
  template:
    spec:
      tolerations: null
      containers:
      - name: mongod
        image: mongo:7.0
        readinessProbe: {exec: null, tcpSocket: {port: 27017}, failureThreshold: 40}`),
			HaveField("Spec.Template.Spec.Containers", HaveExactElements(
				// PORT has moved in front of the variable that now refers to it.
				HaveField("Env", HaveExactElements(HaveField("Name", "PORT"), HaveField("Name", "URI"))),
				HaveField("Name", "agent"),
				HaveField("Name", "exporter"),
			)),
		)
	})

	It("keeps the types and comments of its YAML config through an update", func() {
		c.Update(fillers.WithWorkload("docs",
			fillers.WithParameter("config", "mongod.conf", "net.port", "27018"),
			fillers.WithParameter("config", "mongod.conf", "storage.directoryPerDB", "true"),
		))

		c.ConfigMap("prod-docs-config").Should(
			match.HaveFile("mongod.conf", filematch.YAML("net.port", 27018)),
			golden.Match("testdata/mongodb-config.golden.yaml", golden.Ignoring("metadata.annotations")),
		)
	})

	It("rolls out a new override, and drops what only the old one added", func() {
		c.StatefulSet("docs").Should(match.BeReady())

		c.Update(fillers.WithWorkload("docs", fill.Set(func(w *v1alpha1.Workload) {
			w.Spec.Override.Spec.Template.Spec = corev1.PodSpec{Containers: []corev1.Container{{Name: "mongod", Image: "mongo:8.0"}}}
		})))

		c.StatefulSet("docs").Should(match.BeReady())
		c.StatefulSet("docs").Pods().Should(HaveLen(3), HaveEach(HaveField("Spec.Containers", HaveExactElements(
			And(HaveField("Image", "mongo:8.0"), HaveField("ReadinessProbe.TCPSocket", BeNil())),
			HaveField("Name", "agent"),
		))))
	})

	It("reports a claim that cannot change, keeps the StatefulSet, and recovers", func() {
		workload := framework.Get[*v1alpha1.Workload](c.Trial, "docs")
		before := c.StatefulSet("docs").Should(match.BeReady())

		c.Update(fillers.WithWorkload("docs", fillers.WithOverride(nil))) // which would shrink the claim

		workload.Should(beRefused(v1alpha1.ReasonRefused, `StatefulSet.apps "docs" is invalid`))
		c.StatefulSet("docs").ShouldStay(keepItsSpec(before))

		c.Update(fillers.FromFiles("testdata/mongodb.yaml"))

		workload.Should(match.BeReady())
		c.StatefulSet("docs").Should(keepItsSpec(before))
	})
})
