package workflow

import (
	"math"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters/hardware"
)

// userData stands for what Cluster API puts on the Hardware object. The real text holds the cluster's keys.
const userData = "[userData]"

// dataOf returns what Tinkerbell gives a template: the Hardware object that EKS Anywhere makes of the row, once under
// its Go names and once under its JSON names. A template may change it, so it shares nothing with the row.
func dataOf(m *hardware.Machine) (map[string]any, error) {
	ip := ipAddress{Address: m.IPAddress, Netmask: m.Netmask, Gateway: m.Gateway, Family: 4}
	h := hardwareData{
		Disks:    Disks(m),
		UserData: userData,
		Interfaces: []networkInterface{{
			Netboot: netboot{AllowPXE: true, AllowWorkflow: true},
			DHCP: dhcp{
				MAC: m.MACAddress, Hostname: m.Hostname, IP: ip, NameServers: slices.Clone(m.Nameservers), VLANID: m.VLANID,
				Arch: "x86_64", UEFI: true, LeaseTime: math.MaxUint32 - 1,
			},
		}},
		Metadata: metadata{
			Facility: facility{FacilityCode: "onprem", PlanSlug: "c2.medium.x86"},
			Instance: instance{
				ID: m.MACAddress, Hostname: m.Hostname, AllowPxe: true, AlwaysPxe: true,
				Ips: []instanceIP{{Address: ip.Address, Netmask: ip.Netmask, Gateway: ip.Gateway, Family: ip.Family, Public: true}},
			},
		},
	}
	spec, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&struct {
		Interfaces []networkInterface `json:"interfaces"`
		Metadata   metadata           `json:"metadata"`
		UserData   string             `json:"userData"`
	}{h.Interfaces, h.Metadata, h.UserData})
	if err != nil {
		return nil, err
	}
	disks, labels := []any{}, map[string]any{}
	for _, disk := range h.Disks {
		disks = append(disks, map[string]any{"device": disk})
	}
	for key, value := range m.Labels {
		labels[key] = value
	}
	if spec["disks"] = disks; m.HasBMC() {
		spec["bmcRef"] = map[string]any{"kind": "Machine", "name": "bmc-" + m.Hostname}
	}
	object := map[string]any{
		"apiVersion": "tinkerbell.org/v1alpha1", "kind": "Hardware", "spec": spec,
		"metadata": map[string]any{"name": m.Hostname, "namespace": "eksa-system", "labels": labels},
	}
	return map[string]any{"device_1": m.MACAddress, "Hardware": h, "hardware": object, "references": map[string]any{}}, nil
}

// Disks returns all the disks of a machine, in a new slice.
func Disks(m *hardware.Machine) []string {
	if m.Disk == "" {
		return nil
	}
	return append([]string{m.Disk}, m.OtherDisks...)
}

// The types below have the field names of Tinkerbell's, since templates use them. What is always set is no
// pointer, because a pointer prints as an address, which would differ from run to run.

type hardwareData struct {
	Disks      []string
	Interfaces []networkInterface
	UserData   string
	Metadata   metadata
	VendorData string
}

// unset is a part that EKS Anywhere never fills in. A template may ask whether it is there.
type unset *struct{}

type networkInterface struct {
	Netboot     netboot `json:"netboot"`
	Isoboot     unset   `json:"isoboot,omitempty"`
	DHCP        dhcp    `json:"dhcp"`
	DisableDHCP bool    `json:"disableDhcp,omitempty"`
}

type netboot struct {
	AllowPXE      bool  `json:"allowPXE"`
	AllowWorkflow bool  `json:"allowWorkflow"`
	IPXE          unset `json:"ipxe,omitempty"`
	OSIE          unset `json:"osie,omitempty"`
	PXELINUX      unset `json:"pxelinux,omitempty"`
	RPI           unset `json:"rpi,omitempty"`
}

type dhcp struct {
	MAC                   string    `json:"mac,omitempty"`
	Hostname              string    `json:"hostname,omitempty"`
	DomainName            string    `json:"domain_name,omitempty"`
	LeaseTime             int64     `json:"lease_time"`
	NameServers           []string  `json:"name_servers,omitempty"`
	TimeServers           []string  `json:"time_servers,omitempty"`
	Arch                  string    `json:"arch"`
	UEFI                  bool      `json:"uefi"`
	IfaceName             string    `json:"iface_name,omitempty"`
	IP                    ipAddress `json:"ip"`
	VLANID                string    `json:"vlan_id,omitempty"`
	ClasslessStaticRoutes []unset   `json:"classless_static_routes,omitempty"`
	TFTPServerName        string    `json:"tftp_server_name,omitempty"`
	BootFileName          string    `json:"boot_file_name,omitempty"`
}

type ipAddress struct {
	Address string `json:"address,omitempty"`
	Netmask string `json:"netmask,omitempty"`
	Gateway string `json:"gateway,omitempty"`
	Family  int64  `json:"family"`
}

type metadata struct {
	State        string   `json:"state,omitempty"`
	BondingMode  int64    `json:"bonding_mode,omitempty"`
	Manufacturer unset    `json:"manufacturer,omitempty"`
	Instance     instance `json:"instance"`
	Custom       unset    `json:"custom,omitempty"`
	Facility     facility `json:"facility"`
}

type instance struct {
	ID                  string          `json:"id,omitempty"`
	State               string          `json:"state,omitempty"`
	Hostname            string          `json:"hostname,omitempty"`
	AllowPxe            bool            `json:"allow_pxe"`
	Rescue              bool            `json:"rescue,omitempty"`
	OperatingSystem     operatingSystem `json:"operating_system"`
	AlwaysPxe           bool            `json:"always_pxe"`
	IpxeScriptURL       string          `json:"ipxe_script_url,omitempty"`
	Ips                 []instanceIP    `json:"ips"`
	Userdata            string          `json:"userdata,omitempty"`
	CryptedRootPassword string          `json:"crypted_root_password,omitempty"`
	Tags                []string        `json:"tags,omitempty"`
	Storage             unset           `json:"storage,omitempty"`
	SSHKeys             []string        `json:"ssh_keys,omitempty"`
	NetworkReady        bool            `json:"network_ready,omitempty"`
}

type operatingSystem struct {
	Slug     string `json:"slug,omitempty"`
	Distro   string `json:"distro,omitempty"`
	Version  string `json:"version,omitempty"`
	ImageTag string `json:"image_tag,omitempty"`
	OsSlug   string `json:"os_slug,omitempty"`
}

type instanceIP struct {
	Address    string `json:"address,omitempty"`
	Netmask    string `json:"netmask,omitempty"`
	Gateway    string `json:"gateway,omitempty"`
	Family     int64  `json:"family"`
	Public     bool   `json:"public"`
	Management bool   `json:"management,omitempty"`
}

type facility struct {
	PlanSlug        string `json:"plan_slug"`
	PlanVersionSlug string `json:"plan_version_slug,omitempty"`
	FacilityCode    string `json:"facility_code"`
}

// fieldNames are the keys of the data and the names of all fields below .Hardware, from which to suggest one.
var fieldNames = sync.OnceValue(func() []string {
	names := []string{"device_1", "Hardware", "hardware", "references"}
	var collect func(reflect.Type)
	collect = func(t reflect.Type) {
		switch t.Kind() {
		case reflect.Slice:
			collect(t.Elem())
		case reflect.Struct:
			for field := range t.Fields() {
				names = append(names, field.Name)
				collect(field.Type)
			}
		}
	}
	collect(reflect.TypeFor[hardwareData]())
	return names
})
