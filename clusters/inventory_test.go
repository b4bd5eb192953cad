package clusters_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/desired"
	"github.com/seatrial/seatrial/internal/madeup"
)

// exported is what testdata/exports/hardware.yaml lists.
func exported() []hardware.Machine {
	return []hardware.Machine{{
		Hostname: "cp-1", IPAddress: "10.20.0.21", Netmask: "255.255.255.0", Gateway: "10.20.0.1", Nameservers: []string{"10.20.0.2", "10.20.0.3"},
		MACAddress: "02:ab:00:00:00:01", Disk: "/dev/sda", OtherDisks: []string{"/dev/sdb"}, BMCRef: "bmc-cp-1",
		Labels:      map[string]string{"rack": "a", "type": "cp", hardware.OwnerLabel: "harbour-7xk2p", hardware.OwnerNamespaceLabel: "eksa-system"},
		OtherFields: `{"spec":{"interfaces":[{"netboot":{"allowPXE":false}}],"metadata":{"instance":{"state":"provisioned"}}}}`,
	}, {
		Hostname: "spare-1", IPAddress: "10.20.0.31", Netmask: "255.255.255.0", Gateway: "10.20.0.1", Nameservers: []string{"10.20.0.2"},
		MACAddress: "02:ab:00:00:00:11", Disk: "/dev/nvme0n1", VLANID: "200", Labels: map[string]string{"type": "worker"},
	}}
}

func rufio(name, host, secret string) string {
	return doc("bmc.tinkerbell.org/v1alpha1", "Machine", name, fmt.Sprintf("spec: {connection: {host: %q, authSecretRef: {name: %s}}}", host, secret))
}

// login has the password hush-login.
func login(name string) string {
	return doc("v1", "Secret", name, "data: {username: cm9vdA==, password: aHVzaC1sb2dpbg==}")
}

// loadAll ignores the error, which the tests find among the findings.
func loadAll(c *clusters.Config, sources ...clusters.Source) *clusters.Config {
	_ = clusters.Loader{}.Load(c, sources...)
	return c
}

