package clusters_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/internal/madeup"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func load(t testing.TB, paths ...string) *clusters.Config {
	t.Helper()
	c, err := clusters.Load(paths...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func source(name, text string) clusters.Source {
	return clusters.Source{Name: name, Reader: strings.NewReader(text)}
}

func read(t testing.TB, name, text string) (*clusters.Config, finding.List) {
	t.Helper()
	c := new(clusters.Config)
	if err := (clusters.Loader{}).Load(c, source(name, text)); err != nil && !errors.As(err, new(finding.Finding)) {
		t.Fatal(err)
	}
	return c, c.Findings()
}

// expectFindings compares findings with "line severity rule: part of the message".
func expectFindings(t *testing.T, found finding.List, want ...string) {
	t.Helper()
	ok := len(found) == len(want)
	for i := 0; ok && i < len(want); i++ {
		head, part, _ := strings.Cut(want[i], ": ")
		ok = head == fmt.Sprint(found[i].Line, " ", found[i].Severity, " ", found[i].Rule) && strings.Contains(found[i].Message, part)
	}
	if !ok {
		t.Errorf("got  %q\nwant %q", found, want)
	}
}

func replace(from, to string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, from, to) }
}

func TestSavedFormsReadLikeTheCleanFile(t *testing.T) {
	clean := sample(t, "cluster.yaml")
	want, found := read(t, "c.yaml", clean)
	expectFindings(t, found)
	for name, test := range map[string]struct {
		save func(string) string
		want []string
	}{
		"CRLF":            {replace("\n", "\r\n"), []string{"43 warning doc-form: carriage return"}},
		"CR":              {replace("\n", "\r"), []string{"43 warning doc-form: carriage return"}},
		"BOM":             {func(s string) string { return "\uFEFF" + s }, nil},
		"BOMs after cat":  {replace("---\n", "---\n\uFEFF"), nil},
		"comment on ---":  {replace("---\n", "--- # next\n"), []string{"43 warning doc-form: after ---"}},
		"space on ---":    {replace("---\n", "--- \n"), []string{"43 warning doc-form: after ---"}},
		"empty documents": {func(s string) string { return "---\n---\n" + replace("---\n", "---\n# none\n---\n")(s) + "---\n" }, nil},
		"end markers":     {replace("---\n", "...\n---\n"), nil},
		"unquoted 1.30":   {replace(`"1.30"`, "1.30"), nil},
		"key case":        {strings.NewReplacer("certSans", "certSANS", "kind:", "Kind:", "spec:", "SPEC:").Replace, nil},
		"yes":             {replace("isoBoot: true", "isoBoot: yes"), nil},
		"quoted number":   {replace("count: 3", `count: "3"`), []string{"12 warning doc-form: spec.controlPlaneConfiguration.count"}},
		"quoted in two documents": {strings.NewReplacer("count: 3", `count: "3"`, "isoBoot: true", `isoBoot: "true"`).Replace, []string{
			"12 warning doc-form: count", "51 warning doc-form: isoBoot"}},
		"3.0":       {replace("count: 3", "count: 3.0"), nil},
		"merge key": {replace("    type: cp\n", "    <<: {type: other}\n    type: cp\n"), nil},
		"alias":     {strings.NewReplacer("  name: harbour\nspec:\n  kub", "  name: &n harbour\nspec:\n  kub", "    name: harbour\n", "    name: *n\n").Replace, nil},
		"UTF-16": {func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		}, []string{"1 warning doc-form: UTF-16"}},
	} {
		t.Run(name, func(t *testing.T) {
			got, found := read(t, "-", test.save(clean))
			expectFindings(t, found, test.want...)
			if diff := cmp.Diff(want, got, ignoreOrigin); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestMistakesAreNamedWithTheirLines(t *testing.T) {
	const token = "tok3n-of-the-harbour"
	clean := sample(t, "cluster.yaml")
	whole := func(text string) func(string) string { return func(string) string { return text } }
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%sx]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for name, test := range map[string]struct {
		spoil func(string) string
		want  []string
	}{
		"wrong types, all at once": {strings.NewReplacer("count: 3", "count: three", "\n        - 10.96", " 10.96", "true", "1").Replace, []string{
			"12 error doc-syntax: spec.controlPlaneConfiguration.count is text; make it a whole number",
			"40 error doc-syntax: cidrBlocks is text; make it a list", "50 error doc-syntax: spec.isoBoot is a number"}},
		"fraction": {replace("count: 3", "count: 2.5"), []string{"12 error doc-syntax: whole number"}},
		"overflow": {replace("count: 3", "count: 99999999999999999999"), []string{"12 error doc-syntax: 64 bits"}},
		"two broken documents": {strings.NewReplacer("    endpoint:", "\tendpoint:", "  isoBoot", " isoBoot").Replace, []string{
			"16 error doc-syntax: not tabs", "51 error doc-syntax: indentation"}},
		"no-break spaces":              {replace("  isoBoot", "\u00A0\u00A0isoBoot"), []string{"51 error doc-syntax: no-break"}},
		"no-break space after a colon": {replace("tinkerbellIP: ", "tinkerbellIP:\u00A0"), []string{"49 error doc-syntax: no-break"}},
		"Markdown fence":               {func(s string) string { return "```yaml\n" + s + "```\n" }, []string{"1 error doc-syntax: Markdown", "72 error doc-syntax: Markdown"}},
		"merge conflict":               {replace("  isoBoot", "<<<<<<< HEAD\n  isoBoot"), []string{"51 error doc-syntax: merge conflict"}},
		"full-width kind":              {replace("kind: Cluster", "kind: Ｃｌｕｓｔｅｒ"), []string{"3 error doc-kind: did you mean Cluster?"}},
		"Latin-1":                      {replace("one per rack", "caf\xe9 au lait"), []string{"12 error doc-syntax: UTF-8"}},
		"typographic quotes":           {replace(`"1.30"`, "“1.30”"), []string{"7 error doc-syntax: typographic"}},
		"no separator":                 {replace("true\n---", "true"), []string{"53 error doc-syntax: ---"}},
		"title":                        {func(s string) string { return "My cluster\n---\n" + s }, []string{"1 error doc-syntax: is text"}},
		"empty":                        {whole("# nothing\n"), []string{"0 error doc-syntax: no document"}},
		"binary":                       {whole("PK\x03\x04\x00"), []string{"0 error doc-syntax: not text"}},
		"unknown field":                {replace("certSans", "certSan"), []string{"14 warning doc-unknown-field: did you mean certSans?"}},
		"repeated key":                 {replace("  isoBoot: true", "  isoBoot: false\n  isoboot: true"), []string{"52 warning doc-duplicate: line 51"}},
		"repeated document":            {replace("harbour-worker\nspec", "harbour-cp\nspec"), []string{"63 warning doc-duplicate: c.yaml:53"}},
		"misspelt kind":                {replace("kind: Cluster", "kind: cluster"), []string{"3 error doc-kind: did you mean Cluster?"}},
		"misspelt items":               {whole("{apiVersion: v1, kind: List, itmes: [{}]}"), []string{"1 error doc-syntax: the List has no items"}},
		"misspelt List":                {whole("{apiVersion: v1, kind: list, items: [{}]}"), []string{"1 error doc-kind: did you mean List?"}},
		"no kind":                      {replace("kind: Cluster", "#"), []string{"2 error doc-kind: no kind"}},
		"no apiVersion":                {whole("kind: Cluster\n---\nkind: Secret\n"), []string{"1 error doc-api-version: write apiVersion: anywhere.", "3 error doc-api-version: add one"}},
		"wrong apiVersion":             {whole("kind: Cluster\napiVersion: anywhere.eks.amazonaws.com/v1\n"), []string{"2 error doc-api-version: v1alpha1"}},
		"a foreign Cluster":            {func(s string) string { return s + "---\n" + doc("cluster.x-k8s.io/v1beta1", "Cluster", "a", "") }, nil},
		"a second Cluster": {func(s string) string {
			return s + "---\n" + strings.ReplaceAll(s[:strings.Index(s, "spec:")], "harbour", "dock")
		},
			[]string{`73 error doc-one-cluster: "harbour" at c.yaml:2`}},
		"octal text":       {replace("tier: cold", "tier: 0644"), []string{"29 warning doc-form: labels[example.com/tier]"}},
		"token as alias":   {replace(token, "*"+token), []string{"42 error doc-syntax: starts with *"}},
		"token as tag":     {replace(token, "!"+token), []string{"42 error doc-syntax: starts with !"}},
		"token in a list":  {replace(token, "["+token+"]"), []string{"42 error doc-syntax: is a list"}},
		"token in a key":   {replace(": "+token, ":"+token+":"), []string{"42 warning doc-unknown-field: licenseToken…"}},
		"token as a count": {replace("count: 3", "count: "+token), []string{"12 error doc-syntax: is text"}},
		"bad merge":        {whole("a: {<<: 1}\n"), []string{"1 error doc-syntax: <<"}},
		"alias bomb":       {whole(bomb), []string{"6 error doc-limit: aliases expanded"}},
		"text bomb":        {whole("a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 40) + "]"), []string{"2 error doc-limit: MiB of text"}},
		"alias in itself":  {whole("a: &a [*a]\n"), []string{"1 error doc-limit: contains itself"}},
		"deep":             {whole("a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200)), []string{"1 error doc-limit: 100 levels"}},
		"very deep":        {whole("a: " + strings.Repeat("[", 20000)), []string{"1 error doc-limit: 100 levels"}},
		"large":            {whole(strings.Repeat("#", 8<<20+1)), []string{"0 error doc-limit: 8 MiB"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, found := read(t, "c.yaml", test.spoil(clean))
			expectFindings(t, found, test.want...)
			if text := fmt.Sprintf("%#v", found); strings.Contains(text, token) {
				t.Errorf("the token is in %s", text)
			}
		})
	}
}

func TestStrictMakesErrorsOfUnknownFields(t *testing.T) {
	c := new(clusters.Config)
	err := clusters.Loader{Strict: true}.Load(c, source("x.yaml", sample(t, "extras.yaml")))
	expectFindings(t, c.Findings(), "8 error doc-unknown-field: spec.template has no field owner", "14 error doc-unknown-field: actions[write]")
	if f, ok := errors.AsType[finding.Finding](err); !ok || f.Path != "templates[install].spec.template.owner" {
		t.Errorf("error %v, path %s", err, f.Path)
	}
}

func TestEachKindHasItsField(t *testing.T) {
	c := load(t, "testdata/extras.yaml")
	got := fmt.Sprint(c.Template("install").Spec.Template.Tasks[0].Worker, " ",
		c.Workloads[0].Spec.StatefulSet.Spec.Template.Spec.Containers[0].Resources.Requests.Cpu(), " ",
		fmt.Sprintf("%v ", c.ConfigMaps[0].BinaryData["blob"]), c.Others[0].Object["spec"], c.Cluster == nil)
	if want := "{{.device_1}} 500m [0 1 2] map[id:9007199254740993 version:1.3] true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheDatacenterInUseIsChosen(t *testing.T) {
	const other = "apiVersion: anywhere.eks.amazonaws.com/v1alpha1\nkind: TinkerbellDatacenterConfig\nmetadata: {name: %s}\n"
	c, found := read(t, "c.yaml", fmt.Sprintf(other+"---\n%s---\n"+other, "before", sample(t, "cluster.yaml"), "after"))
	if c.Datacenter.Name != "harbour" || len(c.Others) != 2 || len(found) > 0 {
		t.Error(c.Datacenter.Name, c.Others, found)
	}
}

func TestAJSONListIsItsItems(t *testing.T) {
	c, found := read(t, "c.json", `{"kind": "List", "items": [{"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "\ud83d\ude00\\ud83d"}}]}`)
	expectFindings(t, found)
	if c.ConfigMaps[0].Data["a"] != `😀\ud83d` {
		t.Error(c.ConfigMaps)
	}
}

func TestFilesReplaceWhatNewMadeUp(t *testing.T) {
	for _, paths := range [][]string{
		{"testdata/cluster.yaml"}, {"testdata/cluster.yaml", "testdata/hardware.csv"}, {"testdata/hardware.csv", "testdata/cluster.yaml"},
	} {
		c := clusters.New("prod")
		for _, path := range paths {
			if err := c.Load(path); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(load(t, paths...), c, ignoreOrigin); diff != "" {
			t.Error(paths, diff)
		}
	}
	c := clusters.New("prod")
	if err := c.Load("testdata/extras.yaml"); err != nil || c.Cluster == nil || len(c.MachineConfigs) != 2 || len(c.Hardware) != 2 {
		t.Errorf("a file without a Cluster dropped made-up parts: %v", err)
	}
}

func TestALaterLoadReplacesAndOneLoadReportsRepeats(t *testing.T) {
	c := load(t, "testdata/cluster.yaml", "testdata/hardware.csv")
	before := c.DeepCopy()
	lines := strings.SplitAfter(sample(t, "hardware.csv"), "\n")
	row := lines[0] + strings.Replace(lines[1], "/dev/sda", "/dev/sdb", 1)
	err := clusters.Loader{}.Load(c, source("-", row), source("new.yaml", replace("count: 3", "count: 5")(sample(t, "cluster.yaml"))))
	if err != nil || len(c.Hardware) != 5 || c.Hardware[4].Disk != "/dev/sdb" || c.Cluster.Spec.ControlPlaneConfiguration.Count != 5 || len(c.MachineConfigs) != 2 {
		t.Errorf("%v: %+v", err, c)
	}
	expectFindings(t, c.Findings())
	if file, _ := before.Position("hardware[cp-1].disk"); file != "testdata/hardware.csv" {
		t.Errorf("loading into a Config changed its copy: %s", file)
	}

	c = new(clusters.Config)
	if err := (clusters.Loader{}).Load(c, clusters.Source{Name: "testdata/hardware.csv"}, source("more.csv", row)); err != nil {
		t.Fatal(err)
	}
	expectFindings(t, c.Findings()[:1], "2 error csv-dup-hostname: testdata/hardware.csv:2")
}

func TestAnUnreadableFileIsNoFinding(t *testing.T) {
	c, err := clusters.Load("testdata/cluster.yaml", "testdata/absent.yaml")
	if !errors.Is(err, fs.ErrNotExist) || c.Cluster != nil {
		t.Error(err, c.Cluster)
	}
}

func TestPosition(t *testing.T) {
	c := load(t, "testdata/cluster.yaml", "testdata/hardware.csv").DeepCopy()
	c.Cluster.Spec.ControlPlaneConfiguration.Endpoint.Host = "10.20.0.9"
	c.MachineConfigs[1].Spec.OSImageURL = "https://images.example.com/x.gz"
	c.MachineConfigs[0], c.MachineConfigs[1] = c.MachineConfigs[1], c.MachineConfigs[0]
	c.Hardware = append(c.Hardware[1:], madeup.Machines(c.Hardware, "etcd", 1)...)
	c.Hardware[0].Disk = "sdb"
	const groups = "cluster.spec.workerNodeGroupConfigurations"
	for path, want := range map[string]int{
		"cluster.spec.controlPlaneConfiguration.count":         12,
		"cluster.spec.controlPlaneConfiguration.certSans[0]":   15,
		"cluster.spec.controlPlaneConfiguration.labels[a]":     11,
		"cluster.spec.controlPlaneConfiguration.endpoint.host": 0,
		"cluster.spec.controlPlaneConfiguration":               0,
		groups + "[0].machineGroupRef.name":                    25,
		groups + "[0].name":                                    22,
		groups + "[storage].labels[example.com/tier]":          29,
		"datacenter": 44,
		"machineConfigs[harbour-cp].spec.osFamily":       60,
		"machineConfigs[harbour-cp].spec.osImageURL":     57,
		"machineConfigs[harbour-worker].spec.osImageURL": 0,
		"machineConfigs[absent].spec":                    0,
		"hardware[cp-2].mac":                             3,
		"hardware[cp-2].disk":                            0,
		"hardware[cp-2]":                                 0,
		"hardware[1]":                                    4,
		"hardware[cp-3].labels[rack]":                    4,
		"hardware[etcd-1].mac":                           0,
		"hardware[99]":                                   0,
		"workloads[db]":                                  0,
		"":                                               0,
	} {
		if file, line := c.Position(path); line != want || (file == "") != (want == 0) {
			t.Errorf("%s is at %s:%d, want line %d", path, file, line, want)
		}
	}
	expectFindings(t, c.Findings(), "0 error csv-disk: /dev/sda")
}
