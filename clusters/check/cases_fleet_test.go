package check_test

import (
	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

// neighbour is a running cluster with an endpoint of its own, which neither brings nor takes machines.
func neighbour(name string, fs ...fillers.Filler) *clusters.Config {
	config, err := fill.Apply(clusters.New(name), fillers.WithControlPlaneEndpointIP("10.128.0.20"),
		fill.Set(func(c *clusters.Config) { c.Hardware, c.Assignments = nil, []hardware.Assignment{} }), fill.Chain(fs...))
	if err != nil {
		panic(err)
	}
	return config
}

// runningOn gives a neighbour machines, which it lists and has taken.
func runningOn(machines ...hardware.Machine) fillers.Filler {
	return fill.Set(func(c *clusters.Config) {
		for _, m := range machines {
			c.Hardware, c.Assignments = append(c.Hardware, m), append(c.Assignments, hardware.Assignment{Machine: m, Role: hardware.Worker, Group: "md-0"})
		}
	})
}

func workerRow(hostname, address, mac string) hardware.Machine {
	return hardware.Machine{
		Hostname: hostname, IPAddress: address, MACAddress: mac, Netmask: "255.192.0.0", Gateway: "10.128.0.1",
		Nameservers: []string{"10.128.0.1"}, Disk: "/dev/sda", Labels: map[string]string{"type": "worker"},
	}
}

func sharedTemplate(timeout int) fillers.Filler {
	return fill.Set(func(c *clusters.Config) {
		t := &anywhere.TinkerbellTemplateConfig{}
		t.Name, t.Spec.Template = "install", anywhere.Workflow{Version: "0.1", Name: "install", GlobalTimeout: timeout, Tasks: []anywhere.Task{{
			Name: "install", Worker: "{{.device_1}}", Actions: []anywhere.Action{{Name: "wait", Image: "busybox", Timeout: 90}},
		}}}
		c.Templates = append(c.Templates, t)
	})
}

var (
	underHub    = fillers.WithManagementCluster("hub")
	ownEndpoint = fillers.WithControlPlaneEndpointIP("10.128.0.30")
	theirWorker = workerRow("hub-1", "10.130.0.1", "02:11:00:00:00:01")
	login       = fill.Chain(fillers.WithOIDCIdentityProviderRef("login"), oidcConfig("login"))
	autoscaled  = fillers.WithWorkerNodeAutoScalingConfig(1, 2)
)

func fluxNamed(name, branch string) fillers.Filler {
	return fill.Chain(fillers.WithGitOpsRef(name, "FluxConfig"), fluxConfig(name), fill.Set(func(c *clusters.Config) { c.FluxConfigs[0].Spec.Branch = branch }))
}

var fleetCases = []ruleCase{
	trips("fleet-name", `another cluster named "prod"`).nextTo(neighbour("prod", fillers.WithClusterNamespace("other"))),
	holds("fleet-name").nextTo(neighbour("hub")),
	holds("fleet-name").managedBy(neighbour("prod")),

	trips("fleet-endpoint", "endpoint of the cluster hub", fillers.WithControlPlaneEndpointIP("10.128.0.20")).nextTo(neighbour("hub")),
	trips("fleet-endpoint", "tinkerbellIP of the cluster hub", ownEndpoint).nextTo(neighbour("hub", fillers.WithTinkerbellServer("10.128.0.30"))),
	trips("fleet-endpoint", "address of hub-1", fillers.WithControlPlaneEndpointIP("10.130.0.1")).nextTo(neighbour("hub", runningOn(theirWorker))),
	holds("fleet-endpoint", ownEndpoint).nextTo(neighbour("hub", runningOn(theirWorker))),

	trips("fleet-machine", "has the mac of hub-1", fillers.WithHardware(workerRow("mine", "10.130.0.2", theirWorker.MACAddress))).nextTo(neighbour("hub", runningOn(theirWorker))),
	trips("fleet-machine", "has the ip_address of hub-1", fillers.WithHardware(workerRow("mine", "10.130.0.1", "02:11:00:00:00:02"))).nextTo(neighbour("hub", runningOn(theirWorker))),
	holds("fleet-machine", fillers.WithHardware(theirWorker)).nextTo(neighbour("hub", runningOn(theirWorker))),

	trips("hw-count", "(in use by hub: hub-1)", fillers.WithHardware(theirWorker), fillers.WithWorkerNodeCount(3)).nextTo(neighbour("hub", runningOn(theirWorker))),
	holds("hw-count", fillers.WithWorkerNodeCount(3)).nextTo(neighbour("hub", fillers.WithHardware(theirWorker))),

	trips("workload-manager", "did you mean hub?", fillers.WithManagementCluster("hbu")).nextTo(neighbour("hub")),
	trips("workload-manager", "hub is managed by top", underHub).nextTo(neighbour("hub", fillers.WithManagementCluster("top"))),
	holds("workload-manager", underHub).nextTo(neighbour("apps", underHub)),

	trips("workload-ip", "10.0.0.1", underHub).managedBy(neighbour("hub", fillers.WithTinkerbellServer("10.0.0.1"))),
	trips("workload-ip", "10.0.0.1").nextTo(neighbour("apps", fillers.WithManagementCluster("prod"), fillers.WithTinkerbellServer("10.0.0.1"))),
	trips("workload-ip", `machine config named "prod"`, underHub).managedBy(neighbour("hub", fillers.WithCustomTinkerbellMachineConfig("prod"))),
	trips("workload-ip", `datacenter named "prod"`, underHub).managedBy(neighbour("hub", fill.Set(func(c *clusters.Config) { c.Datacenter.Name = "prod" }))),
	trips("workload-ip", `the cluster apps has an OIDCConfig named "login"`, underHub, login).nextTo(neighbour("apps", underHub, login)),
	trips("workload-ip", `FluxConfig named "git"`, underHub, fluxNamed("git", "")).nextTo(neighbour("hub", fluxNamed("git", ""))),
	trips("workload-ip", `no Cluster named "other"`, fillers.WithManagementCluster("other")).managedBy(neighbour("hub")),
	holds("workload-ip", underHub).managedBy(neighbour("hub")),
	holds("workload-ip", underHub, login).nextTo(neighbour("hub", login, fillers.WithClusterNamespace("other"))),
	holds("workload-ip", login).nextTo(neighbour("hub", login)),
	holds("workload-ip").from(underHub, login).nextTo(neighbour("hub", login)),

	trips("workload-template", "would overwrite", underHub, sharedTemplate(600)).nextTo(neighbour("hub", sharedTemplate(900))),
	holds("workload-template", underHub, sharedTemplate(600)).nextTo(neighbour("hub", sharedTemplate(600))),

	trips("workload-version", "newer than the v0.24.1", underHub, fillers.WithEksaVersion("v0.24.2")).nextTo(neighbour("hub", fillers.WithEksaVersion("v0.24.1"))),
	holds("workload-version", underHub, fillers.WithEksaVersion("v0.24.1")).nextTo(neighbour("hub", fillers.WithEksaVersion("v0.24.1"))),
	holds("workload-version", underHub, fillers.WithEksaVersion("v0.24.1")).nextTo(neighbour("hub")),

	trips("workload-gitops", "hub does not", underHub, fluxNamed("mine", "")).nextTo(neighbour("hub")),
	trips("workload-gitops", "differs", underHub, fluxNamed("mine", "next")).nextTo(neighbour("hub", fluxNamed("git", ""))),
	holds("workload-gitops", underHub, fluxNamed("mine", "main")).nextTo(neighbour("hub", fluxNamed("git", ""))),

	trips("workload-pool", "hub takes 4 of its 6 machines", underHub).managedBy(neighbour("hub", fillers.WithControlPlaneCount(3), unassigned)),
	holds("workload-pool", underHub).managedBy(neighbour("hub", unassigned)),

	trips("autoscale-size", "a size of 3", autoscaled, fillers.WithAutoscaledSize("md-0", 3)),
	trips("autoscale-size", "not autoscaled", fillers.WithAutoscaledSize("md-0", 1)),
	holds("autoscale-size", fillers.WithAutoscaledSize("md-0", 2)).from(autoscaled),
	holds("autoscale-size", fillers.WithWorkerNodeAutoScalingConfig(1, 1)).from(autoscaled, fillers.WithAutoscaledSize("md-0", 2)),
}

var unassigned = fill.Set(func(c *clusters.Config) { c.Assignments = nil })
