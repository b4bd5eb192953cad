package assign_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/assign"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line, parsed later, may choose another
	_ = flag.Set("rapid.checks", "1000")
	os.Exit(m.Run())
}

// inventory makes the machines a, b, c and so on from their labels.
func inventory(sets ...string) []hardware.Machine {
	machines := make([]hardware.Machine, len(sets))
	for i, set := range sets {
		machines[i] = hardware.Machine{Hostname: string(rune('a' + i)), BMCPassword: "s3cret"}
		machines[i].Labels, _ = labels.ConvertSelectorToLabelsMap(set)
	}
	return machines
}

func term(text string) anywhere.HardwareAffinityTerm {
	selector, err := metav1.ParseToLabelSelector(text)
	if err != nil {
		panic(err)
	}
	return anywhere.HardwareAffinityTerm{LabelSelector: *selector}
}

// demand makes a worker group from required terms separated by " or ", and preferred ones of weight 10, 20 and so on.
func demand(name string, count int, required string, preferred ...string) assign.Demand {
	var affinity anywhere.HardwareAffinity
	for text := range strings.SplitSeq(required, " or ") {
		affinity.Required = append(affinity.Required, term(text))
	}
	for i, text := range preferred {
		affinity.Preferred = append(affinity.Preferred, anywhere.WeightedHardwareAffinityTerm{Weight: int32(10 * (i + 1)), HardwareAffinityTerm: term(text)})
	}
	return assign.Demand{
		Role: hardware.Worker, Group: name, Count: count, Selector: assign.NewSelector(nil, &affinity),
		Software: hardware.Software{KubernetesVersion: "1"}, MaxSurge: 1,
	}
}

