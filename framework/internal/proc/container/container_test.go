package container_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/framework/internal/proc/container"
)

// held is what a namespace holds, by "Kind/name".
type held map[string]map[string]string

func (h held) lookup(_ context.Context, kind, name string) (map[string][]byte, bool, error) {
	texts, found := h[kind+"/"+name]
	data := map[string][]byte{}
	for key, text := range texts {
		data[key] = []byte(text)
	}
	return data, found, nil
}

var usual = held{"ConfigMap/conf": {"level": "debug", "app.ini": "a=1"}, "Secret/login": {"password": "hunter2"}}

func prepare(t *testing.T, dir string, h held, spec string) (container.Setup, error) {
	t.Helper()
	var pod corev1.Pod
	text := "{metadata: {name: db-0, namespace: shop, labels: {app: db, tier: a}}, status: {podIP: 192.0.2.9}, spec: {" + spec + "}}"
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(strings.ReplaceAll(text, "\t", " ")), &pod)).To(Succeed())
	return container.Prepare(t.Context(), &pod, "main", h.lookup, dir)
}

func TestVariablesAndTheCommandLine(t *testing.T) {
	g := NewWithT(t)
	setup, err := prepare(t, t.TempDir(), usual, `containers: [{name: main, workingDir: /srv,
		command: [db, "--at=$(IP)"], args: ["$(URL)", "$$(IP)", "$(UNKNOWN)", "$(HOSTNAME)"],
		resources: {limits: {cpu: 1500m, memory: 1Gi}, requests: {cpu: 250m}},
		envFrom: [{prefix: C_, configMapRef: {name: conf}}, {secretRef: {name: absent, optional: true}}],
		env: [
			{name: C_level, value: "was $(C_level)"},
			{name: EARLY, value: $(IP)},
			{name: IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}},
			{name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}},
			{name: PASS, valueFrom: {secretKeyRef: {name: login, key: password}}},
			{name: UNSET, valueFrom: {secretKeyRef: {name: login, key: absent, optional: true}}},
			{name: URL, value: "db://$(PASS)@$(IP)"},
			{name: CORES, valueFrom: {resourceFieldRef: {resource: limits.cpu}}},
			{name: MILLIS, valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: 1m}}},
			{name: MIB, valueFrom: {resourceFieldRef: {resource: requests.memory, divisor: 1Mi}}},
			{name: DISK, valueFrom: {resourceFieldRef: {resource: limits.ephemeral-storage, divisor: 1Gi}}}]}]`)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(setup.Env).To(ConsistOf("C_app.ini=a=1", "C_level=was debug", "EARLY=$(IP)", "IP=192.0.2.9", "APP=db", "PASS=hunter2",
		"URL=db://hunter2@192.0.2.9", "CORES=2", "MILLIS=250", "MIB=1024", "DISK=100", "HOSTNAME=db-0"))
	g.Expect(setup.Command).To(Equal([]string{"db", "--at=192.0.2.9"}))
	g.Expect(setup.Args).To(Equal([]string{"db://hunter2@192.0.2.9", "$(IP)", "$(UNKNOWN)", "$(HOSTNAME)"}))
	g.Expect(setup.WorkDir).To(Equal("/srv"))
}

// seen returns the mode and text of each file, by the path at which the program would see it.
func seen(t *testing.T, setup container.Setup) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, mount := range setup.Mounts {
		NewWithT(t).Expect(filepath.Walk(mount.Source, func(path string, info fs.FileInfo, err error) error {
			if err != nil || info.IsDir() {
				return err
			}
			text, err := os.ReadFile(path)
			files[mount.Target+path[len(mount.Source):]] = info.Mode().String() + " " + string(text)
			return err
		})).To(Succeed())
	}
	return files
}

func TestVolumes(t *testing.T) {
	g := NewWithT(t)
	setup, err := prepare(t, t.TempDir(), usual, `
		containers: [{name: main, env: [{name: FILE, value: app.ini}], volumeMounts: [
			{name: conf, mountPath: /etc/db/one.ini, subPathExpr: $(FILE)}, {name: conf, mountPath: /etc/db/},
			{name: login, mountPath: /login}, {name: all, mountPath: /all}, {name: data, mountPath: /data, subPath: new/dir}]}],
		volumes: [
			{name: conf, configMap: {name: conf}},
			{name: login, secret: {secretName: login, defaultMode: 0400, items: [{key: password, path: deep/pw}]}},
			{name: all, projected: {sources: [
				{serviceAccountToken: {path: token}}, {configMap: {name: kube-root-ca.crt}}, {secret: {name: absent, optional: true}},
				{downwardAPI: {items: [{path: labels, mode: 0755, fieldRef: {fieldPath: metadata.labels}}]}}]}},
			{name: data, hostPath: {path: /}},
			{name: unused, secret: {secretName: absent}}]`)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(seen(t, setup)).To(Equal(map[string]string{
		"/etc/db/one.ini": "-rw-r--r-- a=1", "/etc/db/app.ini": "-rw-r--r-- a=1", "/etc/db/level": "-rw-r--r-- debug",
		"/login/deep/pw": "-r-------- hunter2", "/all/labels": "-rwxr-xr-x app=\"db\"\ntier=\"a\"",
	}))
	g.Expect(setup.Mounts).To(HaveLen(5))
	g.Expect(setup.Mounts[4].Target).To(Equal("/etc/db/one.ini"), "a mount comes after the one that it lies in")
}

