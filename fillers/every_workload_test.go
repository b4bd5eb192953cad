package fillers_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/render/configfile"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

func podOf(name string) corev1.PodSpec {
	return corev1.PodSpec{Containers: []corev1.Container{{Name: name, Image: name + ":1"}}}
}

func configMap(name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func furnishWorkloads() fillers.Filler {
	return fill.Chain(
		fillers.WithEtcdCluster("store"),
		fillers.WithConfigTemplate("base", "db.ini", "[db]\nport=5432\ntimeout=30\n"),
		fillers.WithConfigTemplate("tuned", "db.ini", "[db]\ntimeout=60\n"),
		fillers.WithConfigConstraint("rules", fillers.WithFormat("ini"), fillers.WithSection("db")),
		fillers.WithWorkload("db", fillers.WithContainer(podOf("db").Containers[0]), fillers.WithConfig("conf", "base"), fillers.WithConstraintRef("conf", "rules")),
		fillers.WithComponentSet("platform", fillers.WithManifests(
			&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "api"}, Spec: appsv1.DeploymentSpec{Template: corev1.PodTemplateSpec{Spec: podOf("api")}}},
			&policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: "api"}},
		)),
	)
}

// reactionToANewTimeout is where the classes of parameters show. They say what a change takes, and
// a first rendering is no change. The reconciler of a Workload asks the same function.
func reactionToANewTimeout(c *clusters.Config) (any, error) {
	spec := c.Constraints[0].Spec
	return configfile.Classify(configfile.Constraint{
		Format: configfile.Format(spec.Format), Section: spec.Section, Static: spec.Static, Dynamic: spec.Dynamic, Immutable: spec.Immutable,
	}, map[string]string{"db.ini": "[db]\ntimeout=30\n"}, map[string]string{"db.ini": "[db]\ntimeout=60\n"})
}