func asJSON(t *testing.T, text string) string {
	t.Helper()
	var value any
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	data, err := json.MarshalIndent(value, "", "    ")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAnExportIsAnInventory(t *testing.T) {
	text := sample(t, "exports/hardware.yaml")
	for name, s := range map[string]clusters.Source{
		"YAML":              source("e.yaml", text),
		"JSON":              source("e.json", asJSON(t, text)),
		"a typed List":      source("e.yaml", strings.NewReplacer("apiVersion: v1\n", "apiVersion: tinkerbell.org/v1alpha1\n", "kind: List", "kind: HardwareList").Replace(text)),
		"as the inventory":  {Name: "e.yaml", Reader: strings.NewReader(text), CSV: true},
		"on standard input": {Name: "-", Reader: strings.NewReader(asJSON(t, text)), CSV: true},
	} {
		t.Run(name, func(t *testing.T) {
			c := loadAll(new(clusters.Config), s)
			expectFindings(t, check.Create(c))
			if diff := cmp.Diff(&clusters.Config{Hardware: exported()}, c, ignoreOrigin); diff != "" {
				t.Error(diff)
			}
			if !c.Hardware[0].HasBMC() || c.Hardware[1].HasBMC() {
				t.Error("only bmcRef proves a BMC")
			}
		})
	}
}

func TestWhatIsNamedAsTheInventory(t *testing.T) {
	named := func(text string) *clusters.Config {
		return loadAll(new(clusters.Config), clusters.Source{Name: "h.yaml", Reader: strings.NewReader(text), CSV: true})
	}
	if c := named(sample(t, "hardware.csv")); len(c.Hardware) != 5 {
		t.Errorf("a CSV of another name: %v", c.Findings())
	}
	if c := named("apiVersion: v1\nitems: []\nkind: List\n"); c.Hardware == nil || len(c.Findings()) > 0 {
		t.Errorf("an export of no machines: %v, %v", c.Hardware, c.Findings())
	}
	expectFindings(t, named(sample(t, "cluster.yaml")).Findings(), "1 error csv-columns: nor a Hardware object")
	expectFindings(t, named(login("bmc-a-auth")+cluster("a")).Findings(), "6 warning doc-left-out: 1 document (Cluster) is left out")
}

func TestPositionsInAnExport(t *testing.T) {
	c := loadAll(new(clusters.Config), source("e.yaml", sample(t, "exports/hardware.yaml")), source("b.yaml", rufio("bmc-cp-1", "10.20.1.1", "bmc-cp-1-auth")+login("bmc-cp-1-auth")))
	for path, want := range map[string]string{
		"[cp-1]": "e.yaml:3", "[cp-1].hostname": "e.yaml:18", "[cp-1].ip_address": "e.yaml:34", "[cp-1].mac": "e.yaml:38", "[cp-1].disk": "e.yaml:27",
		"[cp-1].other_disks[0]": "e.yaml:28", "[cp-1].nameservers": "e.yaml:39", "[cp-1].nameservers[1]": "e.yaml:41",
		"[cp-1].labels": "e.yaml:13", "[cp-1].labels[type]": "e.yaml:15", "[cp-1].vlan_id": "e.yaml:30", "[spare-1].vlan_id": "e.yaml:76",
		"[cp-1].bmc_ip": "b.yaml:4", "[cp-1].bmc_password": "b.yaml:9",
	} {
		if file, line := c.Position("hardware" + path); fmt.Sprint(file, ":", line) != want {
			t.Errorf("%s is at %s:%d, want %s", path, file, line, want)
		}
	}
}

func TestMistakesInAnExport(t *testing.T) {
	for name, test := range map[string]struct {
		from, to string
		want     []string
	}{
		"an address":             {"10.20.0.31", "10.20.0.301", []string{`70 error csv-ip: dhcp.ip.address "10.20.0.301" is not`}},
		"a repeated address":     {"10.20.0.31", "10.20.0.21", []string{"70 error csv-dup-ip: already used at e.yaml:34"}},
		"a label":                {"type: cp", "type: c p", []string{"15 error csv-labels: value"}},
		"no nameservers":         {"name_servers:\n        - 10.20.0.2\n        vlan", "vlan", []string{"68 error csv-nameservers: [10.0.0.2, 10.0.0.3]"}},
		"no id":                  {"id: 02:ab:00:00:00:11", "tags: []", []string{"78 warning csv-mac: spec.metadata.instance.id is empty"}},
		"a number for text":      {`"200"`, "200", []string{"76 warning doc-form: vlan_id"}},
		"a repeated key":         {"family: 4", "address: 10.20.0.29", []string{"35 warning doc-duplicate: line 34"}},
		"text for a list":        {"disks:\n    - device: /dev/nvme0n1", "disks: hush", []string{"65 error doc-syntax: spec.disks is text; make it a list"}},
		"a list for text":        {"type: worker", "hush: [hush]", []string{"60 error doc-syntax: a value of metadata.labels is a list"}},
		"a slip in the kind":     {"kind: Hardware\n  metadata:\n    labels", "kind: Hardwre\n  metadata:\n    labels", []string{"57 error doc-kind: Hardware?"}},
		"a kind in wide letters": {"kind: Hardware", "kind: Ｈａｒｄｗａｒｅ", []string{"4 error doc-kind: Hardware?"}},
		"another version":        {"status: {}\n- apiVersion: tinkerbell.org/v1alpha1", "status: {}\n- apiVersion: tinkerbell.org/v1", []string{"56 error doc-api-version: v1alpha1"}},
		"endless disks":          {"- device: /dev/sdb", strings.Repeat("- {}\n    ", 300), []string{"3 error doc-limit: more than 200"}},
		"userData as keys":       {"userData: |\n      #cloud-config", "hush: 1\n    hush: 2\n    userData:", nil},
		"userData as syntax":     {"userData: |", "userData: *hush", []string{"50 error doc-syntax: alias"}},
	} {
		t.Run(name, func(t *testing.T) {
			c, found := read(t, "e.yaml", strings.Replace(sample(t, "exports/hardware.yaml"), test.from, test.to, 1))
			expectFindings(t, found, test.want...)
			if text := fmt.Sprintf("%#v %#v", found, c.Hardware); strings.Contains(text, "hush") {
				t.Errorf("a secret is in %s", text)
			}
		})
	}
}

func TestMachinesThatWereNotReadAreNotCalledTooFew(t *testing.T) {
	for _, broken := range []string{"disks: 7\n    was:", "disks: ["} {
		text := strings.Replace(sample(t, "exports/hardware.yaml"), "disks:", broken, 1) + "---\n" + marshalObjects(t, madeup.Machines(nil, "other", 1))
		found := check.Create(loadAll(new(clusters.Config), clusters.Source{Name: "testdata/cluster.yaml"}, source("e.yaml", text))).Errors()
		if len(found) != 1 || found[0].Rule != "doc-syntax" {
			t.Errorf("%q gives %q", broken, found)
		}
	}
}

func TestABMCIsJoinedWithWhatIsThere(t *testing.T) {
	const whole = "10.20.1.1 root hush-login "
	machine := rufio("eksa-system/bmc-cp-1", "10.20.1.1", "bmc-cp-1-auth")
	for name, test := range map[string]struct {
		text, want string
		findings   []string
	}{
		"a Machine and its Secret":   {text: machine + login("bmc-cp-1-auth"), want: whole},
		"a Secret of any name":       {text: login("shared") + rufio("bmc-cp-1", "10.20.1.1", "shared"), want: whole},
		"stringData":                 {text: machine + doc("v1", "Secret", "bmc-cp-1-auth", "stringData: {username: root, password: hush-login}"), want: whole},
		"no Secret":                  {text: machine, want: "10.20.1.1   bmc-cp-1"},
		"an encrypted Secret":        {text: machine + doc("v1", "Secret", "bmc-cp-1-auth", "data: {password: 'ENC[hush]'}\nsops: {version: x}"), want: "10.20.1.1   bmc-cp-1"},
		"a host name":                {text: rufio("bmc-cp-1", "ilo.example.com", "bmc-cp-1-auth") + login("bmc-cp-1-auth"), want: "ilo.example.com root hush-login bmc-cp-1"},
		"another namespace":          {text: rufio("x/bmc-cp-1", "10.20.1.1", "bmc-cp-1-auth"), want: "   bmc-cp-1"},
		"a Machine that none names":  {text: rufio("bmc-spare-1", "", "bmc-spare-1-auth") + login("bmc-spare-1-auth"), want: "   bmc-cp-1"},
		"a Secret without password":  {machine + doc("v1", "Secret", "bmc-cp-1-auth", "data: {username: cm9vdA==}"), "10.20.1.1 root  ", []string{"9 error csv-bmc-credentials: data.password is empty"}},
		"a password that is no code": {machine + doc("v1", "Secret", "bmc-cp-1-auth", "data: {password: hush!}"), "10.20.1.1   bmc-cp-1", []string{"9 error doc-syntax: data.password is not text in base64"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := loadAll(new(clusters.Config), source("b.yaml", test.text), source("e.yaml", sample(t, "exports/hardware.yaml")))
			expectFindings(t, c.Findings(), test.findings...)
			m := c.Hardware[0]
			if got := strings.Join([]string{m.BMCIPAddress, m.BMCUsername, m.BMCPassword, m.BMCRef}, " "); got != test.want || c.Hardware[1].HasBMC() || len(c.Others) > 0 {
				t.Errorf("got %q, want %q; the spare is %v, and the others are %v", got, test.want, c.Hardware[1], c.Others)
			}
		})
	}
}

func TestABMCThatIsReachedByRPC(t *testing.T) {
	const consumer = "https://me:hush@rpc.example.com/bmc"
	machine := doc("bmc.tinkerbell.org/v1alpha1", "Machine", "bmc-cp-1", "spec: {connection: {host: 10.20.1.1, providerOptions: {rpc: {consumerURL: '"+consumer+"'}}}}")
	rows := source("h.csv", replace("root,s3cret-one", ",")(sample(t, "hardware.csv")))
	c := loadAll(new(clusters.Config), rows, source("e.yaml", sample(t, "exports/hardware.yaml")), source("b.yaml", machine))
	expectFindings(t, c.Findings())
	if got := c.Hardware[0].BMCConsumerURL; got != consumer {
		t.Errorf("the consumer is %q", got)
	}
	if written := marshalObjects(t, c.Hardware[:1]); !strings.Contains(written, "consumerURL: https://me:[redacted]@rpc.example.com/bmc") {
		t.Errorf("the consumer is not written without its password:\n%s", written)
	}

	wrong := source("b.yaml", replace("https://", "")(machine))
	expectFindings(t, loadAll(new(clusters.Config), source("e.yaml", sample(t, "exports/hardware.yaml")), wrong).Findings(), "4 error csv-bmc: has no valid URL")
}

func TestAnObjectKeepsWhatNoColumnHas(t *testing.T) {
	text := strings.NewReplacer(
		"    name: spare-1\n", "    name: spare-1\n    annotations: {bond: lacp, api-token: hush-token}\n",
		"        vlan_id: \"200\"\n", `        vlan_id: "200"
        Iface_Name: eno1
        uefi: no
        lease_time: hush
        arch: aarch64
        arch: x86_64
    - {}
    - netboot: {osie: {kernelParams: [--token, hush-word, quiet]}}
    - dhcp: {mac: "02:ab:00:00:00:12", vlan_id: 300}
      netboot: {ipxe: {contents: hush-script, url: "https://me:hush@example.com/boot"}}
    vendorData: hush-vendor
`,
		"        id: 02:ab:00:00:00:11\n", "        id: 02:ab:00:00:00:11\n        tags: [gpu]\n        userdata: hush-data\n        crypted_root_password: hush-hash\n",
	).Replace(sample(t, "exports/hardware.yaml"))
	c, found := read(t, "e.yaml", text)
	expectFindings(t, found)
	const want = `{"metadata":{"annotations":{"api-token":"[redacted]","bond":"lacp"}},"spec":{"interfaces":[{"dhcp":{"iface_name":"eno1","uefi":false}},` +
		`{},{"netboot":{"osie":{"kernelParams":["--token","[redacted]","quiet"]}}},` +
		`{"dhcp":{"mac":"02:ab:00:00:00:12","vlan_id":"300"},"netboot":{"ipxe":{"url":"https://me:[redacted]@example.com/boot"}}}],"metadata":{"instance":{"tags":["gpu"]}}}}`
	if got := c.Hardware[1].OtherFields; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	again, _ := read(t, "again.yaml", marshalObjects(t, c.Hardware))
	if diff := cmp.Diff(c.Hardware, again.Hardware); diff != "" {
		t.Errorf("the objects that are written differ: %s", diff)
	}
}

func TestAnObjectKeepsPublicKeysAndNoCopyOfItself(t *testing.T) {
	const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAKghirGNHmq9SeAVgCp ops@example.com"
	text := strings.NewReplacer(
		"    name: spare-1\n", `    name: spare-1
    annotations:
      kapp.k14s.io/original: '{"kind":"Hardware","spec":{"userData":"hush"}}'
      example.com/before: "kind: Hardware\nspec:\n  userData: hush\n"
      objectset.rio.cattle.io/applied: H4sIAAAAAAAA/hush
`,
		"        id: 02:ab:00:00:00:11\n", "        id: 02:ab:00:00:00:11\n        ssh_keys: ["+key+", '-----BEGIN PRIVATE KEY----- hush']\n",
	).Replace(sample(t, "exports/hardware.yaml"))
	c, found := read(t, "e.yaml", text)
	expectFindings(t, found)
	const want = `{"spec":{"metadata":{"instance":{"ssh_keys":["` + key + `","-----BEGIN PRIVATE KEY----- [redacted]"]}}}}`
	if got := c.Hardware[1].OtherFields; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSecretsOfAnExportAreOnlyWrittenBack(t *testing.T) {
	applied := "metadata:\n  annotations: {kubectl.kubernetes.io/last-applied-configuration: hush-cluster}\n"
	c := new(clusters.Config)
	for _, text := range []string{
		login("early") + login("unrelated"), sample(t, "exports/hardware.yaml"), sample(t, "exports/hardware.yaml"),
		rufio("bmc-cp-1", "10.20.1.1", "early") + rufio("bmc-x", "10.20.1.2", "late") + login("bmc-x-auth"), login("late"),
		strings.Replace(sample(t, "cluster.yaml"), "metadata:\n", applied, 1),
	} {
		expectFindings(t, loadAll(c, source("f.yaml", text)).Findings())
	}
	if len(c.Others) != 1 || c.Others[0].GetName() != "unrelated" {
		t.Errorf("the others are %v", c.Others)
	}
	if shown, err := json.Marshal([]any{c, desired.Declared(c)}); err != nil || strings.Contains(string(shown), "hush") {
		t.Errorf("%v: %s", err, shown)
	}
	written := marshal(t, c)
	for part, count := range map[string]int{"hush-user-data": 1, "hush-applied": 1, "hush-cluster": 1, "kind: Hardware": 2, "kind: Secret": 4, "connection:": 2} {
		if got := strings.Count(written, part); got != count {
			t.Errorf("%q is written %d times, want %d", part, got, count)
		}
	}
	if again, _ := read(t, "f.yaml", written); marshal(t, again) != written || len(again.Hardware) != 2 {
		t.Errorf("what was written does not load as it was:\n%s", written)
	}
}

func TestARowAndItsObjectAreOneMachine(t *testing.T) {
	rows, objects := sample(t, "hardware.csv"), sample(t, "exports/hardware.yaml")
	want := exported()[0]
	want.BMCRef, want.BMCIPAddress, want.BMCUsername, want.BMCPassword = "", "10.20.1.1", "root", "s3cret-one"
	for _, sources := range [][]clusters.Source{
		{source("h.csv", rows), source("e.yaml", objects)},
		{source("e.yaml", objects), source("h.csv", rows), source("copy.csv", rows), source("copy.yaml", objects)},
	} {
		c := loadAll(new(clusters.Config), sources...)
		expectFindings(t, c.Findings())
		if diff := cmp.Diff(want, c.Hardware[0]); diff != "" || len(c.Hardware) != 6 {
			t.Error(len(c.Hardware), diff)
		}
		if file, line := c.Position("hardware[cp-1].bmc_ip"); file != "h.csv" || line != 2 {
			t.Error(file, line)
		}
	}

	moved := replace("10.20.0.21", "10.20.0.99")(rows)
	c := loadAll(new(clusters.Config), source("h.csv", moved), source("e.yaml", objects))
	expectFindings(t, c.Findings(), "2 warning doc-duplicate: e.yaml:34, where its ip_address column differs, and that one counts because the machine is in use")
	free := loadAll(new(clusters.Config), source("h.csv", moved), source("e.yaml", replace("ownerName:", "was:")(objects)))
	expectFindings(t, free.Findings(), "34 warning doc-duplicate: h.csv:2")
	if c.Hardware[0].IPAddress != "10.20.0.21" || free.Hardware[0].IPAddress != "10.20.0.99" || free.Hardware[0].OtherDisks == nil {
		t.Error(c.Hardware[0], free.Hardware[0])
	}

	later := loadAll(loadAll(new(clusters.Config), source("e.yaml", objects)), source("h.csv", moved))
	if m := later.Hardware[1]; m.IPAddress != "10.20.0.99" || m.Owner() != "harbour-7xk2p" {
		t.Errorf("a later CSV gives %+v", m)
	}
	twice := loadAll(new(clusters.Config), source("e.yaml", objects+"---\n"+objects), source("h.csv", rows))
	if found := twice.Findings(); len(found) == 0 || found[0].Rule != "csv-dup-hostname" {
		t.Errorf("a file that repeats its machines gives %q", found)
	}
}

func marshalObjects(t *testing.T, machines []hardware.Machine) string {
	t.Helper()
	var documents []string
	for _, object := range hardware.Objects(machines) {
		data, err := yaml.Marshal(object.DeepCopy())
		if err != nil {
			t.Fatal(err)
		}
		documents = append(documents, string(data))
	}
	return strings.Join(documents, "---\n")
}

func TestObjectsLoadAsTheirMachines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(choices ...string) (chosen []string) {
		for range random.IntN(3) {
			chosen = append(chosen, choices[random.IntN(len(choices))])
		}
		return chosen
	}
	machines := madeup.Machines(nil, hardware.Worker, 60)
	for i := range machines {
		m := &machines[i]
		m.Nameservers = append(m.Nameservers, some("10.0.0.2", "fd00::2")...)
		m.OtherDisks, m.VLANID = some("/dev/sdb", "/dev/nvme1n1"), strings.Join(some("1", "07"), "")
		for _, key := range some("rack", "example.com/tier", "y", hardware.OwnerLabel) {
			m.Labels[key] = strings.Join(some("yes", "1.10", "null", "0x1F"), "")
		}
		switch random.IntN(5) {
		case 0:
			m.BMCIPAddress, m.BMCUsername, m.BMCPassword = "", "", ""
		case 1:
			m.BMCIPAddress, m.BMCRef = "", "board-"+m.Hostname
		case 2:
			m.Labels = nil
		}
	}
	written := marshalObjects(t, machines)
	if strings.Contains(written, "made-up-password") || strings.Contains(written, "kind: Secret") {
		t.Error("a login is written")
	}
	for i := range machines {
		if m := &machines[i]; m.BMCIPAddress != "" {
			m.BMCRef = "bmc-" + m.Hostname
		}
		machines[i].BMCUsername, machines[i].BMCPassword = "", ""
	}
	c, found := read(t, "h.yaml", written)
	expectFindings(t, found)
	if diff := cmp.Diff(machines, c.Hardware); diff != "" {
		t.Error(diff)
	}
}

// A long List is parsed an item at a time, and must come to the same as a short one.
func TestALongExport(t *testing.T) {
	text := strings.Replace(sample(t, "exports/hardware.yaml"), "hush-user-data", strings.Repeat("x", 300<<10), 1)
	inJSON := asJSON(t, text)
	above := func(part string) string { return inJSON[:strings.Index(inJSON, part)] }
	lineOf := func(part string) string { return fmt.Sprint(strings.Count(above(part), "\n") + 1) }
	body := text[strings.Index(text, "- api"):strings.Index(text, "kind: List")]
	for name, test := range map[string]struct {
		text     string
		machines int
		want     []string
	}{
		"YAML":          {text, 2, nil},
		"indented":      {"kind: List\nitems:\n# all\n\n  " + replace("\n", "\n  ")(body), 2, nil},
		"JSON":          {inJSON, 2, nil},
		"anchors":       {strings.Replace(replace("netmask: 255.255.255.0", "netmask: *m")(text), "*m", "&m 255.255.255.0", 1), 2, nil},
		"a wrong value": {"# 1\n" + configMap("a") + replace("10.20.0.31", "x")(text), 2, []string{"76 error csv-ip: address"}},
		"one in JSON":   {replace("10.20.0.31", "x")(inJSON), 2, []string{lineOf("10.20.0.31") + " error csv-ip: address"}},
		"a broken item": {replace("    name: spare-1", "\tname: spare-1")(text), 1, []string{"61 error doc-syntax: tabs"}},
		"JSON cut off":  {above(`"spare-1"`), 0, []string{lineOf(`"spare-1"`) + " error doc-syntax: does not parse"}},
	} {
		t.Run(name, func(t *testing.T) {
			c, found := read(t, "e.yaml", test.text)
			expectFindings(t, found, test.want...)
			if len(c.Hardware) != test.machines || test.want == nil && !cmp.Equal(c.Hardware, exported()) {
				t.Errorf("the machines are %+v", c.Hardware)
			}
		})
	}
}

func TestOnlyAnExportMayBeLarge(t *testing.T) {
	c, found := read(t, "e.yaml", sample(t, "exports/hardware.yaml")+"---\n"+strings.Repeat(" ", 9<<20))
	if len(c.Hardware) != 2 || len(found) > 0 {
		t.Error(c.Hardware, found)
	}
}

func TestALiveExportHasNoFindings(t *testing.T) {
	c := load(t, "testdata/exports/cluster.yaml")
	expectFindings(t, c.Findings())
	if c.Cluster == nil || c.Datacenter == nil || len(c.MachineConfigs) != 1 || c.OIDC() == nil || c.AWSIam() == nil || c.Flux() == nil || len(c.Templates) != 1 {
		t.Errorf("%+v", c)
	}
	if err := (clusters.Loader{Strict: true}).Load(new(clusters.Config), source("l.json", asJSON(t, sample(t, "exports/cluster.yaml")))); err != nil {
		t.Error(err)
	}
}