func TestASecondCallRefreshesFilesAndKeepsData(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	const spec = `containers: [{name: main, volumeMounts: [{name: conf, mountPath: /conf}, {name: data, mountPath: /data}]}],
		volumes: [{name: conf, configMap: {name: conf, defaultMode: 0400}}, {name: data, emptyDir: {}}]`
	setup, err := prepare(t, dir, usual, spec)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.WriteFile(filepath.Join(setup.Mounts[1].Source, "rows"), []byte("7"), 0o600)).To(Succeed())
	_, err = prepare(t, dir, held{"ConfigMap/conf": {"level": "info"}}, spec)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(seen(t, setup)).To(Equal(map[string]string{"/conf/level": "-r-------- info", "/data/rows": "-rw------- 7"}))
}

func TestWhatIsMissingOrLeadsOutIsRefused(t *testing.T) {
	mounting := func(mount, volume string) string {
		return "containers: [{name: main, volumeMounts: [{mountPath: /v, " + mount + "}]}], volumes: [{" + volume + "}]"
	}
	from := func(source string) string {
		return "containers: [{name: main, env: [{name: V, valueFrom: {" + source + "}}]}]"
	}
	h := held{"ConfigMap/conf": {"level": "debug"}, "Secret/odd": {"../../../out": "x"}}
	for spec, want := range map[string]string{
		"containers: [{name: db}]": `the pod "db-0" has no container "main", only db`,
		"containers: [{name: main, envFrom: [{configMapRef: {name: nope}}]}]":                        `envFrom: the ConfigMap "nope" does not exist`,
		from("secretKeyRef: {name: nope, key: k}"):                                                   `variable V: the Secret "nope" does not exist`,
		from("configMapKeyRef: {name: conf, key: k}"):                                                `variable V: the ConfigMap "conf" has no key "k"`,
		from("fieldRef: {fieldPath: spec.nope}"):                                                     `has no field "spec.nope"`,
		from("resourceFieldRef: {resource: cpu}"):                                                    `has no resource "cpu"`,
		mounting("name: v", "name: w"):                                                               `volume "v": the container mounts it, but the pod has no such volume`,
		mounting("name: v", "name: v, secret: {secretName: nope}"):                                   `volume "v": the Secret "nope" does not exist`,
		mounting("name: v", "name: v, secret: {secretName: odd}"):                                    "does not lie inside the volume",
		mounting("name: v, subPath: ../../../out", "name: v"):                                        "does not lie inside the volume",
		mounting("name: ../../out", "name: ../../out"):                                               "no volume can have this name",
		mounting("name: v", "name: v, configMap: {name: conf, items: [{key: level, path: ../w/x}]}"): "does not lie inside the volume",
	} {
		g, parent := NewWithT(t), t.TempDir()
		_, err := prepare(t, filepath.Join(parent, "pod"), h, spec)
		g.Expect(err).To(MatchError(ContainSubstring(want)), spec)
		g.Expect(filepath.Join(parent, "out")).NotTo(BeAnExistingFile())
	}
}

func TestALinkThatAProgramHasLeftIsNotFollowedOut(t *testing.T) {
	g, dir, outside := NewWithT(t), t.TempDir(), t.TempDir()
	setup, err := prepare(t, dir, nil, "containers: [{name: main, volumeMounts: [{name: v, mountPath: /v}]}], volumes: [{name: v}]")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.Symlink(outside, filepath.Join(setup.Mounts[0].Source, "link"))).To(Succeed())
	_, err = prepare(t, dir, nil, "containers: [{name: main, volumeMounts: [{name: v, mountPath: /v, subPath: link/new}]}], volumes: [{name: v}]")
	g.Expect(err).To(HaveOccurred())
	g.Expect(os.ReadDir(outside)).To(BeEmpty())
}
