package configfile_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters/render/configfile"
)

const databasePod = `
volumes: [{name: data, persistentVolumeClaim: {claimName: disk}}]
containers:
- name: db
  resources: {limits: {cpu: 1500m, memory: 1Gi}, requests: {memory: 512Mi}}
  envFrom: [{configMapRef: {name: gone, optional: true}}, {configMapRef: {name: settings}}, {prefix: S_, secretRef: {name: login}}]
  env:
  - {name: HOST, value: db}
  - {name: URL, value: "$(HOST):$(PORT)/$(date)"}
  - {name: KEY, valueFrom: {configMapKeyRef: {name: settings, key: PORT}}}
  - {name: NO_KEY, valueFrom: {configMapKeyRef: {name: settings, key: x}}}
  - {name: NO_MAP, valueFrom: {configMapKeyRef: {name: gone, key: x}}}
  - {name: CORES, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
  - {name: MILLICORES, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
  - {name: SIDE_MI, valueFrom: {resourceFieldRef: {containerName: side, resource: limits.memory, divisor: 1Mi}}}
  - {name: SIDE_CPU, valueFrom: {resourceFieldRef: {containerName: side, resource: limits.cpu}}}
  - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
  - {name: FQDN, value: $(POD).db}
  - {name: LOGIN, valueFrom: {secretKeyRef: {name: login, key: user}}}
  - {name: LOOP, value: $(LOOP)}
- {name: side, resources: {limits: {memory: 64Mi}}}
`

func libraryOf(functions map[string]string) *corev1.ConfigMap {
	return &corev1.ConfigMap{Data: functions, ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"config.kubeblocks.io/go-template-library": "true"}}}
}

// expandForDatabase gives a template the container $db and a few ConfigMaps.
func expandForDatabase(t *testing.T, source string) (string, error) {
	t.Helper()
	var pod corev1.PodSpec
	if err := yaml.UnmarshalStrict([]byte(databasePod), &pod); err != nil {
		t.Fatal(err)
	}
	for i := range 9 { // WIDE0 stands for 50^9 look-ups
		pod.Containers[0].Env = append(pod.Containers[0].Env, corev1.EnvVar{Name: fmt.Sprint("WIDE", i), Value: strings.Repeat(fmt.Sprintf("$(WIDE%d)", i+1), 50)})
	}
	configMaps := map[string]*corev1.ConfigMap{
		"settings": {Data: map[string]string{"PORT": "3306"}},
		"twin":     libraryOf(map[string]string{"sum": ""}),
		"lib": libraryOf(map[string]string{
			"sum":     `{{ add .arg0 .arg1 }}`,
			"double":  `{{ dict "n" (call "sum" .arg0 .arg0 | atoi) | toJson }}`,
			"nosy":    "\n{{ .podSpec }}",
			"endless": `{{ call "endless" }}`,
			"forking": `{{ with .arg0 }}{{ call "forking" (sub . 1) }}{{ call "forking" (sub . 1) }}{{ end }}`,
		}),
	}
	result, err := configfile.Render(configfile.Input{
		Base: file(db + source), Values: map[string]any{"podSpec": pod},
		ConfigMap: func(name string) *corev1.ConfigMap { return configMaps[name] },
	})
	return result.Files["f"], err
}

func variable(name string) string { return `{{ getEnvByName $db "` + name + `" }}` }

const importLib = `{{ import "kb-system.lib" }}`

func TestKubeBlocksFunctions(t *testing.T) {
	for source, want := range map[string]string{
		`{{ getContainerRequestMemory $db }}`:                                                 "536870912",
		`{{ getPVCByName .podSpec.volumes "data" | toJson }}`:                                 `{"persistentVolumeClaim":{"claimName":"disk"}}`,
		`{{ getCAFile }} {{ getCertFile }} {{ getKeyFile }}`:                                  "/etc/pki/tls/ca.crt /etc/pki/tls/tls.crt /etc/pki/tls/tls.key",
		`{{ with getPortByName $db "x" }}{{ .containerPort }}{{ else }}3306{{ end }}`:         "3306",
		`{{ not (getContainerByName .podSpec.containers "x") }}`:                              "true",
		`{{ if getEnvByName $db "x" }}set{{ end }} {{ eq (getVolumePathByName $db "x") "" }}`: " true",
		`[{{ getVolumePathByName $db "x" | default "" }}{{ getArgByName $db "x" }}]`:          "[]",
		`{{ getPVCSize (dict "spec" dict) }}`:                                                 "-1",
		`{{ regexStringSubmatch "(\\d+)(.B)" "is 16GB" }}`:                                    "[16GB 16 GB]",
		`{{ (fromYaml "a: {b: 1073741824}").a.b }} {{ len (fromYaml "") }}`:                   "1073741824 0",
		`{{ range fromYamlArray "[{name: a}, {name: b}]" }}{{ .name }}{{ end }}`:              "ab",
		variable("URL") + " " + variable("KEY"):                                               "db:3306/$(date) 3306",
		variable("CORES") + " " + variable("MILLICORES") + " " + variable("SIDE_MI"):          "2 1500 64",
		importLib + importLib + `{{ call "sum" 1 2 }} {{ (call "double" 4 | fromJson).n }}`:   "3 8",
	} {
		if got, err := expandForDatabase(t, source); got != want || err != nil {
			t.Errorf("%s\ngot  %q, %v\nwant %q", source, got, err, want)
		}
	}
}

