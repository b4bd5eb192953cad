package machinematch_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
	mm "github.com/seatrial/seatrial/clusters/render/machinematch"
)

func sample() *corev1.ConfigMap {
	return &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Name: "demo-machine-cp-1"},
		Data: map[string]string{
			"boot.yaml": "bootMode: iso\n",
			"workflow.yaml": `
tasks:
- name: install
  environment: {SITE: berlin, DEST_DISK: /dev/null}
  actions:
  - {name: stream, image: 127.0.0.1/embedded/image2disk, environment: {DEST_DISK: /dev/sda, DEST_PATH: /not-a-file, API_TOKEN: "[redacted]"}}
  - {name: write motd, image: "registry.example.com:5000/hub/writefile:v1", environment: {DEST_PATH: /etc/motd, CONTENTS: "hello\n"}}
  - {name: write hosts, image: writefile, environment: {DEST_PATH: /etc/hosts, CONTENTS: first}}
  - {name: write network, image: writefile, pid: host, environment: {DEST_PATH: /net.toml, STATIC_BOTTLEROCKET: "true"}}
`,
			"bootstrap.yaml": `
clusterConfiguration:
  apiServer:
    extraArgs: [{name: oidc-client-id, value: kubernetes}, {name: issuer, value: a}, {name: issuer, value: b}]
initConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: node-labels, value: tier=control}]}}
joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: node-labels, value: tier=control}]}}
files:
- {path: /etc/hosts, content: second}
- {path: /etc/kubernetes/patches/kubeletconfiguration0+strategic.yaml, content: "{maxPods: 60, evictionHard: {memory.available: 200Mi}}"}
`,
		},
	}
}

func TestMatches(t *testing.T) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(sample())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for name, m := range map[string]types.GomegaMatcher{
		"an action":                    mm.HaveAction("stream"),
		"its image and variables":      mm.HaveAction("stream", mm.HaveImage(HaveSuffix("image2disk")), mm.HaveEnv("DEST_DISK", "/dev/sda"), mm.HaveEnv("SITE")),
		"the last of several by name":  mm.HaveAction(HavePrefix("write"), HaveField("PID", "host")),
		"a variable that is not there": mm.HaveAction("stream", Not(mm.HaveEnv("HTTP_PROXY"))),
		"a file of the workflow":       mm.HaveFile("/etc/motd", "hello\n"),
		"a file that is written twice": mm.HaveFile("/etc/hosts", "second", HavePrefix("sec")),
		"a file made on the machine":   mm.HaveFile("/net.toml"),
		"a kubelet argument":           mm.HaveKubeletArg("node-labels", ContainSubstring("tier=")),
		"an API server argument":       mm.HaveAPIServerArg("oidc-client-id"),
		"a repeated argument":          mm.HaveAPIServerArg("issuer", "b"),
		"a kubelet setting":            And(mm.HaveKubeletConfig("maxPods", 60), mm.HaveKubeletConfig("evictionHard.memory.available", "200Mi")),
		"the boot mode":                mm.HaveBootMode("iso"),
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(sample()).To(m)
			g.Expect(&unstructured.Unstructured{Object: fields}).To(m)
		})
	}
}

