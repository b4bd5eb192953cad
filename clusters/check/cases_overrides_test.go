package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/fillers"
)

const (
	noEffect = "override-no-effect"
	nearMiss = "override-near-miss"
	dangling = "override-reference"
	refused  = "override-invalid"
)

// mongo is a workload whose override has the given fields, with more documents.
func mongo(override string, more ...string) fillers.Filler {
	return manifests(append(more, `{OURS, kind: Workload, metadata: {name: db}, spec: {
  override: {`+override+`},
  configs: [{name: config, templateRef: files, mountPath: /etc/mongod}],
  statefulSet: {spec: {
    volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],
    template: {metadata: {labels: {app: db, release: one}}, spec: {
      hostNetwork: true, nodeSelector: {disktype: ssd}, tolerations: [{operator: Exists}],
      volumes: [{name: scratch, emptyDir: {}}],
      initContainers: [{name: prepare, image: tools}],
      containers: [{
        name: mongod, image: mongo, args: [--quiet],
        env: [{name: LOG_LEVEL, value: info}, {name: HTTP_PROXY, value: proxy}, {name: PEER_1, value: a}],
        ports: [{name: mongo, containerPort: 27017}, {name: http, containerPort: 80}],
        resources: {requests: {memory: 1Gi}},
        readinessProbe: {tcpSocket: {port: mongo}, initialDelaySeconds: 9},
        volumeMounts: [{name: data, mountPath: /data/db}, {name: scratch, mountPath: /scratch, readOnly: true}]}]}}}}}}`)...)
}

func inPod(fields string) string    { return "spec: {template: {spec: {" + fields + "}}}" }
func inMongod(fields string) string { return inPod("containers: [{name: mongod, " + fields + "}]") }

func service(name, spec string) string {
	return `{apiVersion: v1, kind: Service, metadata: {name: ` + name + `}, spec: {` + spec + `}}`
}

