// Package tinkerbell has the fields of Tinkerbell's Hardware object. They have Tinkerbell's Go names, since templates use those.
//
// A pointer is a part that an object may lack. Those that every machine has print their content, as an address would
// differ from run to run. The tag withheld marks a free text that may hold any secret, and is never read from a file.
package tinkerbell

import "fmt"

// Spec is the spec of a Hardware object, less its disks and its BMC, which a row has, and its user data and vendor data.
type Spec struct {
	AgentID     string               `json:"agentID,omitempty"`
	Auto        *auto                `json:"auto,omitempty"`
	Interfaces  []Interface          `json:"interfaces,omitempty"`
	Metadata    Metadata             `json:"metadata"`
	References  map[string]reference `json:"references,omitempty"`
	Resources   map[string]string    `json:"resources,omitempty"`
	TinkVersion int64                `json:"tinkVersion,omitempty"`
}

type auto struct {
	EnrollmentEnabled bool `json:"enrollmentEnabled,omitempty"`
}

type reference struct {
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	Group     string `json:"group,omitempty"`
	Version   string `json:"version,omitempty"`
	Resource  string `json:"resource,omitempty"`
}

// Interface is a network interface of a machine.
type Interface struct {
	Netboot     *netboot `json:"netboot,omitempty"`
	Isoboot     *isoboot `json:"isoboot,omitempty"`
	DHCP        *dhcp    `json:"dhcp,omitempty"`
	DisableDHCP bool     `json:"disableDhcp,omitempty"`
}

type netboot struct {
	AllowPXE      bool      `json:"allowPXE"`
	AllowWorkflow bool      `json:"allowWorkflow"`
	IPXE          *ipxe     `json:"ipxe,omitempty"`
	OSIE          *osie     `json:"osie,omitempty"`
	PXELINUX      *pxelinux `json:"pxelinux,omitempty"`
	RPI           *rpi      `json:"rpi,omitempty"`
}

func (n *netboot) String() string { return fmt.Sprint(*n) }

type isoboot struct {
	SourceISO string `json:"sourceISO,omitempty"`
}

type ipxe struct {
	URL      string `json:"url,omitempty"`
	Contents string `json:"contents,omitempty" withheld:"true"`
	Binary   string `json:"binary,omitempty"`
}

type osie struct {
	BaseURL      string   `json:"baseURL,omitempty"`
	Kernel       string   `json:"kernel,omitempty"`
	Initrd       string   `json:"initrd,omitempty"`
	KernelParams []string `json:"kernelParams,omitempty"`
}

type pxelinux struct {
	Config string `json:"config,omitempty"`
}

type rpi struct {
	ConfigTxt    string `json:"configTxt,omitempty"`
	FirmwarePath string `json:"firmwarePath,omitempty"`
	SerialNum    string `json:"serialNum,omitempty"`
}

type dhcp struct {
	MAC                   string     `json:"mac,omitempty"`
	Hostname              string     `json:"hostname,omitempty"`
	DomainName            string     `json:"domain_name,omitempty"`
	LeaseTime             int64      `json:"lease_time"`
	NameServers           []string   `json:"name_servers,omitempty"`
	TimeServers           []string   `json:"time_servers,omitempty"`
	Arch                  string     `json:"arch"`
	UEFI                  bool       `json:"uefi"`
	IfaceName             string     `json:"iface_name,omitempty"`
	IP                    *ipAddress `json:"ip,omitempty"`
	VLANID                string     `json:"vlan_id,omitempty"`
	ClasslessStaticRoutes []route    `json:"classless_static_routes,omitempty"`
	TFTPServerName        string     `json:"tftp_server_name,omitempty"`
	BootFileName          string     `json:"boot_file_name,omitempty"`
}

func (d *dhcp) String() string { return fmt.Sprint(*d) }

type ipAddress struct {
	Address string `json:"address,omitempty"`
	Netmask string `json:"netmask,omitempty"`
	Gateway string `json:"gateway,omitempty"`
	Family  int64  `json:"family"`
}

func (a *ipAddress) String() string { return fmt.Sprint(*a) }

type route struct {
	DestinationDescriptor string `json:"destination_descriptor,omitempty"`
	Router                string `json:"router,omitempty"`
}

// Metadata is what the metadata service says about a machine.
type Metadata struct {
	State        string        `json:"state,omitempty"`
	BondingMode  int64         `json:"bonding_mode,omitempty"`
	Manufacturer *manufacturer `json:"manufacturer,omitempty"`
	Instance     instance      `json:"instance"`
	Custom       *custom       `json:"custom,omitempty"`
	Facility     facility      `json:"facility"`
}

type manufacturer struct {
	ID   string `json:"id,omitempty"`
	Slug string `json:"slug,omitempty"`
}

type custom struct {
	PreinstalledOperatingSystemVersion *operatingSystem `json:"preinstalled_operating_system_version,omitempty"`
	PrivateSubnets                     []string         `json:"private_subnets,omitempty"`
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
	Userdata            string          `json:"userdata,omitempty" withheld:"true"`
	CryptedRootPassword string          `json:"crypted_root_password,omitempty" withheld:"true"`
	Tags                []string        `json:"tags,omitempty"`
	Storage             *storage        `json:"storage,omitempty"`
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

type storage struct {
	Disks       []storageDisk `json:"disks,omitempty"`
	Raid        []raid        `json:"raid,omitempty"`
	Filesystems []filesystem  `json:"filesystems,omitempty"`
}

type storageDisk struct {
	Device     string      `json:"device,omitempty"`
	WipeTable  bool        `json:"wipe_table,omitempty"`
	Partitions []partition `json:"partitions,omitempty"`
}

type partition struct {
	Label    string `json:"label,omitempty"`
	Number   int64  `json:"number,omitempty"`
	Size     int64  `json:"size,omitempty"`
	Start    int64  `json:"start,omitempty"`
	TypeGUID string `json:"type_guid,omitempty"`
}

type raid struct {
	Name    string   `json:"name,omitempty"`
	Level   string   `json:"level,omitempty"`
	Devices []string `json:"devices,omitempty"`
	Spare   int64    `json:"spare,omitempty"`
}

type filesystem struct {
	Mount *mount `json:"mount,omitempty"`
}

type mount struct {
	Device string        `json:"device,omitempty"`
	Format string        `json:"format,omitempty"`
	Files  []mountFile   `json:"files,omitempty"`
	Create *mountOptions `json:"create,omitempty"`
	Point  string        `json:"point,omitempty"`
}

type mountFile struct {
	Path     string `json:"path,omitempty"`
	Contents string `json:"contents,omitempty" withheld:"true"`
	Mode     int64  `json:"mode,omitempty"`
	UID      int64  `json:"uid,omitempty"`
	GID      int64  `json:"gid,omitempty"`
}

type mountOptions struct {
	Force   bool     `json:"force,omitempty"`
	Options []string `json:"options,omitempty"`
}

type facility struct {
	PlanSlug        string `json:"plan_slug"`
	PlanVersionSlug string `json:"plan_version_slug,omitempty"`
	FacilityCode    string `json:"facility_code"`
}
