package fillers

import (
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers/fill"
)

// onHostOS leaves no empty hostOSConfiguration behind, so that undoing a change gives the config back as it was.
func onHostOS(change func(*anywhere.HostOSConfiguration) error) MachineFiller {
	return fill.Func(func(m *machineConfig) error {
		host := fill.Ensure(&m.Spec.HostOSConfiguration)
		err := change(host)
		if host.NTPConfiguration == nil && len(host.CertBundles) == 0 && host.BottlerocketConfiguration == nil {
			m.Spec.HostOSConfiguration = nil
		}
		return err
	})
}

// WithNTPServers replaces a machine config's time servers. With none, the OS uses its own again.
func WithNTPServers(servers ...string) MachineFiller {
	return onHostOS(func(host *anywhere.HostOSConfiguration) error {
		host.NTPConfiguration = nil
		if len(servers) > 0 {
			host.NTPConfiguration = &anywhere.NTPConfiguration{Servers: servers}
		}
		return nil
	})
}

// WithCertBundle has Bottlerocket trust the certificates of a PEM text. It replaces the bundle of that name.
func WithCertBundle(name, pem string) MachineFiller {
	return onHostOS(func(host *anywhere.HostOSConfiguration) error {
		put(&host.CertBundles, anywhere.CertBundle{Name: name, Data: pem}, bundleName)
		return nil
	})
}

// RemoveCertBundle drops the bundle of that name.
func RemoveCertBundle(name string) MachineFiller {
	return onHostOS(func(host *anywhere.HostOSConfiguration) error {
		return removeNamed(&host.CertBundles, "cert bundle", name, bundleName)
	})
}

func bundleName(b anywhere.CertBundle) string { return b.Name }

// WithBottlerocketSettings replaces a machine config's bottlerocketConfiguration, whose keys are
// kubernetes, kernel and boot. Nil removes it.
//
//	fillers.WithBottlerocketSettings(map[string]any{"kubernetes": map[string]any{"maxPods": 50}})
func WithBottlerocketSettings(settings map[string]any) MachineFiller {
	return onHostOS(func(host *anywhere.HostOSConfiguration) (err error) {
		host.BottlerocketConfiguration, err = rawMap(settings)
		return err
	})
}
