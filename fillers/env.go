package fillers

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/internal/testcache"
)

// WithStringFromEnvVarTinkerbell is [fill.FromEnv] under EKS Anywhere's name.
func WithStringFromEnvVarTinkerbell(name string, with func(string) Filler) Filler {
	return fill.FromEnv(name, with)
}

// WithStringFromEnvVarTinkerbellMachineFiller is [fill.FromEnv] for a machine filler, under EKS Anywhere's name.
func WithStringFromEnvVarTinkerbellMachineFiller(name string, with func(string) MachineFiller) MachineFiller {
	return fill.FromEnv(name, with)
}

// Image names an OS image as the T_TINKERBELL_IMAGE variables do, without the Kubernetes version.
// A kernel variant goes at its end, as in Ubuntu2404 + "_RTOS".
type Image string

// The images that EKS Anywhere tests.
const (
	Ubuntu2204 Image = "UBUNTU_2204"
	Ubuntu2404 Image = "UBUNTU_2404"
	RedHat8    Image = "REDHAT"
	RedHat9    Image = "REDHAT_9"
)

// EnvVar returns the variable that holds the image's URL, such as T_TINKERBELL_IMAGE_UBUNTU_2204_1_34.
func (i Image) EnvVar(version anywhere.KubernetesVersion) string {
	name, variant := string(i), ""
	for _, suffix := range []string{"_RTOS", "_GENERIC"} {
		if base, ok := strings.CutSuffix(name, suffix); ok {
			name, variant = base, suffix
		}
	}
	return "T_TINKERBELL_IMAGE_" + name + "_" + strings.ReplaceAll(string(version), ".", "_") + variant
}

func (i Image) family() (anywhere.OSFamily, error) {
	for _, family := range []anywhere.OSFamily{anywhere.Ubuntu, anywhere.RedHat} {
		if strings.HasPrefix(string(i), strings.ToUpper(string(family))) {
			return family, nil
		}
	}
	return "", fmt.Errorf("the image %q starts with neither UBUNTU nor REDHAT", i)
}

// FromTinkerbellEnv fits a config to the lab that EKS Anywhere's variables describe, and sets the
// OS of all machines to the image's. Put it last, as what it reads depends on the config:
//
//	T_TINKERBELL_INVENTORY_CSV        the pool, as for WithHardwarePool
//	T_TINKERBELL_SSH_AUTHORIZED_KEY   the key of all machines
//	T_TINKERBELL_IMAGE_<image>_1_NN   the image, for each Kubernetes version in use
//	T_TINKERBELL_HOOK_ISO_URL         the installer's ISO, with ISO boot only
//	T_CLUSTER_IP_POOL                 optional: tinkerbellIP and the endpoint, taken from the end of the list
//	T_TINKERBELL_CP_NETWORK_CIDR      the range for those two, where the list runs out
//
// The error for missing variables is one [fill.MissingEnvError] that names them all.
func FromTinkerbellEnv(image Image) Filler {
	return onConfig(func(c *clusters.Config) error {
		var l lab
		err := l.fit(c, image)
		return errors.Join(l.err(), err)
	})
}

// FromTinkerbellEnvIfSet is [FromTinkerbellEnv] for a suite that also runs without a lab: what a
// missing variable would have set stays as it is.
func FromTinkerbellEnvIfSet(image Image) Filler {
	return onConfig(func(c *clusters.Config) error { return new(lab).fit(c, image) })
}

// lab reads variables, and remembers those that are missing.
type lab struct{ missing []string }

func (l *lab) get(name string) (string, bool) {
	value := strings.TrimSpace(os.Getenv(name))
	if value == "" && !slices.Contains(l.missing, name) {
		l.missing = append(l.missing, name)
	}
	return value, value != ""
}

func (l *lab) err() error {
	if len(l.missing) == 0 {
		return nil
	}
	return &fill.MissingEnvError{Names: l.missing}
}

