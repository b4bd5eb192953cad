package provision_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/internal/provision"
	"github.com/seatrial/seatrial/fillers"
)

func TestNoSecretIsRendered(t *testing.T) {
	const (
		word       = "8675309"
		url        = "https://me:" + word + "'s@files.lab/os-1-34.iso"
		privateKey = "-----BEGIN EC PRIVATE KEY-----\n" + word + "\n-----END EC PRIVATE KEY-----\n"
	)
	type values = map[string]any
	proxy := func(address string) fillers.Filler { return fillers.WithProxyConfig(address, address, nil) }
	custom := func(task anywhere.Task) fillers.Filler {
		task.Name, task.Worker = "install", "{{.device_1}}"
		return set(func(c *clusters.Config) {
			template := &anywhere.TinkerbellTemplateConfig{}
			template.Name, template.Spec.Template = "custom", anywhere.Workflow{Name: "custom", Tasks: []anywhere.Task{task}}
			c.Templates, c.MachineConfigs[0].Spec.TemplateRef.Name = append(c.Templates, template), template.Name
		})
	}
	writing := func(text string) fillers.Filler {
		return custom(anywhere.Task{Actions: []anywhere.Action{{Name: "write", Image: "writefile", Environment: map[string]string{"CONTENTS": text}}}})
	}
	for name, config := range map[string]chain{
		"a proxy":                     {proxy("http://me:" + word + "@squid.lab:80")},
		"a proxy without a scheme":    {proxy("me:" + word + "@squid.lab:80")},
		"a proxy with odd characters": {proxy(`me@lab:a"b /#@` + word + "@squid.lab:80")},
		"a proxy on Bottlerocket":     {bottlerocket, proxy("me:" + word + "@squid.lab:80")},
		"a mirror":                    {fillers.WithRegistryMirror("me:"+word+"@harbor.lab", "", "", false, false)},
		"a key among certificates":    {fillers.WithRegistryMirror("harbor.lab", "", pem+"\n"+privateKey, false, false)},
		"a key as a bundle":           {bottlerocket, fillers.WithAllMachineConfigs(fillers.WithCertBundle("lab", privateKey))},
		"a private SSH key":           {fillers.WithSSHAuthorizedKeyForAllTinkerbellMachines(privateKey)},
		"the datacenter's image":      {fillers.WithTinkerbellOSImageURL(url)},
		"a machine's image":           {fillers.WithTinkerbellWorkerMachineConfigOSImageURL("https://files.lab/os.gz?token="+word, anywhere.Ubuntu)},
		"a presigned image":           {fillers.WithTinkerbellOSImageURL("https://files.lab/os-1-34.gz?X-Amz-Expires=60&X-Amz-Signature=" + word + "abcdef0123")},
		"a time server":               {fillers.WithAllMachineConfigs(fillers.WithNTPServers("me:" + word + "@time.lab"))},
		"a task's proxy":              {custom(anywhere.Task{Environment: map[string]string{"https_proxy": "me:a/" + word + "@squid.lab"}})},
		"a template's image":          {writing(`http://me@lab:a"` + word + "@files.lab/os.gz")},
		"a line of /etc/shadow":       {writing("root:$6$" + word + "$abcdefghijklmnop:19000:0:99999:7:::")},
		"cloud-init's chpasswd":       {writing("chpasswd:\n  expire: false\n  list: |\n    root:" + word + "\n")},
		"an activation key":           {writing("subscription-manager register --org lab --activationkey=" + word)},
		"HookOS":                      {fillers.WithHookImagesURLPath(url)},
		"the ISO":                     {fillers.WithHookIsoBoot(), fillers.WithHookIsoURLPath(url)},
		"an issuer":                   {fillers.WithPodIamFiller(url)},
		"an API server's argument":    {fillers.WithAPIServerExtraArg("oidc-client-secret", word)},
		"an audit policy":             {fillers.WithAuditPolicy("# from " + url)},
		"a kubelet's header":          {fillers.WithWorkerNodeKubeletConfig(kubelet(values{"staticPodURLHeader": values{"X-Api-Key": []string{word}}}))},
		"a kernel parameter":          {bottlerocket, fillers.WithAllMachineConfigs(fillers.WithBottlerocketSettings(values{"boot": values{"bootKernelParameters": values{"iscsi_password": []string{word}}}}))},
		"a repository":                {fillers.WithFluxConfig("git", fillers.WithGenericGitProvider(fillers.WithGitRepositoryUrl(url)))},
		"the licence":                 {fillers.WithLicenseToken(word)},
		"Helm values": {fillers.WithCiliumHelmValues(values{
			"azure": values{"clientSecret": word}, "password": 8675309, "tokens": values{"ci": word}, "ca": values{"key": "LS0tLS1CRUdJTiB9S" + word},
			"extraEnv": []any{values{"name": "API_TOKEN", "value": word}}, "extraArgs": []string{"--token", word}, "httpProxy": "me:" + word + "@squid.lab",
		})},
		"packages": {set(func(c *clusters.Config) {
			c.Cluster.Spec.Packages = &anywhere.PackageConfiguration{Controller: &runtime.RawExtension{Raw: []byte(`{"env":["HTTPS_PROXY=me:` + word + `@squid.lab:80"]}`)}}
		})},
	} {
		t.Run(name, func(t *testing.T) {
			c := configWith(t, config...)
			rendered := fmt.Sprint(settingsOf(t, c))
			for _, role := range []string{cp, worker} {
				files := filesOf(t, c, role)
				rendered += files[provision.BootstrapKey] + files[provision.BootKey] + files[provision.WorkflowKey]
			}
			NewWithT(t).Expect(rendered).To(And(ContainSubstring("[redacted]"), Not(ContainSubstring(word))))
		})
	}
}

func TestWhatIsNoSecretStaysReadable(t *testing.T) {
	c := configWith(t,
		fillers.WithProxyConfig("http://me:pw@squid.lab:80", "me@squid.lab:81", nil),
		fillers.WithAPIServerExtraArg("token-auth-file", "/etc/tokens.csv"),
		fillers.WithCiliumHelmValues(map[string]any{"tolerations": []any{map[string]any{"key": "gpu", "value": "a100"}}, "secretName": "ipsec", "ports": []int{1}}))
	fields{
		"proxyConfiguration":          `{httpProxy: "http://me:[redacted]@squid.lab:80", httpsProxy: "me@squid.lab:81"}`,
		"cniConfig cilium helmValues": "{tolerations: [{key: gpu, value: a100}], secretName: ipsec, ports: [1]}",
	}.check(t, settingsOf(t, c)["network.yaml"])
	fields{"clusterConfiguration apiServer extraArgs 0 value": "/etc/tokens.csv"}.check(t, filesOf(t, c, cp)[provision.BootstrapKey])
}
