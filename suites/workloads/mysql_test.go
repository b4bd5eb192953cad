package workloads_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

const myCnf = `# {{ .cluster.name }}/{{ .component.name }}
[mysqld]
datadir=/var/lib/mysql
max_connections = 100  # per server
skip-name-resolve

[client]
port=3306
`

// withIdleServer stands in for mysqld, so that the specs also pass where containers really run.
func withIdleServer(image string) fillers.WorkloadFiller {
	return fill.Chain(
		fillers.WithContainer(corev1.Container{Name: "mysql", Image: image, Command: []string{"sleep", "86400"}}),
		fillers.WithPodOverride(corev1.PodSpec{TerminationGracePeriodSeconds: new(int64(1))}),
	)
}

var mysql = fill.Chain(
	fillers.WithConfigTemplate("mysql", "my.cnf", myCnf),
	fillers.WithConfigTemplate("tuned", "my.cnf", "[mysqld]\nmax-connections=500\n"),
	fillers.WithConfigConstraint("mysql",
		fillers.WithFormat("ini"),
		fillers.WithSection("mysqld"),
		fillers.WithSchema("properties: {max_connections: {type: integer, minimum: 1}}"),
		fillers.WithDynamicParameters("max_connections"),
		fillers.WithImmutableParameters("datadir"),
	),
	fillers.WithWorkload("db",
		fillers.WithReplicas(2),
		fill.FromEnvOr("E2E_BUSYBOX_IMAGE", "busybox:1.37", withIdleServer),
		fillers.WithConfig("config", "mysql"),
		fillers.WithConstraintRef("config", "mysql"),
		fillers.WithConfigMount("config", "/etc/mysql/conf.d"),
	),
)

var _ = Describe("a MySQL-style workload, from fillers", func() {
	var (
		c        *framework.Subject[clusters.Config]
		workload framework.Handle[*v1alpha1.Workload]
		config   framework.Handle[*corev1.ConfigMap]
		servers  framework.Handle[*appsv1.StatefulSet]
		pods     []string
	)
	BeforeEach(func() {
		c = framework.Run(GinkgoTB(), env, clusters.New("prod"), mysql)
		workload, config, servers = framework.Get[*v1alpha1.Workload](c.Trial, "db"), c.ConfigMap("prod-db-config"), c.StatefulSet("db")
		pods = podUIDs(servers)
	})

	It("patches a dynamic parameter in place, and keeps its pods", Label("kind"), func() {
		config.Should(match.HaveFile("my.cnf", filematch.INI("mysqld.max_connections", "100")))

		c.Update(fillers.WithWorkload("db", fillers.WithConfigOverlay("config", "tuned", v1alpha1.Patch)))

		config.Should(match.HaveData("my.cnf", `# prod/db
[mysqld]
datadir=/var/lib/mysql
max_connections = 500  # per server
skip-name-resolve

[client]
port=3306
`))
		Expect(podUIDs(servers)).To(Equal(pods))
	})

	It("replaces every pod for a parameter that needs a restart", Label("kind"), func() {
		c.Update(fillers.WithWorkload("db", fillers.WithParameter("config", "my.cnf", "innodb_buffer_pool_size", "1G")))

		config.Should(match.HaveFile("my.cnf", filematch.INI("mysqld.innodb_buffer_pool_size", "1G")))
		Expect(podUIDs(servers)).To(And(HaveLen(2), Not(ContainElement(BeElementOf(pods)))))
	})

	It("follows an edit of its template", func() {
		c.Update(fillers.WithConfigTemplate("mysql", "my.cnf", "# reviewed\n"+myCnf))

		config.Should(match.HaveData("my.cnf", HavePrefix("# reviewed\n")))
		Expect(podUIDs(servers)).To(Equal(pods), "a comment changes no parameter")
	})

	It("follows an edit of its constraint", func() {
		c.Update(fillers.WithConfigConstraint("mysql", fillers.WithSchema("properties: {max_connections: {type: integer, maximum: 50}}")))
		workload.Should(beRefused(v1alpha1.ReasonInvalid, "max_connections"))

		c.Update(fillers.WithConfigConstraint("mysql", fillers.WithSchema("")))
		workload.Should(match.BeReady())
	})

	It("deletes the ConfigMap of a config that is removed, and all with the workload", func() {
		c.Update(fillers.WithWorkload("db", fillers.RemoveConfig("config")))
		config.ShouldBeAbsent()
		servers.Should(match.BeReady(), HaveField("Spec.Template.Spec.Volumes", BeEmpty()))

		c.Update(fillers.RemoveWorkload("db"))
		servers.ShouldBeAbsent()
	})

	DescribeTable("refuses a change and leaves the live objects alone",
		func(change fillers.Filler, reason, cause string) {
			files, set := config.Should(), servers.Should()

			// A harmless change goes with each, to show that no part is applied.
			c.Update(fillers.WithWorkload("db", fillers.WithReplicas(3), fillers.WithConfigOverlay("config", "tuned", v1alpha1.Patch)), change)

			workload.Should(beRefused(reason, cause))
			config.ShouldStay(beUntouched(files))
			servers.ShouldStay(keepItsSpec(set))
		},
		Entry("to an immutable parameter",
			fillers.WithWorkload("db", fillers.WithParameter("config", "my.cnf", "datadir", "/data")), v1alpha1.ReasonImmutable, "datadir"),
		Entry("to an immutable parameter, by way of an overlay that leaves it out",
			fillers.WithWorkload("db", fillers.WithConfigOverlay("config", "tuned", v1alpha1.Replace)), v1alpha1.ReasonImmutable, "datadir"),
		Entry("that breaks the schema",
			fillers.WithWorkload("db", fillers.WithParameter("config", "my.cnf", "max_connections", "0")), v1alpha1.ReasonInvalid, "max_connections"),
		Entry("to a template that does not render",
			fillers.WithConfigTemplate("tuned", "my.cnf", "{{ .absent }}"), v1alpha1.ReasonInvalid, "absent"),
		Entry("to an override that does not merge",
			fillers.WithWorkload("db", fill.Set(func(w *v1alpha1.Workload) { // as a file could say; WithPodOverride refuses it
				w.Spec.Override = &v1alpha1.PartialStatefulSet{}
				w.Spec.Override.Spec.Template.Spec.Containers = []corev1.Container{{Name: "a"}, {Name: "a"}}
			})),
			v1alpha1.ReasonInvalid, `"a" twice`),
		Entry("that the API server forbids",
			fillers.WithWorkload("db", fillers.WithOverride(&appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{ServiceName: "other"}})),
			v1alpha1.ReasonRefused, `StatefulSet.apps "db" is invalid`),
	)
})