func (l *lab) fit(c *clusters.Config, image Image) error {
	if c.Datacenter == nil {
		return errNoDatacenter
	}
	// go test does not see these variables when a config is filled before the tests start.
	if err := testcache.Disable(); err != nil {
		return err
	}
	var poolErr error
	if path, ok := l.get("T_TINKERBELL_INVENTORY_CSV"); ok {
		if err := usePool(c, path); err != nil {
			poolErr = fmt.Errorf("T_TINKERBELL_INVENTORY_CSV: %w", err)
		}
	}
	if key, ok := l.get("T_TINKERBELL_SSH_AUTHORIZED_KEY"); ok {
		for _, config := range c.MachineConfigs {
			setSSHKey(config, key)
		}
	}
	if c.Datacenter.Spec.IsoBoot {
		if url, ok := l.get("T_TINKERBELL_HOOK_ISO_URL"); ok {
			c.Datacenter.Spec.HookIsoURL = url
		}
	}
	return errors.Join(poolErr, l.images(c, image), l.addresses(c))
}

func (l *lab) images(c *clusters.Config, image Image) error {
	family, err := image.family()
	if err != nil {
		return err
	}
	version := c.Cluster.Spec.KubernetesVersion
	versions, mixed := map[string]anywhere.KubernetesVersion{}, false
	for _, group := range c.Cluster.WorkerGroups() {
		if own := *group.KubernetesVersion; own != version && group.MachineGroupRef != nil {
			versions[group.MachineGroupRef.Name], mixed = own, true
		}
	}
	if mixed {
		splitImage(c)
	} else if url, ok := l.get(image.EnvVar(version)); ok {
		err = shareImage(c, url)
	}
	for _, config := range c.MachineConfigs {
		config.Spec.OSFamily = family
		if !mixed {
			continue
		}
		if url, ok := l.get(image.EnvVar(cmp.Or(versions[config.Name], version))); ok {
			config.Spec.OSImageURL = url
		}
	}
	return err
}

func (l *lab) addresses(c *clusters.Config) error {
	free := splitList(os.Getenv("T_CLUSTER_IP_POOL"))
	slices.Reverse(free)
	if len(free) < 2 {
		if block, ok := l.get("T_TINKERBELL_CP_NETWORK_CIDR"); ok {
			var err error
			if free, err = drawAddresses(c, block, free); err != nil {
				return fmt.Errorf("T_TINKERBELL_CP_NETWORK_CIDR: %w", err)
			}
		}
	}
	if len(free) > 0 {
		c.Datacenter.Spec.TinkerbellIP = free[0]
	}
	if len(free) > 1 {
		// A trial may have given the cluster another of these addresses, which an upgrade must keep.
		if host := c.Cluster.EndpointHost(); !slices.Contains(c.MadeUp.LabEndpoints, host) || !slices.Contains(free[1:], host) {
			fill.Ensure(&c.Cluster.Spec.ControlPlaneConfiguration.Endpoint).Host = free[1]
		}
		c.MadeUp.Endpoint, c.MadeUp.LabEndpoints = false, free[1:]
	}
	return nil
}

// mostDrawn is enough addresses for tinkerbellIP and the endpoints of the clusters of one trial.
const mostDrawn = 32

// drawAddresses tops a list up with the lowest host addresses of a block that no known
// machine uses. It sends nothing to find out whether something else does.
func drawAddresses(c *clusters.Config, block string, drawn []string) ([]string, error) {
	prefix, err := netip.ParsePrefix(block)
	if err != nil {
		return nil, fmt.Errorf("%q is not in CIDR form", block)
	}
	used := map[string]bool{}
	for _, m := range known(c) {
		for _, ip := range append([]string{m.IPAddress, m.BMCIPAddress, m.Gateway}, m.Nameservers...) {
			used[ip] = true
		}
	}
	for addr := prefix.Masked().Addr().Next(); len(drawn) < mostDrawn && prefix.Contains(addr.Next()); addr = addr.Next() {
		if ip := addr.String(); !used[ip] && !slices.Contains(drawn, ip) {
			drawn = append(drawn, ip)
		}
	}
	if len(drawn) < 2 {
		return nil, fmt.Errorf("%s has too few unused addresses for tinkerbellIP and the endpoint", prefix)
	}
	return drawn, nil
}