func TestTheBufferPool(t *testing.T) {
	for limits, want := range map[string]string{ // alone on its machine, and sharing it
		`{}`:                       " ",
		`{memory: 8Gi}`:            "128M 128M",
		`{cpu: 2, memory: 512Mi}`:  "128M 128M",
		`{cpu: 2, memory: 1Gi}`:    "256M 512M",
		`{cpu: 500m, memory: 8Gi}`: "256M 512M",
		`{cpu: 2, memory: 2Gi}`:    "384M 1024M",
		`{cpu: 2, memory: 4Gi}`:    "1024M 3072M",
		`{cpu: 16, memory: 64Gi}`:  "45056M 49152M",
	} {
		source := `{{ $c := fromYaml "resources: {limits: ` + limits + `}" }}{{ callBufferSizeByResource $c }} {{ callBufferSizeByResource $c true }}`
		if got, err := expandForDatabase(t, source); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", limits, got, err, want)
		}
	}
}

func TestFaultsOfKubeBlocksFunctions(t *testing.T) {
	for source, want := range map[string]string{
		`{{ failed "%d is too few" 2 }}`:                                     "2 is too few",
		`{{ (getPortByName $db "x").containerPort }}`:                        `there is no port "x"`,
		`{{ getContainerCPU (getContainerByName .podSpec.containers "x") }}`: `there is no container "x" among ["db" "side"]`,
		`{{ getComponentPVCSizeByName $db "data" }}`:                         "pass .component",
		`{{ fromYaml "[1]" }}`:                                               "no YAML map",
		`{{ getContainerMemroy $db }}`:                                       "did you mean getContainerMemory?",
		`{{ include "chart.name" . }}`:                                       "it is Helm's",
		`{{ $_ := set . "self" . }}{{ $db.nmae }}`:                           "did you mean name?",
		`{{ getVolumePathByName $db "x" }}/mysql`:                            `found nothing: there is no volume mount "x"`,
		`{{ getEnvByName $db "HOTS" | quote }}`:                              `"HOTS"; did you mean HOST?`,
		`{{ getEnvByName $db "x" | b64enc }}`:                                `found nothing: there is no value for the variable "x"`,
		`{{ getComponentPVCSizeByName (fromYaml "volumeClaimTemplates: [{metadata: {name: data}}]") "dta" }}`: "did you mean data?",
		`{{ callBufferSizeByResource (fromYaml "resources: {limits: {cpu: 16, memory: 2Gi}}") }}`:             "leave no room",
		variable("FQDN"):                      `"POD" has no value until the pod runs`,
		variable("SIDE_CPU"):                  "states no limits.cpu",
		variable("LOGIN"):                     `comes from Secret "login"`,
		variable("S_USER"):                    `may come from Secret "login"`,
		variable("NO_KEY"):                    `which ConfigMap "settings" lacks`,
		variable("NO_MAP"):                    `ConfigMap "gone", which does not exist`,
		variable("LOOP"):                      "cycle",
		variable("WIDE0"):                     "too much work",
		`{{ import "lib" }}`:                  "NAMESPACE.NAME",
		`{{ import "a.gone" }}`:               `"gone" does not exist`,
		`{{ import "a.settings" }}`:           "is no library",
		importLib + `{{ import "a.twin" }}`:   `both have the function "sum"`,
		importLib + `{{ call "sun" }}`:        "did you mean sum?",
		importLib + `{{ call "nosy" }}`:       `function "nosy" of ConfigMap "lib": line 2: at <.podSpec>: map has no entry`,
		importLib + `{{ call "endless" }}`:    "levels deep",
		importLib + `{{ call "forking" 60 }}`: "too much work",
	} {
		if _, err := expandForDatabase(t, source); !errors.Is(err, configfile.ErrRender) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot  %v\nwant a render error with %q", source, err, want)
		}
	}
}