func configMap(name, data string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {name: ` + name + `}, data: {` + data + `}}`
}

// spelt is a case whose override has, in its file, a value that no Go value can hold.
func spelt(rule, says, override, blank string) ruleCase {
	return trips(rule, says, mongo(strings.Replace(override, "BLANK", "terminationMessagePath: BLANK", 1))).inYAML("terminationMessagePath: BLANK", blank)
}

var overrideCases = []ruleCase{
	trips("override-image", `container "mognod", which has no image; did you mean mongod?`, mongo(inPod("containers: [{name: mognod, ports: [{name: mongo}]}]"))),
	trips("override-image", `init container "setup", which has no image; give it an image, or name one of prepare, mongod`, mongo(inPod("initContainers: [{name: setup}]"))),
	trips("override-image", "did you mean etcd?", manifests(store("override: {"+inPod("containers: [{name: ectd}]")+"}"))),
	trips("override-image", `leaves "app" without an image`, manifests(`{OURS, kind: Workload, metadata: {name: a}, spec: {
  statefulSet: {`+inPod("containers: [{name: app}]")+`}, override: {`+inPod("containers: [{name: pap, image: a}]")+`}}}`)),
	holds("override-image", mongo(inPod("containers: [{name: exporter, image: e}, {name: mongos, image: mongo}], initContainers: [{name: prepare, args: [a]}]"))),

	trips(dangling, `mount of the volume "dtaa", which the pod does not have; did you mean data?`, mongo(inMongod("volumeMounts: [{name: dtaa, mountPath: /backup}]"))),
	trips(dangling, `device of the volume "raw"`, mongo(inMongod("volumeDevices: [{name: raw, devicePath: /dev/a}]"))),
	trips(dangling, `livenessProbe of container "mongod" at the port "mnogo"`, mongo(inMongod("livenessProbe: {tcpSocket: {port: mnogo}}"))),
	trips(dangling, `container "side" at the port "http"`, mongo(inPod("containers: [{name: side, image: s, lifecycle: {preStop: {httpGet: {port: http}}}}]"))),
	trips(dangling, `renames the port "mongo", which the readinessProbe`, mongo(inMongod("ports: [{name: db, containerPort: 27017}]"))),
	trips(dangling, `target of Service "web"`, mongo(inMongod("ports: [{name: web, containerPort: 80}]"), service("web", "selector: {app: db}, ports: [{port: 80, targetPort: http}]"))),
	trips(dangling, `adds the port "metircs"`, mongo(inMongod("ports: [{name: metircs, containerPort: 90}]"), service("web", "selector: {app: db}, ports: [{port: 80, targetPort: metrics}]"))),
	trips(dangling, "did you mean level?", mongo(inMongod("env: [{name: A, valueFrom: {configMapKeyRef: {name: tuning, key: lveel}}}]"), configMap("tuning", "level: b"))),
	trips(dangling, `the key "b" from ConfigMap "tuning"`, mongo(inPod("volumes: [{name: scratch, configMap: {name: tuning, items: [{key: b, path: b}]}}]"), configMap("tuning", "level: b"))),
	trips(dangling, `the key "b" from ConfigMap "tuning"`, mongo(inPod("volumes: [{name: scratch, projected: {sources: [{configMap: {name: tuning, items: [{key: b, path: b}]}}]}}]"), configMap("tuning", "level: b"))),
	trips(dangling, "did you mean mongod.conf?", mongo(inPod("volumes: [{name: config, configMap: {items: [{key: mongo.conf, path: a}]}}]"), configMap("files", "mongod.conf: a"))),
	trips(dangling, "did you mean ETCD_INITIAL_CLUSTER?", member("", "env: [{name: PEERS, valueFrom: {configMapKeyRef: {name: store-cluster-state, key: ETCD_INITIAL_CLUSTR}}}]")),
	trips(dangling, `resources of the container "mognod"`, mongo(inMongod("env: [{name: CPUS, valueFrom: {resourceFieldRef: {containerName: mognod, resource: limits.cpu}}}]"))),
	holds(dangling, mongo(inMongod("env: [{name: CPUS, valueFrom: {resourceFieldRef: {containerName: prepare, resource: limits.cpu}}}, {name: OWN, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]"))),
	holds(dangling, mongo(inPod("volumes: [{name: config, configMap: {items: [{key: mongod.conf, path: a}]}}]"), configMap("files", "mongod.conf: a"))),
	holds(dangling, mongo(inPod("volumes: [{name: config, configMap: {items: [{key: unseen.conf, path: a}]}}]"))),
	holds(dangling, mongo(inMongod("env: [{name: A, valueFrom: {configMapKeyRef: {name: tuning, key: other, optional: true}}}]"), configMap("tuning", "level: b"))),
	holds(dangling, mongo(inMongod("ports: [{name: web, containerPort: 80}]"), service("web", "selector: {app: other}, ports: [{port: 80, targetPort: http}]"))),
	holds(dangling, mongo(inPod("containers: [{name: side, image: s, volumeMounts: [{name: data, mountPath: /a}, {name: config, mountPath: /b}]}]"))),

	trips(refused, "did you mean mongo?", mongo(inMongod("ports: [{name: mngo, hostPort: 1}]"))),
	trips(refused, "did you mean /data/db?", mongo(inMongod("volumeMounts: [{mountPath: /data/bd, readOnly: true}]"))),
	trips(refused, "a mount without a path", mongo(inMongod("volumeMounts: [{name: data, readOnly: true}]"))),
	trips(refused, "did you mean data?", mongo("spec: {volumeClaimTemplates: [{metadata: {name: date}, spec: {resources: {requests: {storage: 9Gi}}}}]}")),
	trips(refused, "move it to initContainers", mongo(inPod("containers: [{name: prepare, image: tools}]"))),
	trips(refused, "without a name", mongo(inPod("containers: [{image: mongo}]"))),
	trips(refused, "without a handler", mongo(inMongod("livenessProbe: {periodSeconds: 3}"))),
	trips(refused, "no port", mongo(inMongod("readinessProbe: {httpGet: {path: /ready}}"))),
	trips(refused, "request of 1Gi for memory, above its limit of 512Mi", mongo(inMongod("resources: {limits: {memory: 512Mi}}"))),
	trips(refused, "did you mean memory?", mongo(inMongod("resources: {limits: {memroy: 2Gi}}"))),
	trips(refused, "without the name of its Secret", mongo(inPod("volumes: [{name: scratch, secret: {defaultMode: 256}}]"))),
	trips(refused, "ephemeral containers", mongo(inPod("ephemeralContainers: [{name: debug, image: d}]"))),
	trips(refused, `port "metrics-exporter", whose name must be no more than 15 characters`, mongo(inMongod("ports: [{name: metrics-exporter, containerPort: 9216}]"))),
	trips(refused, `container "My_Side", whose name`, mongo(inPod("containers: [{name: My_Side, image: s}]"))),
	trips(refused, `volume "ca.crt", whose name`, mongo(inPod("volumes: [{name: ca.crt, emptyDir: {}}], containers: [{name: mongod, volumeMounts: [{name: ca.crt, mountPath: /ca}]}]"))),
	trips(refused, `volume "scratch" more than one source: emptyDir, secret`, mongo(inPod("volumes: [{name: scratch, emptyDir: {}, secret: {secretName: a}}]"))),
	holds(refused, mongo(inMongod("readinessProbe: {periodSeconds: 3}, ports: [{name: mongo, hostPort: 27017}], volumeMounts: [{mountPath: /data/db, subPath: a}],"+
		"resources: {limits: {memory: 1024Mi, nvidia.com/gpu: 1, hugepages-2Mi: 2Mi}}"))),

	trips("override-unused", `volume "scrach", which no container mounts; did you mean scratch?`, mongo(inPod("volumes: [{name: scrach, emptyDir: {medium: Memory}}]"))),
	trips("override-unused", `claim template "logs"`, mongo("spec: {volumeClaimTemplates: [{metadata: {name: logs}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}")),
	holds("override-unused", mongo(inPod("volumes: [{name: keys, secret: {secretName: keys}}], initContainers: [{name: prepare, volumeMounts: [{name: keys, mountPath: /k}]}]"))),
	holds("override-unused", mongo(inPod("volumes: [{name: config, configMap: {defaultMode: 256}}]"))),
	holds("override-unused", mongo(`spec: {template: {metadata: {annotations: {sidecar.istio.io/userVolumeMount: '{"certs": {}}'}}, spec: {volumes: [{name: certs, emptyDir: {}}]}}}`)),

	trips(nearMiss, `container "mongodb", and leaves "mongod" as it is`, mongo(inPod("containers: [{name: mongodb, image: 'mongo:8'}]"))),
	trips(nearMiss, "did you mean LOG_LEVEL?", mongo(inMongod("env: [{name: LOG_LEVAL, value: debug}]"))),
	trips(nearMiss, `makes "URL" refer`, mongo(inMongod("env: [{name: URL, value: $(LOGLEVEL)}]"))),
	trips(nearMiss, "refers to $(LOG_LVEEL)", mongo(inMongod("args: [--level=$(LOG_LVEEL)]"))),
	trips(nearMiss, `mount path "/data/db/"`, mongo(inMongod("volumeMounts: [{name: scratch, mountPath: /data/db/}]"))),
	trips(nearMiss, `adds the port "htpt"`, mongo(inMongod("ports: [{name: htpt, containerPort: 8080}]"))),
	trips(nearMiss, `renames the port "http" to "htttp"`, mongo(inMongod("ports: [{name: htttp, containerPort: 80}]"))),
	trips(nearMiss, "did you mean disktype?", mongo(inPod("nodeSelector: {diskType: nvme}"))),
	trips(nearMiss, `pod label "relaese"`, mongo("spec: {template: {metadata: {labels: {relaese: two}}}}")),
	trips(nearMiss, `ConfigMap "tunning"`, mongo(inMongod("envFrom: [{configMapRef: {name: tunning}}]"), configMap("tuning", "A: b"))),
	trips(nearMiss, "did you mean CACHE_SIZE?", mongo(inMongod("envFrom: [{prefix: CACHE_, configMapRef: {name: tuning}}], env: [{name: CACHE_SZIE, value: a}]"), configMap("tuning", "SIZE: b"))),
	holds(nearMiss, mongo(inMongod("envFrom: [{configMapRef: {name: tuning}}], env: [{name: URL, value: $(LOGLEVEL)}], args: [$(LOGLEVEL)]"), configMap("tuning", "LOGLEVEL: b"))),
	holds(nearMiss, mongo(inMongod("env: [{name: HTTPS_PROXY, value: a}, {name: http_proxy, value: a}, {name: PEER_2, value: b}], ports: [{name: https, containerPort: 443}]"))),
	holds(nearMiss, mongo(inMongod("env: [{name: LOG_LEVEL, value: a}, {name: LOGLEVEL, value: a}], envFrom: [{secretRef: {name: elsewhere}}]"))),

	trips(noEffect, "does not clear containers[mongod].args", mongo(inMongod("args: []"))),
	trips(noEffect, "does not clear containers[mongod].env", mongo(inMongod("env: []"))),
	trips(noEffect, "does not clear containers[mongod].readinessProbe", mongo(inMongod("readinessProbe: {}"))),
	trips(noEffect, "does not clear nodeSelector", mongo(inPod("nodeSelector: {}"))),
	trips(noEffect, "does not clear hostNetwork", mongo(inPod("hostname: BLANK"))).inYAML("hostname: BLANK", "hostNetwork: false"),
	trips(noEffect, "does not remove nodeSelector[disktype]", mongo(inPod("hostname: BLANK"))).inYAML("hostname: BLANK", "nodeSelector: {disktype: null}"),
	spelt(noEffect, "volumeMounts[scratch].readOnly", inMongod("BLANK"), "volumeMounts: [{name: scratch, mountPath: /scratch, readOnly: false}]"),
	spelt(noEffect, "readinessProbe.initialDelaySeconds", inMongod("BLANK"), "readinessProbe: {initialDelaySeconds: 0}"),
	spelt(noEffect, "containers[mongod].readinessProbe,", inMongod("BLANK"), "readinessProbe: null"),
	spelt(noEffect, "containers[mongod].resources,", inMongod("BLANK"), "resources: {}"),
	spelt(noEffect, "", inMongod("BLANK"), "stdin: false"),
	spelt(noEffect, "", inMongod("BLANK"), "volumeMounts: [{name: data, mountPath: /data/db, readOnly: false}]"),
	trips(noEffect, "sets metadata.namespace", mongo("metadata: {namespace: other}")),
	trips(noEffect, "sets volumes[config].configMap.name", mongo(inPod("volumes: [{name: config, configMap: {name: mine}}]"))),
	trips(noEffect, "restart.seatrial.test/config", mongo("spec: {template: {metadata: {annotations: {restart.seatrial.test/config: now}}}}")),
	trips(noEffect, "keeps the StatefulSet between 1 and 9", mongo("spec: {replicas: 12}", strings.Replace(autoscaler("db", ""), "Deployment", "StatefulSet", 1))),
	holds(noEffect, mongo("spec: {replicas: 9}", strings.Replace(autoscaler("db", ""), "Deployment", "StatefulSet", 1))),
	trips(noEffect, "the type is OnDelete", mongo("spec: {updateStrategy: {type: OnDelete, rollingUpdate: {partition: 1}}}")),
	trips(noEffect, "the claim template of that name takes its place", manifests(store("override: {"+inPod("volumes: [{name: data, emptyDir: {}}]")+"}"))),
	trips(noEffect, `takes variables from ConfigMap "tuning" to no effect`, mongo(inMongod("envFrom: [{configMapRef: {name: tuning}}]"), configMap("tuning", "LOG_LEVEL: debug"))),
	holds(noEffect, mongo(inMongod("envFrom: [{configMapRef: {name: tuning}}]"), configMap("tuning", "LOG_LEVEL: debug, OTHER: a"))),
	holds(noEffect, mongo(inMongod("envFrom: [{configMapRef: {name: tuning}}], env: [{name: LOG_LEVEL, value: '$(LOG_LEVEL),sql'}]"), configMap("tuning", "LOG_LEVEL: debug"))),
	trips(noEffect, `adds the variable "HOST" after "URL"`, manifests(`{OURS, kind: Workload, metadata: {name: a}, spec: {
  statefulSet: {`+inPod("containers: [{name: app, image: a, env: [{name: URL, value: $(HOST)}]}]")+`}, override: {`+inPod("containers: [{name: app, env: [{name: HOST, value: a}]}]")+`}}}`)),
	holds(noEffect, mongo("metadata: {labels: {}}, spec: {replicas: 0, selector: {}, template: {spec: {hostNetwork: true, tolerations: [], affinity: {}, containers: [{name: mongod, command: [], "+
		"env: [{name: LOG_LEVEL}], resources: {requests: {}}}]}}}")),
}

const gateway = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {
  nodeSelector: {a: b}, tolerations: [{operator: Exists}], containers: [{name: app, image: app, env: [{name: LOG_LEVEL, value: info}, {name: PORT, value: "1"}],
  resources: {limits: {cpu: 1}}, livenessProbe: {tcpSocket: {port: 1}}}]}}}}`