func workloadRows(t *testing.T) []row {
	t.Helper()
	var (
		store    = func(fs ...fillers.EtcdFiller) fillers.Filler { return fillers.WithEtcdCluster("store", fs...) }
		db       = func(fs ...fillers.WorkloadFiller) fillers.Filler { return fillers.WithWorkload("db", fs...) }
		platform = func(fs ...fillers.ComponentSetFiller) fillers.Filler {
			return fillers.WithComponentSet("platform", fs...)
		}
		override      = &appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{MinReadySeconds: 7}}
		fiveOfAPI     = v1alpha1.WorkloadOverride{Name: "api", Replicas: new(int32(5))}
		newPort       = db(fillers.WithParameter("conf", "db.ini", "port", "6432"))
		portFromValue = fill.Chain(fillers.WithConfigTemplate("base", "db.ini", "[db]\nport={{ .PORT }}\n"), db(fillers.WithConfigValue("conf", "PORT", 5432)))
		manifest      = tempFile(t, "manifest.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: more}}")
	)
	return []row{
		at(fillers.WithEtcdCluster("other")),
		at(fillers.RemoveEtcdCluster("store")),
		at(fillers.WithEtcdReplicas(5)),
		at(fillers.WithEtcdImage("etcd:other")),
		at(fillers.WithEtcdServiceNames("peers", "clients")),
		at(fillers.WithEtcdStorage("7Gi")),
		at(fillers.WithEtcdStorageClass("fast")),
		at(fillers.WithEtcdEmptyDir("7Gi")),
		at(fillers.WithEtcdOption("log-level", "debug")),
		at(fillers.RemoveEtcdOption("log-level")).after(store(fillers.WithEtcdOption("log-level", "debug"))),
		at(fillers.WithEtcdPodLabel("tier", "db")),
		at(fillers.WithEtcdPeerTLS("peer", "peer-ca")),
		at(fillers.WithEtcdServerTLS("server")),
		at(fillers.WithEtcdClientCA("client-ca")).after(store(fillers.WithEtcdServerTLS("server"))),
		at(fillers.WithEtcdBudget()),
		at(fillers.WithEtcdMinAvailable("2")),
		at(fillers.WithEtcdMaxUnavailable("1")),
		at(fillers.RemoveEtcdBudget()).after(store(fillers.WithEtcdBudget())),
		at(fillers.WithEtcdOverride(override)),
		at(fillers.WithEtcdAntiAffinity()),
		at(fillers.WithEtcdProbePath("/health")),

		at(fillers.WithWorkload("other")).decides("has no container"),
		at(fillers.RemoveWorkload("db")),
		at(fillers.WithStatefulSet(&appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{Template: corev1.PodTemplateSpec{Spec: podOf("other")}}})),
		at(fillers.WithReplicas(3)),
		at(fillers.WithContainer(podOf("sidecar").Containers[0])),
		at(fillers.WithOverride(override)),
		at(fillers.WithPodOverride(corev1.PodSpec{Hostname: "db"})),
		at(fillers.WithConfig("more", "tuned")),
		at(fillers.RemoveConfig("conf")),
		at(fillers.WithConstraintRef("conf", "rules")).after(newPort, db(fillers.WithConstraintRef("conf", ""))).decides("constraint"),
		at(fillers.WithConfigMount("conf", "/etc/db")),
		at(fillers.WithConfigOverlay("conf", "tuned", v1alpha1.Patch)),
		at(fillers.RemoveConfigOverlay("conf")).after(db(fillers.WithConfigOverlay("conf", "tuned", v1alpha1.Patch))),
		at(fillers.WithConfigValue("conf", "PORT", 6432)).after(portFromValue),
		at(fillers.RemoveConfigValue("conf", "PORT")).after(portFromValue).decides(`no entry for key "PORT"`),
		at(fillers.WithParameter("conf", "db.ini", "port", "6432")),
		at(fillers.RemoveParameter("conf", "db.ini", "port")),

		at(fillers.WithConfigTemplate("base", "db.ini", "[db]\nport=6432\n")),
		at(fillers.RemoveConfigTemplate("tuned")),
		at(fillers.WithConfigConstraint("other")).after(db(fillers.WithConstraintRef("conf", "other"))).decides(`"other", which does not exist`),
		at(fillers.RemoveConfigConstraint("rules")).decides(`"rules", which does not exist`),
		at(fillers.WithFormat("json")).decides("syntax error"),
		at(fillers.WithSection("other")).after(newPort),
		at(fillers.WithManagedFiles("db.ini")).after(fillers.WithConfigTemplate("base", "start.sh", "[ -f db.ini\n")).decides("start.sh"),
		at(fillers.WithSchema("properties: {port: {type: integer, maximum: 1024}}")).decides("port"),
		at(fillers.WithStaticParameters("port")).showsIn(reactionToANewTimeout),
		at(fillers.WithDynamicParameters("timeout")).showsIn(reactionToANewTimeout),
		at(fillers.WithImmutableParameters("timeout")).showsIn(reactionToANewTimeout).decides("immutable"),

		at(fillers.WithComponentSet("platform", moreManifests)),
		at(fillers.RemoveComponentSet("platform")),
		at(fillers.WithManifestFiles(manifest)),
		at(fillers.WithManifests(configMap("more"))),
		at(fillers.RemoveManifest("Deployment", "api")),
		at(fillers.WithHighAvailability(3)),
		at(fillers.RemoveHighAvailability()).after(platform(fillers.WithHighAvailability(3))),
		at(fillers.WithHighAvailabilityProfile(v1alpha1.ProfileLegacy)).after(platform(fillers.WithHighAvailability(3))),
		at(fillers.WithComponentOverride(fiveOfAPI)),
		at(fillers.WithBudgetOverride(v1alpha1.BudgetOverride{Name: "api", Budget: v1alpha1.Budget{MinAvailable: new(intstr.FromInt32(1))}})),
		at(fillers.RemoveComponentOverrides("api")).after(platform(fillers.WithComponentOverride(fiveOfAPI))),
	}
}
