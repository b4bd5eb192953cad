package check

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const healthCheckField = "machineHealthCheck"

// healthCheck is the content of a machineHealthCheck.
type healthCheck struct {
	NodeStartupTimeout      *metav1.Duration    `json:"nodeStartupTimeout"`
	UnhealthyMachineTimeout *metav1.Duration    `json:"unhealthyMachineTimeout"`
	MaxUnhealthy            *intstr.IntOrString `json:"maxUnhealthy"`
}

// healthChecks reads every block strictly. Cluster API sees a value of the Cluster's block only
// through a role that has none of its own.
func healthChecks(p *pass) {
	common, _ := readBlock[healthCheck](p, specPath, healthCheckField, rawJSON(p.spec.MachineHealthCheck), p.report)
	var inherited healthCheck
	ofRole := func(r *role, block *runtime.RawExtension) {
		own, _ := readBlock[healthCheck](p, r.path, healthCheckField, rawJSON(block), p.report)
		own.check(p, r.path)
		if own.NodeStartupTimeout == nil {
			inherited.NodeStartupTimeout = common.NodeStartupTimeout
		}
		if own.MaxUnhealthy == nil {
			inherited.MaxUnhealthy = common.MaxUnhealthy
		}
	}
	ofRole(p.controlPlane, p.spec.ControlPlaneConfiguration.MachineHealthCheck)
	for _, w := range p.workers {
		ofRole(w, w.group.MachineHealthCheck)
	}
	inherited.check(p, specPath)
}

// check applies the rules of Cluster API's webhook.
func (h healthCheck) check(p *pass, parent string) {
	path := parent + "." + healthCheckField
	// EKS Anywhere rounds the timeout down to whole seconds, and raises a negative one to 0, which turns it off.
	if timeout := h.NodeStartupTimeout; timeout != nil && timeout.Duration >= time.Second && timeout.Duration < 30*time.Second {
		p.report(path+".nodeStartupTimeout", "nodeStartupTimeout is %s, which Cluster API refuses", timeout.Duration).
			fix = "Use 30s or more, or 0s for no timeout."
	}
	if limit := h.MaxUnhealthy; limit != nil {
		if _, err := intstr.GetScaledValueFromIntOrPercent(limit, 0, false); err != nil {
			p.report(path+".maxUnhealthy", "maxUnhealthy is the text %q, which Cluster API refuses", limit.StrVal).
				fix = "Use a whole number without quotes, or a whole percentage such as 40%."
		}
	}
}