var componentOverrideCases = []ruleCase{
	trips(noEffect, `HorizontalPodAutoscaler "load" scales the Deployment`, componentSet("workloads: [{name: web, replicas: 0}]", gateway, autoscaler("web", ""))),
	trips(noEffect, "its minimum of 3", componentSet("replicas: 5, workloads: [{name: web, replicas: 2}]", gateway, autoscaler("web", "minReplicas: 3, "))),
	holds(noEffect, componentSet("workloads: [{name: web, replicas: 3}]", gateway, autoscaler("web", "minReplicas: 3, "))),
	holds(noEffect, componentSet("workloads: [{name: web, replicas: 4}]", gateway, autoscaler("web", ""))),
	holds(noEffect, componentSet("workloads: [{name: web, replicas: 0}]", gateway)),
	trips(noEffect, "the set has no autoscaler", componentSet("workloads: [{name: webhook, replicas: 3}]", deployment("webhook", 1))),
	holds(noEffect, componentSet("workloads: [{name: webhook, replicas: 3}]", deployment("webhook", 3))),
	trips(noEffect, "a Job has none", componentSet("workloads: [{name: migrate, replicas: 2}]", job(""))),

	trips(noEffect, "sets replicas to no effect, as a later", componentSet("workloads: [{name: web, replicas: 2}, {name: web, replicas: 3}]", gateway)),
	trips(noEffect, "sets nodeSelector", componentSet("workloads: [{name: web, nodeSelector: {c: d}}, {name: web, nodeSelector: {e: f}}]", gateway)),
	trips(noEffect, `the variable "A"`, componentSet("workloads: [{name: web, env: [{container: app, envVars: [{name: A, value: a}, {name: A, value: b}]}]}]", gateway)),
	trips(noEffect, "removes the probe", componentSet("workloads: [{name: web, livenessProbes: [{container: app, periodSeconds: 1}, {container: app}]}]", gateway)),
	holds(noEffect, componentSet("workloads: [{name: web, replicas: 2, labels: {a: b}, resources: [{container: app, limits: {cpu: 2}}]},"+
		"{name: web, replicas: 2, labels: {c: d}, resources: [{container: app, limits: {cpu: 2000m}}], readinessProbes: [{container: app}]}]", gateway)),
	trips(noEffect, "$(PORT)", componentSet("workloads: [{name: web, env: [{container: app, envVars: [{name: LOG_LEVEL, value: $(PORT)}]}]}]", gateway)),
	trips(noEffect, "does not clear tolerations", componentSet("workloads: [{name: web, hostNetwork: true}]", gateway)).inYAML("hostNetwork: true", "tolerations: []"),
	trips(noEffect, "does not clear nodeSelector", componentSet("workloads: [{name: web, hostNetwork: true}]", gateway)).inYAML("hostNetwork: true", "nodeSelector: {}"),
	holds(noEffect, componentSet("workloads: [{name: web, affinity: {}, hostNetwork: false}]", gateway)),
	trips(noEffect, "as it sets nothing", componentSet("workloads: [{name: web}]", gateway)),
	trips(noEffect, "as it sets nothing", componentSet("workloads: [{name: web, resources: [{container: app}], env: [{container: app}]}]", gateway)),
	trips(noEffect, "gives no limit", componentSet("budgets: [{name: web}]", gateway, overWeb("maxUnavailable: 1"))),
	trips(noEffect, "gives another limit", componentSet("budgets: [{name: web, minAvailable: 0}, {name: web, maxUnavailable: 2}]", gateway, overWeb("maxUnavailable: 1"))),

	trips(refused, `label "app", by which the Deployment selects`, componentSet("workloads: [{name: web, labels: {app: shop}}]", gateway)),
	trips(refused, "above its limit of 1", componentSet("workloads: [{name: web, resources: [{container: app, requests: {cpu: 2}}]}]", gateway)),
	trips(nearMiss, `node selector "disktpye" in place of "disktype"`, componentSet("workloads: [{name: web, nodeSelector: {disktpye: nvme}}]", strings.Replace(gateway, "{a: b}", "{disktype: ssd}", 1))),
	trips(nearMiss, "did you mean LOG_LEVEL?", componentSet("workloads: [{name: web, env: [{container: app, envVars: [{name: LOGLEVEL, value: a}]}]}]", gateway)),
}

