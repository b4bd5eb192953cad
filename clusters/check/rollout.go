package check

import (
	"math"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

var rolloutRules = []rule{
	{
		id: "rollout-cp", run: controlPlaneRollout,
		holds: "The control plane's strategy is `RollingUpdate` with a `maxSurge` of 0 or 1, or `InPlace` with no `rollingUpdate`. Cluster API takes a `maxSurge` of 0 only with three machines or more.",
		fix:   "Use `type: RollingUpdate` with `rollingUpdate: {maxSurge: 1}`, or `type: InPlace` alone.",
	},
	{
		id: "rollout-worker", run: workerRollout,
		holds: "A group's strategy is `RollingUpdate` with `maxSurge` and `maxUnavailable` not negative and not both 0, or `InPlace` with no `rollingUpdate`.",
		fix:   "Use `type: RollingUpdate` with `rollingUpdate: {maxSurge: 1, maxUnavailable: 0}`, or `type: InPlace` alone.",
	},
	{
		id: "rollout-mixed", run: mixedRollout,
		holds: "The control plane and all groups have one type of strategy. None stated means `RollingUpdate`.",
		fix:   "Give them all the same `upgradeRolloutStrategy.type`.",
	},
	{
		id: "inplace-os", run: inPlaceOS,
		holds: "No role that is upgraded `InPlace` runs Bottlerocket.",
		fix:   "Use `RollingUpdate`, or another `osFamily`.",
	},
	{
		id: "inplace-autoscale", run: inPlaceAutoscaling,
		holds: "No group that is upgraded `InPlace` is autoscaled.",
		fix:   "Use `RollingUpdate`, or remove `autoscalingConfiguration`.",
	},
}

func knownStrategy(t anywhere.UpgradeRolloutStrategyType) bool {
	return t == anywhere.RollingUpdate || t == anywhere.InPlace
}

// rollsWithParameters reports a strategy whose type and block do not fit, and tells whether it has
// a rollingUpdate left to check.
func (p *pass) rollsWithParameters(r *role, hasBlock bool) bool {
	switch path := r.strategyPath(); {
	case !knownStrategy(r.strategy):
		p.report(path+".type", "%s has the strategy %q, which is neither RollingUpdate nor InPlace", r, r.strategy)
	case r.strategy == anywhere.InPlace && hasBlock:
		p.report(path+".rollingUpdate", "%s is upgraded InPlace, which takes no rollingUpdate", r)
	case r.strategy == anywhere.RollingUpdate && !hasBlock:
		p.report(path, "%s has the strategy RollingUpdate without a rollingUpdate block", r)
	default:
		return hasBlock
	}
	return false
}

func controlPlaneRollout(p *pass) {
	pace := p.spec.ControlPlaneConfiguration.Strategy().RollingUpdate
	switch path, count := p.controlPlane.strategyPath()+".rollingUpdate.maxSurge", p.controlPlane.count; {
	case !p.rollsWithParameters(p.controlPlane, pace != nil):
	case pace.MaxSurge != 0 && pace.MaxSurge != 1:
		p.report(path, "the control plane's maxSurge is %d, and only 0 and 1 are allowed", pace.MaxSurge)
	case pace.MaxSurge == 0 && (count == 1 || count < 3 && p.waives("cp-count")):
		p.report(path, "Cluster API refuses maxSurge 0 for a control plane of fewer than three machines").
			fix = "Use `maxSurge: 1` and keep a spare machine for upgrades, or use `type: InPlace`."
	}
}

func workerRollout(p *pass) {
	for _, w := range p.workers {
		switch pace, path := w.group.UpgradeRolloutStrategy.RollingUpdate, w.strategyPath()+".rollingUpdate"; {
		case !p.rollsWithParameters(w, pace != nil):
		case pace.MaxSurge < 0 || pace.MaxUnavailable < 0:
			p.report(path, "%s has maxSurge %d and maxUnavailable %d, and neither may be negative", w, pace.MaxSurge, pace.MaxUnavailable)
		case max(pace.MaxSurge, pace.MaxUnavailable) > math.MaxInt32:
			p.report(path, "%s has maxSurge %d and maxUnavailable %d, and Cluster API takes numbers of 32 bits", w, pace.MaxSurge, pace.MaxUnavailable)
		case pace.MaxSurge == 0 && pace.MaxUnavailable == 0:
			p.report(path, "%s has maxSurge and maxUnavailable both 0, so no machine could ever be replaced", w)
		}
	}
}

func mixedRollout(p *pass) {
	want := p.controlPlane.strategy
	for _, w := range p.workers {
		if (knownStrategy(want) || p.waives("rollout-cp")) && (knownStrategy(w.strategy) || p.waives("rollout-worker")) && w.strategy != want {
			p.report(w.strategyPath(), "%s has the strategy %s, and the control plane %s", w, w.strategy, want)
		}
	}
}

func inPlaceOS(p *pass) {
	for _, r := range p.roles {
		if r.strategy == anywhere.InPlace && r.runs(anywhere.Bottlerocket) {
			p.report(r.strategyPath(), "%s runs Bottlerocket, which cannot be upgraded in place", r)
		}
	}
}

func inPlaceAutoscaling(p *pass) {
	for _, w := range p.workers {
		if w.strategy == anywhere.InPlace && w.group.AutoScalingConfiguration != nil {
			p.report(w.path+".autoscalingConfiguration", "%s is autoscaled, so it cannot be upgraded in place", w)
		}
	}
}
