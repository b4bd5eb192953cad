package hardware

import (
	"cmp"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
)

const (
	// namespace is where EKS Anywhere keeps the objects of its machines.
	namespace = "eksa-system"
	// longestLease is the longest DHCP lease that is not infinite, in seconds.
	longestLease int64 = 1<<32 - 2
)

// Objects returns what eksctl anywhere generate hardware writes for machines: a Hardware object
// for each, followed by one of rufio's Machines if the address of its BMC is known.
//
// It returns no Secret, so that no password is in the result. The Machine refers to the Secret
// bmc-<hostname>-auth, which has to be made some other way.
func Objects(machines []Machine) []*unstructured.Unstructured {
	objects := make([]*unstructured.Unstructured, 0, 2*len(machines))
	for i := range machines {
		m := &machines[i]
		objects = append(objects, m.Object())
		if m.BMCIPAddress != "" {
			objects = append(objects, m.bmcObject())
		}
	}
	return objects
}

type fields = map[string]any

func newObject(version, kind, name string, spec fields) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: fields{
		"apiVersion": version, "kind": kind, "metadata": fields{"name": name, "namespace": namespace}, "spec": spec, "status": fields{},
	}}
}

func (m *Machine) bmcName() string { return cmp.Or(m.BMCRef, "bmc-"+m.Hostname) }

// Object returns the machine's Hardware object: the one that EKS Anywhere makes of the row, with OtherFields laid over it.
func (m *Machine) Object() *unstructured.Unstructured {
	ip := fields{"address": m.IPAddress, "netmask": m.Netmask, "gateway": m.Gateway, "family": int64(4)}
	public := maps.Clone(ip)
	public["public"] = true
	dhcp := fields{"arch": "x86_64", "mac": m.MACAddress, "ip": ip, "lease_time": longestLease, "hostname": m.Hostname, "uefi": true}
	var servers []any
	for _, server := range m.Nameservers {
		servers = append(servers, server)
	}
	if servers != nil {
		dhcp["name_servers"] = servers
	}
	if m.VLANID != "" {
		dhcp["vlan_id"] = m.VLANID
	}
	disks := []any{fields{"device": m.Disk}}
	for _, disk := range m.OtherDisks {
		disks = append(disks, fields{"device": disk})
	}
	spec := fields{
		"disks":      disks,
		"interfaces": []any{fields{"dhcp": dhcp, "netboot": fields{"allowPXE": true, "allowWorkflow": true}}},
		"metadata": fields{
			"facility": fields{"facility_code": "onprem", "plan_slug": "c2.medium.x86"},
			"instance": fields{
				"id": m.MACAddress, "hostname": m.Hostname, "ips": []any{public},
				"operating_system": fields{}, "allow_pxe": true, "always_pxe": true,
			},
		},
	}
	if m.HasBMC() {
		spec["bmcRef"] = fields{"kind": "Machine", "name": m.bmcName()}
	}
	object := newObject("tinkerbell.org/v1alpha1", "Hardware", m.Hostname, spec)
	if len(m.Labels) > 0 {
		object.SetLabels(m.Labels)
	}
	var others fields
	if m.OtherFields != "" && json.Unmarshal([]byte(m.OtherFields), &others) == nil {
		overlay(object.Object, others)
	}
	return object
}

// overlay merges maps by key and lists by position, where null changes nothing. It reuses the memory of both arguments.
func overlay(base, top any) any {
	switch top := top.(type) {
	case nil:
		return base
	case fields:
		if base, ok := base.(fields); ok {
			for key, value := range top {
				base[key] = overlay(base[key], value)
			}
			return base
		}
	case []any:
		if base, ok := base.([]any); ok {
			shared := min(len(base), len(top))
			for i := range shared {
				base[i] = overlay(base[i], top[i])
			}
			return append(base, top[shared:]...)
		}
	}
	return top
}

func (m *Machine) bmcObject() *unstructured.Unstructured {
	providers := fields{"preferredOrder": []any{"gofish"}}
	if consumer := m.WithoutSecrets().BMCConsumerURL; consumer != "" {
		providers["rpc"] = fields{"consumerURL": consumer}
	}
	return newObject("bmc.tinkerbell.org/v1alpha1", "Machine", m.bmcName(), fields{"connection": fields{
		"host":            m.BMCIPAddress,
		"port":            int64(0), // left out, it would default to IPMI's port
		"authSecretRef":   fields{"name": "bmc-" + m.Hostname + "-auth", "namespace": namespace},
		"insecureTLS":     true,
		"providerOptions": providers,
	}})
}
