package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// division is the jobs that share the cases of one backend and version, with their records by suite.
type division struct {
	shards map[Place]bool
	suites map[suiteName]map[Place][]*record
}

type suiteName struct{ pkg, test, matrix string }

func (n suiteName) String() string { return fmt.Sprintf("%s / %s in %s", n.test, n.matrix, n.pkg) }

// shardProblems finds the shards that, with the others of their kind, do not add up to every case.
// A shard that left no record at all is not its concern.
func shardProblems(matrices []record) []problem {
	divisions := map[Place]division{}
	for i, r := range matrices {
		_, count := r.Part()
		if count < 2 || r.Matrix == "" {
			continue
		}
		key := r.division()
		d, ok := divisions[key]
		if !ok {
			d = division{map[Place]bool{}, map[suiteName]map[Place][]*record{}}
			divisions[key] = d
		}
		name := suiteName{r.Package, r.Test, r.Matrix}
		if d.suites[name] == nil {
			d.suites[name] = map[Place][]*record{}
		}
		d.shards[r.Place] = true
		d.suites[name][r.Place] = append(d.suites[name][r.Place], &matrices[i])
	}
	var problems []problem
	for _, d := range divisions {
		shards := slices.SortedFunc(maps.Keys(d.shards), comparePlaces)
		for name, records := range d.suites {
			plans := distinctPlans(shards, records)
			for _, shard := range shards {
				if text := shortfall(name, shard, records[shard], plans); text != "" {
					problems = append(problems, problem{shard, text})
				}
			}
			if !slices.ContainsFunc(plans, (*record).predatesWholes) {
				continue
			}
			if p, found := misdealt(name, shards, records); found {
				problems = append(problems, p)
			}
		}
	}
	return problems
}

// distinctPlans returns one record for each way in which the shards saw a suite.
func distinctPlans(shards []Place, records map[Place][]*record) []*record {
	type view struct {
		whole            Whole
		filter, workflow string
	}
	var plans []*record
	seen := map[view]bool{}
	for _, shard := range shards {
		for _, r := range records[shard] {
			if v := (view{r.Whole, r.effectiveFilter(), r.Workflow}); len(r.Cases) > 0 && !seen[v] {
				seen[v] = true
				plans = append(plans, r)
			}
		}
	}
	return plans
}

// shortfall says how a shard's own records fail to hold its part of what another shard planned, or returns "".
func shortfall(name suiteName, shard Place, own, plans []*record) string {
	index, count := shard.Part()
	for _, other := range plans {
		// Cases are dealt in turn, so a shard has some only if there are as many as its number.
		if other.Place == shard || (!other.predatesWholes() && other.Whole.Count < index) {
			continue
		}
		if len(own) == 0 {
			return fmt.Sprintf("The job never ran its cases of %s, which shard %s of %d began.", name, other.index(), count)
		}
		if other.predatesWholes() || slices.ContainsFunc(own, (*record).predatesWholes) {
			continue
		}
		same := slices.DeleteFunc(slices.Clone(own), func(r *record) bool { return r.Whole.Digest != other.Whole.Digest })
		switch {
		case len(same) == 0:
			return fmt.Sprintf("The shards planned different cases of %s: this one %s, and shard %s %s. All must run the same code with the same variables.",
				name, own[0].describeWhole(), other.index(), other.describeWhole())
		case !slices.ContainsFunc(same, func(r *record) bool { return r.effectiveFilter() == "" || r.Filter == other.Filter }):
			return fmt.Sprintf("The shards ran different cases of %s: this one left some out with %s, and shard %s had %s.",
				name, same[0].Filter, other.index(), cmp.Or(other.Filter, "no filter"))
		case other.Workflow != "" && !slices.ContainsFunc(same, func(r *record) bool { return r.Workflow == "" || r.Workflow == other.Workflow }):
			return fmt.Sprintf("The shards' results of %s come from different runs: this one from workflow run %s, and shard %s from %s.",
				name, same[0].Workflow, other.index(), other.Workflow)
		}
	}
	return ""
}

// misdealt judges records that do not name the whole: shards of one list have no case in common,
// and differ in size by one case at most.
func misdealt(name suiteName, shards []Place, records map[Place][]*record) (problem, bool) {
	const differ = "The shards planned different cases of %s: "
	holder := map[string]*record{}
	var smallest, largest *record
	for _, shard := range shards {
		var own *record
		for _, r := range records[shard] {
			for _, c := range r.Cases {
				if other := holder[c.Name]; other != nil && other.Place != shard {
					return problem{shard, fmt.Sprintf(differ+"shard %s has the case %s too.", name, other.index(), c.Name)}, true
				}
				holder[c.Name] = r
			}
			if own == nil || len(r.Cases) > len(own.Cases) {
				own = r
			}
		}
		if own != nil && (smallest == nil || len(own.Cases) < len(smallest.Cases)) {
			smallest = own
		}
		if own != nil && (largest == nil || len(own.Cases) > len(largest.Cases)) {
			largest = own
		}
	}
	if len(largest.Cases) > len(smallest.Cases)+1 {
		return problem{smallest.Place, fmt.Sprintf(differ+"this one has %d, and shard %s has %d.", name, len(smallest.Cases), largest.index(), len(largest.Cases))}, true
	}
	return problem{}, false
}

// predatesWholes reports whether the record is of the first release.
func (r *record) predatesWholes() bool { return r.Began.IsZero() }

func (r *record) index() string {
	index, _ := r.Part()
	return fmt.Sprint(index)
}

func (r *record) describeWhole() string {
	if r.Whole.Count == 0 {
		return "had none"
	}
	return fmt.Sprintf("divided %d (%s, digest %s)", r.Whole.Count, cmp.Or(r.Whole.Narrowing, "not narrowed"), r.Whole.Digest)
}

// effectiveFilter is the test runner's filter if that left out a case, and otherwise "".
func (r *record) effectiveFilter() string {
	for _, e := range r.outcomes {
		if e.Status == unselected {
			return r.Filter
		}
	}
	return ""
}