func TestFailureMessages(t *testing.T) {
	for _, c := range []struct {
		matcher types.GomegaMatcher
		says    string
	}{
		{mm.HaveAction("stream image"), `Expected ConfigMap "demo-machine-cp-1" to have the action "stream image"
  there is no action "stream image"; did you mean "stream"?
  it has "stream", "write hosts", "write motd", "write network"`},
		{mm.HaveAction(HavePrefix("reboot")), "no action has a name that matches\n  it has \"stream\", \"write motd\""},
		{mm.HaveAction("stream", mm.HaveEnv("DEST_DISK", "/dev/sdb")), `action "stream": DEST_DISK is "/dev/sda", want "/dev/sdb"`},
		{mm.HaveAction("stream", mm.HaveEnv("IMG_URL")), `action "stream": there is no variable "IMG_URL"`},
		{mm.HaveAction("stream", mm.HaveImage("kexec")), `the image is "127.0.0.1/embedded/image2disk", want "kexec"`},
		{mm.HaveAction("stream", Not(mm.HaveEnv("SITE"))), `Expected action "stream" not to have the variable "SITE"`},
		{mm.HaveAction("stream", mm.HaveEnv("API_TOKEN", Equal("hunter2hunter2"))), "API_TOKEN does not satisfy Equal"},
		{mm.HaveAction("stream", mm.HaveEnv("SITE", "https://me:hunter2hunter2@example.com")), `want "https://me:[redacted]@example.com"`},
		{mm.HaveFile("/not-a-file"), `there is no file "/not-a-file"`},
		{mm.HaveFile("/etc/hosts", "first"), `the content is "second", want "first"`},
		{mm.HaveFile("/etc/hosts", filematch.Properties("third", "x")), `there is no parameter "third"`},
		{mm.HaveKubeletArg("node-labels", "tier=apps"), "as wanted\n  node-labels is \"tier=control\", want \"tier=apps\""},
		{mm.HaveKubeletArg("oidc-client-id"), `it has "node-labels"`},
		{mm.HaveAPIServerArg("issuer", "c"), "issuer is \"a\", want \"c\"\n  issuer is \"b\", want \"c\""},
		{mm.HaveKubeletConfig("maxPods", 110), "is 60, want 110"},
		{mm.HaveBMCConsumerURL("https://rpc.example.com"), "its BMC is not reached by RPC"},
		{mm.HaveBootMode("netboot"), `the boot mode is "iso", want "netboot"`},
	} {
		t.Run(c.says, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(c.matcher.Match(sample())).To(BeFalse())
			g.Expect(c.matcher.FailureMessage(sample())).To(And(ContainSubstring(c.says), Not(ContainSubstring("hunter2"))))
		})
	}
}

func TestMisuseIsAnErrorAlsoWhenNegated(t *testing.T) {
	settings, broken := sample(), sample()
	delete(settings.Data, "boot.yaml")
	broken.Data["bootstrap.yaml"] = "files: 3"
	for _, c := range []struct {
		matcher types.GomegaMatcher
		actual  any
		says    string
	}{
		{mm.HaveAction("absent"), settings, "is not that of a machine: it has no boot.yaml"},
		{mm.HaveAction("absent"), broken, "is not that of a machine: bootstrap.yaml"},
		{mm.HaveFile("/absent"), &corev1.Secret{}, "not a *v1.Secret"},
		{mm.HaveFile("/absent"), &unstructured.Unstructured{Object: map[string]any{"kind": "Node"}}, "not the Node"},
		{mm.HaveFile("/absent"), (*corev1.ConfigMap)(nil), "nil pointer"},
		{mm.HaveFile("/absent"), nil, "needs the ConfigMap of a machine"},
		{mm.HaveFile("etc/motd"), sample(), "must start with a slash"},
		{mm.HaveFile("/etc/host"), sample(), `did you mean "/etc/hosts"?`},
		{mm.HaveFile("/net.toml", ContainSubstring("eno1")), sample(), "not known until the machine is installed"},
		{mm.HaveAction(""), sample(), "the name of the action is empty"},
		{mm.HaveAction(3), sample(), "cannot be compared with a int"},
		{mm.HaveAction("absent", nil), sample(), "the matcher is nil"},
		{mm.HaveAction("absent", mm.HaveEnv("UID", 0)), sample(), "cannot be compared with a int"},
		{mm.HaveAction("absent", mm.HaveFile("/etc/motd")), sample(), "beside HaveAction, not inside it"},
		{mm.HaveAction("stream", mm.HaveEnv("dest_disk")), sample(), `did you mean "DEST_DISK"?`},
		{mm.HaveEnv("SITE"), sample(), "put them inside HaveAction"},
		{mm.HaveKubeletArg("--node-labels"), sample(), `write "node-labels"`},
		{mm.HaveKubeletArg("absent", Equal(0)), sample(), "can never equal a int"},
		{mm.HaveKubeletConfig("", 1), sample(), "is empty"},
		{mm.HaveBootMode("pxe"), sample(), `there is no boot mode "pxe"`},
	} {
		t.Run(c.says, func(t *testing.T) {
			_, err := Not(c.matcher).Match(c.actual)
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.says)))
		})
	}
}
