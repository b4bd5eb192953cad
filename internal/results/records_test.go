package results

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// The first release wrote testdata/version1: the records, and the results.json that it made of them.
// Only a path in a message was changed. Do not write them anew.
func TestRecordsOfTheFirstReleaseOpenWhole(t *testing.T) {
	for _, name := range []string{"passed", "failed"} {
		g, dir := NewWithT(t), filepath.Join("testdata", "version1", name)
		want, err := os.ReadFile(dir + ".json")
		g.Expect(err).NotTo(HaveOccurred())
		report := merge(t, dir)
		g.Expect(report.Notes).To(ContainElement(ContainSubstring("recorded by an earlier release")))
		report.Notes = nil
		g.Expect(json.Marshal(report)).To(MatchJSON(want))
	}
}

// stored writes a record in which every case passed. The head holds more fields of its plan.
func stored(t *testing.T, dir, head string, cases ...string) {
	t.Helper()
	var planned []string
	var outcomes string
	for _, name := range cases {
		planned = append(planned, `{"name":"`+name+`"}`)
		outcomes += `{"case":"` + name + `","status":"pass"}` + "\n"
	}
	g := NewWithT(t)
	file, err := os.CreateTemp(dir, "*"+logSuffix)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(file.WriteString(`{"plan":{` + head + `,"cases":[` + strings.Join(planned, ",") + "]}}\n" + outcomes)).Error().To(Succeed())
	g.Expect(file.Close()).To(Succeed())
}

func TestShardsMustAddUp(t *testing.T) {
	const (
		one, two = `"shard":"1/2","matrix":"m"`, `"shard":"2/2","matrix":"m"`
		whole    = `,"began":"2030-01-01T00:00:00Z","whole":{"count":2,"digest":"d"}`
	)
	for name, c := range map[string]struct {
		records map[string]string
		want    string
	}{
		"old ones that do":        {map[string]string{one: "a b", two: "c"}, ""},
		"old, one lost a matrix":  {map[string]string{one: "a", two: "b", `"shard":"1/2","matrix":"second"`: "a"}, "never ran its cases of  / second"},
		"old, with a case twice":  {map[string]string{one: "a b", two: "b c"}, "shard 1 has the case b too"},
		"old, of unlike sizes":    {map[string]string{one: "a b c", two: "d"}, "this one has 1, and shard 1 has 3"},
		"an old and a new one":    {map[string]string{one: "a", two + whole: "b"}, ""},
		"one planned nothing":     {map[string]string{one + whole: "a", two + `,"began":"2030-01-01T00:00:00Z"`: ""}, "this one had none"},
		"of one workflow run":     {map[string]string{one + whole + `,"workflow":"7"`: "a", two + whole + `,"workflow":"7"`: "b"}, ""},
		"of two workflow runs":    {map[string]string{one + whole + `,"workflow":"6"`: "a", two + whole + `,"workflow":"7"`: "b"}, "come from different runs"},
		"another backend differs": {map[string]string{one: "a", two: "b", `"backend":"kind","matrix":"other"`: "a"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			for head, cases := range c.records {
				stored(t, dir, head, strings.Fields(cases)...)
			}
			for _, expected := range [][]Place{nil, {{Shard: "1/2"}, {Shard: "2/2"}}} {
				report := merge(t, dir, expected...)
				if c.want == "" {
					g.Expect(report.Status).To(Equal(Pass), "%v", report.Jobs)
				} else {
					g.Expect(report.Status).To(Equal(Fail))
					g.Expect(report.Jobs).To(ContainElement(HaveField("Problems", ContainElement(ContainSubstring(c.want)))))
				}
			}
		})
	}
}

func TestRecordsFarApartInTimeArePointedOut(t *testing.T) {
	dir := t.TempDir()
	stored(t, dir, `"matrix":"m","began":"2030-01-01T00:00:00Z"`, "a")
	stored(t, dir, `"matrix":"n","began":"2030-01-02T00:00:00Z"`, "a")
	NewWithT(t).Expect(merge(t, dir).Notes).To(ConsistOf(ContainSubstring("may be of an earlier run")))
}

func TestAProcessWithoutAMatrixMakesAJobOnlyByFailing(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	stored(t, dir, `"matrix":"m"`, "a")
	process, err := Watch(dir, Ginkgo, Plan{Place: here, Package: "other"})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(merge(t, dir).Status).To(Equal(Fail))
	g.Expect(process.End()).To(Succeed())
	g.Expect(merge(t, dir).Jobs).To(ConsistOf(HaveField("Status", Pass)))
}

// endless repeats one byte.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestHugeRecordsGetOneShortRefusal(t *testing.T) {
	if testing.Short() {
		t.Skip("files of this size are slow to read under the race detector")
	}
	const plan = `{"plan":{"cases":[{"name":"a"}]}}` + "\n"
	for want, content := range map[string]io.Reader{
		"f:2: the line is longer than 128 MiB":                        io.MultiReader(strings.NewReader(plan), endless('x')),
		"f:1: the line has more than 200000 objects or 3000000 items": strings.NewReader(`{"plan":{"cases":[` + strings.Repeat("{},", maxObjects) + `{}]}}`),
		"f:2: the record is cut short or damaged":                     strings.NewReader(plan + strings.Repeat("bad\n", 100_000)),
		"f:1: the record is cut short or damaged":                     strings.NewReader(`{"plan":{"backend":"` + strings.Repeat("x", 1000) + `"}}`),
		"f:3: the record is cut short or damaged":                     strings.NewReader(plan + "\n" + `{"case":"a","status":"pass","seconds":1e308}`),
	} {
		r, err := parseRecord("f", content)
		NewWithT(t).Expect(r.problems, err).To(ConsistOf(want))
	}
}

func TestAHugeMessageIsCut(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(begin(t, dir, here, "a/iso").End("a/iso", Fail, 0, strings.Repeat("é", maxMessage))).To(Succeed())
	message := merge(t, dir).Suites[0].Cases[0].Message
	g.Expect(len(message) <= maxMessage && strings.HasSuffix(message, "é\n… (cut at 1 MiB)")).To(BeTrue())
}
