package cases

import (
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/settings"
)

func machines() *Def {
	d := New("machines", []Axis{
		{Name: "os", Values: []string{"ubuntu", "redhat"}},
		{Name: "k8s-version", Values: []string{"1.33", "1.34"}, Open: true},
	})
	d.Exclude(map[string]string{"os": "redhat", "k8s-version": "1.33, 1.20"})
	d.AddExtra("old", map[string]string{"k8s-version": "1.28"})
	return &d
}

func parse(t *testing.T, variables string) settings.Settings {
	t.Helper()
	var environ []string
	for _, variable := range strings.Fields(variables) {
		environ = append(environ, "SEATRIAL_"+variable)
	}
	s, err := settings.Parse(environ)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestNarrowing(t *testing.T) {
	const u33, u34, r34, old = "os=ubuntu,k8s-version=1.33", "os=ubuntu,k8s-version=1.34", "os=redhat,k8s-version=1.34", "os=ubuntu,k8s-version=1.28,old"
	for variables, want := range map[string][]string{
		"":                             {u33, u34, r34, old},
		"AXIS_OS=redhat,ubuntu,redhat": {u33, u34, r34, old},
		"AXIS_os=RedHat":               {r34},
		"AXIS_K8S_VERSION=1.34":        {u34, r34},
		"AXIS_K8S_VERSION=1.20":        {"os=ubuntu,k8s-version=1.20"},
		"AXIS_K8S_VERSION=1.28":        {"os=ubuntu,k8s-version=1.28", "os=redhat,k8s-version=1.28", old},
		"AXIS_K8S_VERSION=a/b,1.34,a/b AXIS_OS=redhat": {r34, "os=redhat,k8s-version=a%2Fb"},
	} {
		points, err := new(Registry).Select(machines(), parse(t, variables))
		NewWithT(t).Expect(names(points), err).To(Equal(want), variables)
	}
}

func TestBadSelections(t *testing.T) {
	for variables, want := range map[string]string{
		"AXIS_OS=ubunto":                       `SEATRIAL_AXIS_OS: unknown os "ubunto" (the choices are ubuntu, redhat); did you mean ubuntu?`,
		"AXIS_OS=ubuntu,suse AXIS_VERSION=1":   `unknown os "suse" (the choices are ubuntu, redhat)` + "\n" + `SEATRIAL_AXIS_VERSION: unknown axis "VERSION" (the choices are K8S_VERSION, OS); did you mean K8S_VERSION?`,
		"AXIS_OS=redhat AXIS_K8S_VERSION=1.33": "leaves no case; the choices are os: ubuntu, redhat; k8s-version: 1.33, 1.34 or any other; some combinations are excluded",
		"AXIS_K8S_VERSION=a\x1bb":              "control character",
		"SHARD=5/5":                            "shard 5/5 is empty, as there are only 4 cases",
	} {
		g := NewWithT(t)
		_, err := new(Registry).Select(machines(), parse(t, variables))
		g.Expect(err).To(MatchError(ContainSubstring(want)), variables)
		g.Expect(err).NotTo(MatchError(ErrElsewhere))
	}
}

func TestSeveralMatrices(t *testing.T) {
	disks := New("disks", []Axis{{Name: "os", Values: []string{"ubuntu", "suse"}}, {Name: "disk", Values: []string{"ssd"}}})
	var r Registry
	r.Add(machines())
	r.Add(&disks)
	const skipped, failed = -1, -2
	for variables, want := range map[string][2]int{
		"AXIS_DISK=ssd":                        {4, 2},
		"AXIS_OS=suse,redhat":                  {1, 1},
		"AXIS_OS=suse":                         {skipped, 1},
		"SHARD=4/4":                            {1, skipped},
		"SHARD=5/5":                            {failed, failed},
		"AXIS_DISK=hdd":                        {failed, failed},
		"AXIS_RAM=1":                           {failed, failed},
		"AXIS_OS=redhat AXIS_K8S_VERSION=1.33": {failed, failed},
	} {
		for i, d := range []*Def{machines(), &disks} {
			points, err := r.Select(d, parse(t, variables))
			got := len(points)
			if errors.Is(err, ErrElsewhere) {
				got = skipped
			} else if err != nil {
				got = failed
			}
			if got != want[i] {
				t.Errorf("%s gives %s %d, want %d (error: %v)", variables, d.Name, got, want[i], err)
			}
		}
	}
}

func TestBadDefinitions(t *testing.T) {
	axis := func(name string, values ...string) Axis { return Axis{Name: name, Values: values} }
	for want, change := range map[string]func(*Def){
		`matrix name "a b"`:             func(d *Def) { *d = New("a b", d.Axes) },
		"no axis":                       func(d *Def) { *d = New("m", nil) },
		`axis name "a=b"`:               func(d *Def) { *d = New("m", []Axis{axis("a=b", "x")}) },
		"variable SEATRIAL_AXIS_A_B":    func(d *Def) { *d = New("m", []Axis{axis("a-b", "x"), axis("A_b", "x")}) },
		"axis a has no value":           func(d *Def) { *d = New("m", []Axis{axis("a")}); d.AddExtra("e", nil) },
		`value "X" twice`:               func(d *Def) { *d = New("m", []Axis{axis("a", "x", "X")}) },
		`value "x,y"`:                   func(d *Def) { *d = New("m", []Axis{axis("a", "x,y")}) },
		`exclusion: unknown axis "oss"`: func(d *Def) { d.Exclude(map[string]string{"oss": "redhat"}) },
		`exclusion: unknown os "suse"`:  func(d *Def) { d.Exclude(map[string]string{"os": "suse"}) },
		"exclusion: it names no axis":   func(d *Def) { d.Exclude(nil) },
		"old: the name is taken":        func(d *Def) { d.AddExtra("old", nil) },
		"one value of axis os":          func(d *Def) { d.AddExtra("e", map[string]string{"os": "ubuntu,redhat"}) },
		"exclusions leave no case":      func(d *Def) { d.Extras = nil; d.ExcludeFunc(func(Point) bool { return true }) },
	} {
		d := machines()
		change(d)
		NewWithT(t).Expect(new(Registry).Select(d, settings.Settings{})).Error().To(MatchError(ContainSubstring(want)))
	}
}

var targets = []Target{
	{Backend: "envtest", K8sVersion: "1.33", Shards: 2},
	{Backend: "envtest", K8sVersion: "v1.34"},
	{Backend: "kind", K8sVersion: "1.34", Shards: 9, Only: map[string]string{"os": "redhat"}},
}

func TestJobs(t *testing.T) {
	for variables, want := range map[string]string{
		"":                                       "envtest-1.33-1of2 envtest-1.33-2of2 envtest-1.34-1of1 kind-1.34-1of1",
		"BACKEND=kind":                           "kind-1.34-1of1",
		"K8S_VERSION=1.34.3":                     "envtest-1.34.3-1of1 kind-1.34.3-1of1",
		"AXIS_OS=ubuntu":                         "envtest-1.33-1of2 envtest-1.33-2of2 envtest-1.34-1of1",
		"AXIS_OS=redhat":                         "envtest-1.33-1of1 envtest-1.34-1of1 kind-1.34-1of1",
		"SHARD=2/3":                              "envtest-1.33-2of3 envtest-1.34-2of3",
		"AXIS_K8S_VERSION=1.35 K8S_VERSION=1.34": "envtest-1.34-1of1 kind-1.34-1of1",
	} {
		g := NewWithT(t)
		jobs, err := new(Registry).Jobs(machines(), targets, parse(t, variables))
		g.Expect(err).NotTo(HaveOccurred())
		var got []string
		for _, job := range jobs {
			got = append(got, job.Name)
		}
		g.Expect(strings.Join(got, " ")).To(Equal(want), variables)
	}
}

func TestTheJobsOfATargetRunEachCaseOnce(t *testing.T) {
	g := NewWithT(t)
	jobs, err := new(Registry).Jobs(machines(), targets, parse(t, "AXIS_K8S_VERSION=1.34,1.35"))
	g.Expect(err).NotTo(HaveOccurred())
	ran := map[string][]string{}
	for _, job := range jobs {
		var environ []string
		for name, value := range job.Env {
			environ = append(environ, name+"="+value)
		}
		s, err := settings.Parse(environ)
		g.Expect(err).NotTo(HaveOccurred())
		points, err := new(Registry).Select(machines(), s)
		g.Expect(err).NotTo(HaveOccurred())
		ran[s.Backend+s.K8sVersion] = append(ran[s.Backend+s.K8sVersion], names(points)...)
	}
	redhat := []string{"os=redhat,k8s-version=1.34", "os=redhat,k8s-version=1.35"}
	g.Expect(ran["kind1.34"]).To(ConsistOf(redhat))
	g.Expect(ran["envtest1.33"]).To(ConsistOf(append(redhat, "os=ubuntu,k8s-version=1.34", "os=ubuntu,k8s-version=1.35")))
}

func TestBadJobs(t *testing.T) {
	one := func(change func(*Target)) []Target {
		target := targets[0]
		change(&target)
		return []Target{target}
	}
	for want, c := range map[string]struct {
		variables string
		targets   []Target
	}{
		"the targets are envtest 1.33; envtest 1.34; kind 1.34 os=redhat": {"K8S_VERSION=1.3", targets},
		"leave no job":       {"BACKEND=kind AXIS_OS=ubuntu", targets},
		`unknown os "suse"`:  {"AXIS_OS=suse", targets},
		"need a target":      {},
		"two targets":        {"", []Target{targets[0], targets[0]}},
		"want a version":     {"", one(func(t *Target) { t.K8sVersion = "latest" })},
		`backend name ""`:    {"", one(func(t *Target) { t.Backend = "" })},
		"-1 shards":          {"", one(func(t *Target) { t.Shards = -1 })},
		`unknown axis "cpu"`: {"", one(func(t *Target) { t.Only = map[string]string{"cpu": "arm"} })},
		"cannot run any":     {"", one(func(t *Target) { t.Only = map[string]string{"os": "redhat", "k8s-version": "1.33"} })},
	} {
		NewWithT(t).Expect(new(Registry).Jobs(machines(), c.targets, parse(t, c.variables))).Error().To(MatchError(ContainSubstring(want)))
	}

	g, big := NewWithT(t), sized(20, 20)
	g.Expect(new(Registry).Jobs(big, one(func(t *Target) { t.Shards = 256 }), settings.Settings{})).To(HaveLen(256))
	g.Expect(new(Registry).Jobs(big, one(func(t *Target) { t.Shards = 257 }), settings.Settings{})).Error().To(MatchError(ContainSubstring("257 jobs")))
}
