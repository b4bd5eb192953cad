package check_test

import (
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

// manifests adds documents to a config. It forgets their file, since each case is also run from files of its own.
func manifests(documents ...string) fillers.Filler {
	text := strings.ReplaceAll(strings.Join(documents, "\n---\n"), "OURS", "apiVersion: seatrial.test/v1alpha1")
	return fill.Func(func(c *clusters.Config) error {
		var read clusters.Config
		err := clusters.Loader{}.Load(&read, clusters.Source{Name: "manifests.yaml", Reader: strings.NewReader(text)})
		c.Others, c.Workloads, c.EtcdClusters, c.ComponentSets = read.Others, read.Workloads, read.EtcdClusters, read.ComponentSets
		c.ConfigMaps = read.ConfigMaps
		return err
	})
}

const shopPod = `{metadata: {labels: {app: NAME, tier: shop}}, spec: {containers: [{name: app, image: app}]}}`

// owner is an object of apps/v1 whose pods have the labels app=name and tier=shop. more begins its spec.
func owner(kind, name, more string) string {
	return strings.ReplaceAll(`{apiVersion: apps/v1, kind: `+kind+`, metadata: {name: NAME}, spec: {`+more+
		`selector: {matchLabels: {app: NAME}}, template: `+shopPod+`}}`, "NAME", name)
}

func deployment(name string, replicas int) string {
	return owner("Deployment", name, fmt.Sprintf("replicas: %d, ", replicas))
}

func job(metadata string) string {
	return `{apiVersion: batch/v1, kind: Job, metadata: {name: migrate` + metadata + `}, spec: {template: {metadata: {labels: {app: web}},
  spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}}`
}

func pdb(name, spec string) string {
	return `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: ` + name + `}, spec: {` + spec + `}}`
}

func overWeb(limit string) string { return pdb("web", "selector: {matchLabels: {app: web}}, "+limit) }

func autoscaler(target, minimum string) string {
	return `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: load}, spec: {` + minimum +
		`maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: ` + target + `}}}`
}

func componentSet(highAvailability string, objects ...string) fillers.Filler {
	return manifests(`{OURS, kind: ComponentSet, metadata: {name: shop}, spec: {highAvailability: {` + highAvailability + `}, manifests: [` + strings.Join(objects, ", ") + `]}}`)
}

func inNamespace(namespace, object string) string {
	return strings.Replace(object, "metadata: {name:", "metadata: {namespace: "+namespace+", name:", 1)
}

func store(spec string) string {
	return `{OURS, kind: EtcdCluster, metadata: {name: store}, spec: {` + spec + `}}`
}

func dbWorkload(more string) string {
	return `{OURS, kind: Workload, metadata: {name: db}, spec: {` + more + `statefulSet: {spec: {replicas: 2, template: {spec: {containers: [{name: db, image: db}]}}}}}}`
}

const (
	eviction = "budget-eviction"
	overShop = "selector: {matchExpressions: [{key: tier, operator: In, values: [shop]}]}, "
	overDB   = "selector: {matchLabels: {seatrial.test/workload: db}}, "
	overEtcd = "selector: {matchLabels: {app.kubernetes.io/instance: store}}, "
	postgres = `{apiVersion: postgresql.cnpg.io/v1, kind: Database, metadata: {name: pg}}`
)

func overPod(name string) string {
	return "selector: {matchLabels: {statefulset.kubernetes.io/pod-name: " + name + "}}, "
}

var budgetCases = []ruleCase{
	trips("budget-spec", "both minAvailable and maxUnavailable", manifests(deployment("web", 3), overWeb("minAvailable: 1, maxUnavailable: 1"))),
	trips("budget-spec", `the text "1"`, manifests(deployment("web", 3), overWeb(`minAvailable: "1"`))),
	trips("budget-spec", `the text "33.3%"`, manifests(deployment("web", 3), overWeb(`maxUnavailable: 33.3%`))),
	trips("budget-spec", "over 100%", manifests(deployment("web", 3), overWeb("maxUnavailable: 101%"))),
	trips("budget-spec", "is negative", manifests(deployment("web", 3), overWeb("minAvailable: -1"))),
	trips("budget-spec", "selector is invalid", manifests(pdb("web", "minAvailable: 1, selector: {matchExpressions: [{key: app, operator: In}]}"))),
	holds("budget-spec", manifests(deployment("web", 3), overWeb("maxUnavailable: 100%"))),

	trips(eviction, "80% of 3 replicas keeps 3", manifests(deployment("web", 3), overWeb("minAvailable: 80%"))),
	holds(eviction, manifests(deployment("web", 5), overWeb("minAvailable: 80%"))),
	trips(eviction, "1 of 1 replica keeps 1", manifests(owner("Deployment", "web", ""), overWeb("minAvailable: 1"))),
	trips(eviction, "4 of 3 replicas keeps 4", manifests(deployment("web", 3), overWeb("minAvailable: 4"))),
	holds(eviction, manifests(deployment("web", 1), overWeb("maxUnavailable: 1%"))),
	holds(eviction, manifests(deployment("web", 1), overWeb("minAvailable: 0"))),
	holds(eviction, manifests(deployment("web", 0), overWeb("minAvailable: 1"))),
	trips(eviction, "maxUnavailable 0 spares no pod", manifests(deployment("web", 9), overWeb("maxUnavailable: 0"))),
	trips(eviction, "maxUnavailable 0% spares no pod", manifests(deployment("web", 9), overWeb("maxUnavailable: 0%"))),
	trips(eviction, "minAvailable 100% spares no pod", manifests(deployment("web", 9), overWeb("minAvailable: 100%"))),
	trips(eviction, "neither minAvailable nor maxUnavailable", manifests(deployment("web", 3), overWeb(""))),

	// Several workloads.
	holds(eviction, manifests(deployment("web", 1), deployment("api", 1), pdb("all", overShop+"minAvailable: 1"))),
	trips(eviction, `Deployment "web", Deployment "api"`, manifests(deployment("web", 1), deployment("api", 1), pdb("all", "selector: {}, minAvailable: 2"))),
	holds(eviction, manifests(deployment("web", 1), postgres, pdb("all", "selector: {}, minAvailable: 2"))),
	trips(eviction, "1 of 1 replica", manifests(deployment("web", 1), inNamespace("other", deployment("web", 5)), overWeb("minAvailable: 1"))),
	trips(eviction, "of 1 replica", manifests(inNamespace("shop", deployment("web", 1)), overWeb("minAvailable: 1"))),
	trips(eviction, "2 of 2 replicas", manifests(deployment("web", 2), overWeb("minAvailable: 2"),
		strings.Replace(owner("ReplicaSet", "web", "replicas: 2, "), "{name: web}", "{name: web-1, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: a, controller: true}]}", 1))),
	trips(eviction, "select all pods", manifests(owner("StatefulSet", "web", "replicas: 3, "), pdb("first", overPod("web-0")+"maxUnavailable: 1"))),

	// Pods whose number is not known, or that come and go.
	holds(eviction, manifests(owner("DaemonSet", "web", ""), overWeb("minAvailable: 2"))),
	trips(eviction, `which DaemonSet "web" cannot give`, manifests(owner("DaemonSet", "web", ""), overWeb("maxUnavailable: 1"))),
	trips(eviction, `which Job "migrate" cannot give`, manifests(deployment("web", 3), job(""), overWeb("maxUnavailable: 1"))),
	holds(eviction, manifests(deployment("web", 3), job(", annotations: {helm.sh/hook: pre-install}"), overWeb("maxUnavailable: 1"))),
	trips(eviction, "keeps 1, so", manifests(deployment("web", 1), job(""), overWeb("minAvailable: 1"))),
	holds(eviction, manifests(overWeb("minAvailable: 3"))),
	trips(eviction, "cannot move its pods", manifests(overWeb("maxUnavailable: 0"))),

	// Autoscalers.
	trips(eviction, `minimum of HorizontalPodAutoscaler "load"`, manifests(deployment("web", 5), autoscaler("web", ""), overWeb("minAvailable: 1"))),
	holds(eviction, manifests(deployment("web", 1), autoscaler("web", "minReplicas: 2, "), overWeb("minAvailable: 1"))),
	holds(eviction, manifests(deployment("web", 2), deployment("api", 2), autoscaler("api", ""), overWeb("minAvailable: 1"))),
	holds(eviction, manifests(deployment("web", 1), overWeb("minAvailable: 1"),
		`{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: load}, spec: {minReplicaCount: 2, scaleTargetRef: {name: web}}}`)),

	// seatrial's own kinds.
	trips(eviction, "of 3 replicas", componentSet("replicas: 3", deployment("web", 9), overWeb("minAvailable: 80%"))),
	trips(eviction, "of 2 replicas", componentSet("", deployment("web", 2), overWeb("minAvailable: 80%"))),
	holds(eviction, componentSet("replicas: 5", deployment("web", 1), overWeb("minAvailable: 80%"))),
	holds(eviction, componentSet("replicas: 5", deployment("web", 1), autoscaler("web", ""), overWeb("minAvailable: 80%"))),
	holds(eviction, componentSet("replicas: 3, workloads: [{name: web, replicas: 5}]", deployment("web", 1), overWeb("minAvailable: 80%"))),
	holds(eviction, componentSet("replicas: 3, budgets: [{name: web, maxUnavailable: 1}]", deployment("web", 1), overWeb("minAvailable: 80%"))),
	trips(eviction, "3 of 3 replicas", componentSet("replicas: 3, budgets: [{name: web, minAvailable: 3}]", deployment("web", 1), overWeb("maxUnavailable: 1"))),
	holds(eviction, componentSet("", inNamespace("a", deployment("web", 2)), inNamespace("b", overWeb("minAvailable: 1")))),
	trips(eviction, `StatefulSet "db"`, manifests(dbWorkload(""), pdb("db", overDB+"minAvailable: 2"))),
	holds(eviction, manifests(dbWorkload("override: {spec: {replicas: 3}}, "), pdb("db", overDB+"minAvailable: 2"))),
	trips(eviction, "at least three members", manifests(store("replicas: 2, budget: {}"))),
	trips(eviction, `StatefulSet "store"`, manifests(store(""), pdb("mine", overEtcd+"minAvailable: 3"))),
	trips(eviction, "which keeps a quorum", manifests(store("budget: {minAvailable: 3}"))),
	holds(eviction, manifests(store("budget: {}"))),

	trips("budget-overlap", `"web" and "all" both select pods of Deployment "web"`,
		manifests(deployment("web", 3), deployment("api", 3), overWeb("maxUnavailable: 1"), pdb("all", overShop+"maxUnavailable: 1"))),
	trips("budget-overlap", `StatefulSet "store"`, manifests(store("budget: {}"), pdb("mine", overEtcd+"maxUnavailable: 1"))),
	holds("budget-overlap", manifests(deployment("web", 3), deployment("api", 3), overWeb("maxUnavailable: 1"),
		pdb("rest", "maxUnavailable: 1, selector: {matchExpressions: [{key: app, operator: NotIn, values: [web]}]}"))),
	holds("budget-overlap", manifests(owner("StatefulSet", "web", "replicas: 2, "), pdb("a", overPod("web-0")+"minAvailable: 0"), pdb("b", overPod("web-1")+"minAvailable: 0"))),

	trips("budget-selector", "no pod template matches app=web", manifests(deployment("wbe", 3), overWeb("maxUnavailable: 0"))),
	trips("budget-selector", "it has no selector", manifests(pdb("web", "minAvailable: 1"))),
	trips("budget-selector", `is in namespace "b", and Deployment "web" is in "a"`, manifests(inNamespace("a", deployment("web", 1)), inNamespace("b", overWeb("minAvailable: 1")))),
	holds("budget-selector", manifests(deployment("operator", 1), postgres, overWeb("minAvailable: 1"))),
	holds("budget-selector", manifests(deployment("api", 1), inNamespace("kube-system", overWeb("minAvailable: 1")))),
}