func show(assignments []hardware.Assignment, detail func(hardware.Assignment) string) string {
	var all []string
	for _, a := range assignments {
		all = append(all, a.Hostname+detail(a))
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func group(a hardware.Assignment) string   { return ":" + a.Group }
func version(a hardware.Assignment) string { return a.KubernetesVersion }

func TestAssign(t *testing.T) {
	type demands = []assign.Demand
	for name, test := range map[string]struct {
		machines       []hardware.Machine
		demands        demands
		want, shortage string
	}{
		"first rows":       {inventory("t=y", "t=x", "t=x", "t=x"), demands{demand("p", 2, "t=x")}, "b:p c:p", ""},
		"terms add up":     {inventory("t=x", "t=z", "t=y"), demands{demand("p", 2, "t=x or t=y")}, "a:p c:p", ""},
		"expressions":      {inventory("t=x,old=", "t=y", "t=z"), demands{demand("p", 1, "t in (x,y),!old")}, "b:p", ""},
		"preferred":        {inventory("t=x", "t=x,ssd=", "t=x,gpu=", "t=y,gpu="), demands{demand("p", 2, "t=x", "ssd", "gpu")}, "b:p c:p", ""},
		"need before wish": {inventory("t=x,gpu=", "t=x"), demands{demand("p", 1, "t=x", "gpu"), demand("q", 1, "gpu")}, "a:q b:p", ""},
		"a chain of exchanges": {inventory("p=,q=", "q=,r=", "p="),
			demands{demand("p", 1, "p", "q"), demand("q", 1, "q", "r"), demand("r", 1, "r")}, "a:q b:r c:p", ""},
		"too few": {inventory("t=x"), demands{demand("p", 3, "t=x")}, "a:p",
			"worker group p needs 3 machines with t=x, and the inventory has 1; add 2 matching machines, or lower the count"},
		"rivals": {inventory("t=x", "t=y", "t=z"), demands{demand("p", 2, "t=x or t=y"), demand("z", 1, "t=z"), demand("q", 1, "t=x")}, "a:p b:p c:z",
			"worker group q needs 1 machine with t=x, and the inventory has 1, but it competes with worker group p (2 machines with t=x or t=y) " +
				"for a, b: together they need 3 and have 2; add 1 matching machine, or lower the count"},
		"absurd counts": {inventory("t=x"), demands{demand("p", -1, "t=x"), demand("q", 1<<30, "t=x")}, "a:q", "worker group q needs 1073741824"},
	} {
		t.Run(name, func(t *testing.T) {
			plan := assign.Serve(assign.RowsOf(test.machines), test.demands, nil)
			if got := show(plan.Assignments, group); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
			if got := strings.Trim(fmt.Sprint(plan.Shortages), "[]"); !strings.HasPrefix(got, test.shortage) || (got == "") != (test.shortage == "") {
				t.Errorf("got  %s\nwant %s", got, test.shortage)
			}
			if plan.Assignments[0].BMCPassword != "" {
				t.Error("an assignment holds the password")
			}
		})
	}
}

func TestSpares(t *testing.T) {
	plan := assign.Serve(assign.RowsOf(inventory("t=x", "t=x,gpu=", "t=z", "t=x")),
		[]assign.Demand{demand("p", 1, "t=x"), demand("q", 0, "t=x"), demand("r", 0, "gpu"), demand("s", 0, "t=y")}, nil)
	if got := fmt.Sprint(plan.Spares, plan.Unmatched); got != "[{t=x [b d]} {gpu [b]} {t=y []}] [c]" {
		t.Error(got)
	}
}

func TestSelectorString(t *testing.T) {
	malformed := &anywhere.HardwareAffinity{Required: []anywhere.HardwareAffinityTerm{term("a in (b)")}}
	malformed.Required[0].LabelSelector.MatchExpressions[0].Operator = "Near"
	for want, selector := range map[string]assign.Selector{
		"any labels":       {},
		"a=1,b=2":          assign.NewSelector(anywhere.HardwareSelector{"b": "2", "a": "1"}, nil),
		"a=1 or b=2":       demand("", 0, "b=2 or a=1 or b=2", "c").Selector,
		"a malformed term": assign.NewSelector(nil, malformed),
	} {
		if got := selector.String(); got != want || selector.Matches(map[string]string{"a": "1", "b": "2"}) == (want == "a malformed term") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// best tries every assignment. It returns the greatest counts, earlier demands first, then the greatest weight.
func best(machines []hardware.Machine, demands []assign.Demand, weight func(d int, m hardware.Machine) int, score []int) []int {
	if len(machines) == 0 {
		return score
	}
	top := best(machines[1:], demands, weight, score)
	for d, demand := range demands {
		if score[d] < demand.Count && demand.Selector.Matches(machines[0].Labels) {
			next := slices.Clone(score)
			next[d]++
			next[len(demands)] += weight(d, machines[0])
			if next = best(machines[1:], demands, weight, next); slices.Compare(next, top) > 0 {
				top = next
			}
		}
	}
	return top
}

func TestAssignIsAsGoodAsTryingEverything(t *testing.T) {
	key := rapid.SampledFrom([]string{"p", "q", "r", "s"})
	rapid.Check(t, func(t *rapid.T) {
		machines := inventory(rapid.SliceOfN(rapid.Map(rapid.SliceOfN(key, 1, 4), func(keys []string) string {
			return strings.Join(keys, "=,") + "="
		}), 0, 7).Draw(t, "machines")...)
		var demands []assign.Demand
		var preferred [][]string
		for d := range rapid.IntRange(1, 4).Draw(t, "demands") {
			preferred = append(preferred, rapid.SliceOfN(key, 0, 3).Draw(t, "preferred"))
			required := strings.Join(rapid.SliceOfN(key, 1, 2).Draw(t, "required"), " or ")
			demands = append(demands, demand(fmt.Sprint(d), rapid.IntRange(0, 3).Draw(t, "count"), required, preferred[d]...))
		}
		weight := func(d int, m hardware.Machine) (total int) {
			for i, key := range preferred[d] {
				if labels.Set(m.Labels).Has(key) {
					total += 10 * (i + 1)
				}
			}
			return total
		}
		plan := assign.Serve(assign.RowsOf(machines), demands, nil)
		score, seen := make([]int, len(demands)+1), map[string]bool{}
		for _, a := range plan.Assignments {
			d := int(a.Group[0] - '0')
			if seen[a.Hostname] || !demands[d].Selector.Matches(a.Labels) {
				t.Fatalf("%s cannot serve %s", a.Hostname, a.Group)
			}
			seen[a.Hostname] = true
			score[d]++
			score[len(demands)] += weight(d, a.Machine)
		}
		if want := best(machines, demands, weight, make([]int, len(score))); !slices.Equal(score, want) {
			t.Fatalf("counts and weight are %v, and %v is possible", score, want)
		}
		for _, s := range plan.Shortages {
			need := s.Count
			for _, rival := range s.Rivals {
				need += rival.Count
			}
			if need <= len(s.Hostnames) {
				t.Fatalf("%v proves nothing", s)
			}
		}
		if diff := cmp.Diff(plan.Assignments, assign.Serve(assign.RowsOf(machines), demands, nil).Assignments); diff != "" {
			t.Fatal("a second run differs:", diff)
		}
		slices.Reverse(machines)
		if update := assign.Serve(assign.RowsOf(machines), demands, plan.Assignments); show(update.Assignments, group) != show(plan.Assignments, group) {
			t.Fatalf("an update without a change moved machines: %s", show(update.Assignments, group))
		}
	})
}

func states(plan assign.Plan) (all []string) {
	stage := plan.Start()
	for join, leave := range plan.Steps() {
		for _, changed := range slices.Concat(join, leave) {
			stage = slices.DeleteFunc(stage, func(a hardware.Assignment) bool { return a.Hostname == changed.Hostname })
		}
		stage = append(stage, join...)
		all = append(all, show(stage, version))
	}
	return append(all, show(plan.Assignments, version))
}

func TestUpdate(t *testing.T) {
	machines := inventory("t=x", "t=x,new=", "t=x,new=", "t=x,new=")
	previous := assign.Serve(assign.RowsOf(machines[:2]), []assign.Demand{demand("p", 2, "t=x")}, nil).Assignments
	for name, test := range map[string]struct {
		free          int
		change        func(*assign.Demand)
		want, refusal string
	}{
		"surge":           {1, func(*assign.Demand) {}, "a1 b1 c2, b1 c2, a2 b1 c2, a2 c2", ""},
		"surge of two":    {2, func(d *assign.Demand) { d.MaxSurge = 2 }, "a1 b1 c2 d2, c2 d2", ""},
		"no surge":        {0, func(d *assign.Demand) { d.MaxSurge = 0 }, "b1, a2 b1, a2, a2 b2", ""},
		"all at once":     {0, func(d *assign.Demand) { d.MaxSurge, d.MaxUnavailable = 0, 2 }, ", a2 b2", ""},
		"in place":        {0, func(d *assign.Demand) { d.InPlace = true }, "a2 b1, a2 b2", ""},
		"no spare":        {0, func(*assign.Demand) {}, "a1 b1", "up-surge"},
		"new selector":    {1, func(d *assign.Demand) { d.Selector = demand("", 0, "new").Selector }, "a1 b1 c2, a1 c2, a1 b2 c2, b2 c2", ""},
		"selector alone":  {1, func(d *assign.Demand) { *d = demand("p", 2, "t=y") }, "a1 b1", ""},
		"grow":            {2, func(d *assign.Demand) { *d = demand("p", 3, "t=x") }, "a1 b1 c1", ""},
		"grow too far":    {1, func(d *assign.Demand) { *d = demand("p", 4, "t=x") }, "a1 b1 c1", "up-scale-count"},
		"shrink":          {0, func(d *assign.Demand) { *d = demand("p", 1, "t=x") }, "a1", ""},
		"rename":          {2, func(d *assign.Demand) { *d = demand("q", 2, "t=x") }, "a1 b1 c1 d1, c1 d1", ""},
		"grow, then roll": {1, func(d *assign.Demand) { d.Count = 3 }, "a1 b1 c2", "up-surge"},
	} {
		t.Run(name, func(t *testing.T) {
			d := demand("p", 2, "t=x")
			d.KubernetesVersion = "2"
			test.change(&d)
			plan := assign.Serve(assign.RowsOf(machines[:2+test.free]), []assign.Demand{d}, previous)
			refusal := ""
			for _, s := range plan.Shortages {
				refusal += s.RuleID()
			}
			if got := strings.Join(states(plan), ", "); got != test.want || refusal != test.refusal {
				t.Errorf("got %s %s, want %s %s", got, refusal, test.want, test.refusal)
			}
		})
	}
}

func TestGroupsOnOneSelectorPassASpareOn(t *testing.T) {
	machines, demands := inventory("t=x", "t=x", "t=x"), []assign.Demand{demand("p", 1, "t=x"), demand("q", 1, "t=x")}
	previous := assign.Serve(assign.RowsOf(machines), demands, nil).Assignments
	demands[0].OSImageURL, demands[1].OSImageURL = "new", "new"
	plan := assign.Serve(assign.RowsOf(machines), demands, previous)
	if got := show(plan.Assignments, group); got != "a:q c:p" || len(plan.Shortages) > 0 {
		t.Error(got, plan.Shortages)
	}
	if got := assign.Serve(assign.RowsOf(machines[:2]), demands, previous).Shortages; len(got) != 2 {
		t.Errorf("without a spare: %v", got)
	}
}

func TestARolloutStaysWithinItsBoundsAndEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old := rapid.SliceOfN(rapid.SampledFrom([]string{"t=x", "t=x,new="}), 1, 6).Draw(t, "old")
		machines := inventory(append(old, slices.Repeat([]string{"new="}, rapid.IntRange(0, 6).Draw(t, "spares"))...)...)
		previous := assign.Serve(assign.RowsOf(machines), []assign.Demand{demand("p", len(old), "t=x")}, nil).Assignments
		d := demand("p", len(old), "new")
		d.KubernetesVersion, d.MaxSurge = "2", rapid.IntRange(0, 3).Draw(t, "surge")
		d.MaxUnavailable = rapid.IntRange(max(1-d.MaxSurge, 0), 3).Draw(t, "unavailable")
		plan := assign.Serve(assign.RowsOf(machines), []assign.Demand{d}, previous)
		if len(plan.Shortages) > 0 {
			return
		}
		before := show(previous, version)
		for _, state := range states(plan) {
			members := strings.Fields(state)
			if len(members) > d.Count+d.MaxSurge || len(members) < d.Count-d.MaxUnavailable {
				t.Fatalf("%q is out of bounds", state)
			}
			for _, member := range members {
				if member[1] == '2' && strings.Contains(before+state, member[:1]+"1") {
					t.Fatalf("%s joined before it left: %q, then %q", member, before, state)
				}
			}
			before = state
		}
		if strings.Count(before, "2") != d.Count || strings.Contains(before, "1") {
			t.Fatalf("it ends at %q", before)
		}
	})
}