func TestAFindingAboutASourceIsAtItsEntry(t *testing.T) {
	found := check.Create(build(t, mongo(inMongod("envFrom: [{secretRef: {name: keys}}, {configMapRef: {name: tunning}}],"+
		"env: [{name: A, value: a}, {name: B, valueFrom: {configMapKeyRef: {name: tuning, key: other}}}]"), configMap("tuning", "level: b"))))
	var got []string
	for _, f := range found {
		_, field, _ := strings.Cut(f.Path, "containers[mongod]")
		got = append(got, field)
	}
	if want := ".env[B] .envFrom[1]"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func BenchmarkOverride(b *testing.B) {
	for _, n := range []int{100, 1_000} {
		container := func(prefix string) string {
			var env strings.Builder
			for i := range n {
				fmt.Fprintf(&env, "{name: %s_VARIABLE_%d, value: a}, ", prefix, i)
			}
			return inPod("containers: [{name: app, image: app, env: [" + env.String() + "]}]")
		}
		config := build(b, manifests(`{OURS, kind: Workload, metadata: {name: a}, spec: {statefulSet: {`+container("BASE")+`}, override: {`+container("MINE")+`}}}`))
		b.Run(fmt.Sprintf("variables=%d", n), func(b *testing.B) {
			for b.Loop() {
				if found := check.Create(config); len(found) > 0 {
					b.Fatal(found)
				}
			}
		})
	}
}
