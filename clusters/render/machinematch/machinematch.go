// Package machinematch has Gomega matchers for what a bare-metal machine gets: its Tinkerbell workflow,
// its bootstrap settings and the way it boots.
//
//	c.Machine("cp-1").Should(
//		machinematch.HaveAction("stream image to disk", machinematch.HaveEnv("DEST_DISK", "/dev/sda")),
//		machinematch.HaveAPIServerArg("oidc-client-id", "kubernetes"),
//	)
//
// The actual value is the machine's ConfigMap, typed or unstructured. A parameter called want is a string,
// which must be the whole value, or a Gomega matcher. Where several may be given, all must match.
//
// A matcher that cannot judge what it is given returns an error, so that it fails when negated too. That is so for a
// ConfigMap that is no machine's, and for a name that is a slip of the keyboard away from one that the machine has.
// The matchers hold no state, so one can serve many tests at once.
package machinematch

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
)

// HaveFile matches a machine that gets the file, with the wanted content if one is given. The file is
// one of the bootstrap settings, or one that a writefile action writes. Package filematch has matchers that parse it:
//
//	HaveFile("/etc/netplan/config.yaml", filematch.YAML("network.vlans.vlan100.id", 100))
func HaveFile(name string, want ...any) types.GomegaMatcher {
	misuse := checkWants("the content of a file", want...)
	if !path.IsAbs(name) {
		misuse = fmt.Errorf("%q cannot be a file of a machine: the path must start with a slash", name)
	}
	return matcher[*machine]{
		wish: wishFor("file", name, len(want)), wants: want, misuse: misuse, read: readMachine,
		check: func(m *machine) (string, error) {
			files := m.files()
			switch content, ok := files[name]; {
			case !ok:
				return absent("file", name, slices.Collect(maps.Keys(files)))
			case len(want) == 0:
				return "", nil
			case content == nil:
				return "", fmt.Errorf("the content of %s is not known until the machine is installed", name)
			default:
				return compare("the content", *content, want...)
			}
		},
	}
}

// HaveKubeletArg matches a machine whose kubelet gets the argument, with the wanted value if one is given.
// The name has no leading dashes. A node's labels are the argument node-labels.
func HaveKubeletArg(name string, want ...any) types.GomegaMatcher {
	return haveArg("kubelet argument", name, want, func(m *machine) []argument {
		return slices.Concat(m.bootstrap.InitConfiguration.NodeRegistration.KubeletExtraArgs, m.bootstrap.JoinConfiguration.NodeRegistration.KubeletExtraArgs)
	})
}

// HaveAPIServerArg matches a control plane machine whose API server gets the argument, with the wanted value if one is given.
// The name has no leading dashes. A worker has no such arguments.
func HaveAPIServerArg(name string, want ...any) types.GomegaMatcher {
	return haveArg("API server argument", name, want, func(m *machine) []argument {
		return m.bootstrap.ClusterConfiguration.APIServer.ExtraArgs
	})
}

// haveArg is content with any one occurrence of an argument that is repeated.
func haveArg(what, name string, want []any, argumentsOf func(*machine) []argument) types.GomegaMatcher {
	misuse := cmp.Or(named(what, name), checkWants("the value of an argument", want...))
	if strings.HasPrefix(name, "-") || strings.Contains(name, "=") {
		flag, _, _ := strings.Cut(strings.TrimLeft(name, "-"), "=")
		misuse = fmt.Errorf("the name of an argument has no leading dashes and no value; write %q", flag)
	}
	return matcher[*machine]{
		wish: wishFor(what, name, len(want)), wants: want, misuse: misuse, read: readMachine,
		check: func(m *machine) (string, error) {
			var names, differences []string
			for _, arg := range argumentsOf(m) {
				if names = append(names, arg.Name); arg.Name != name {
					continue
				}
				difference, err := compare(name, arg.Value, want...)
				if err != nil || difference == "" {
					return "", err
				}
				differences = append(differences, difference)
			}
			if len(differences) == 0 {
				return absent(what, name, names)
			}
			return strings.Join(slices.Compact(differences), "\n"), nil
		},
	}
}

// kubeletPatch is the file from which kubeadm takes a role's kubeletConfiguration.
const kubeletPatch = "/etc/kubernetes/patches/kubeletconfiguration0+strategic.yaml"

// HaveKubeletConfig matches a field of the machine's kubeletConfiguration. The field is a dotted path, and
// the wanted value may also be a number, a bool, a slice or a map, as in [filematch.YAML]:
//
//	HaveKubeletConfig("evictionHard.memory.available", "200Mi")
func HaveKubeletConfig(field string, want any) types.GomegaMatcher {
	inner := filematch.YAML(field, want)
	_, misuse := inner.Match("{}")
	return matcher[*machine]{
		wish: wishFor("kubelet setting", field, 1), wants: []any{want}, misuse: misuse, read: readMachine,
		check: func(m *machine) (string, error) {
			content := m.files()[kubeletPatch]
			if content == nil {
				return "it has no kubeletConfiguration", nil
			}
			if ok, err := inner.Match(*content); ok || err != nil {
				return "", err
			}
			return inner.FailureMessage(*content), nil
		},
	}
}

// HaveBootMode matches a machine that boots the installer in the wanted way, which is "netboot" or "iso".
func HaveBootMode(want any) types.GomegaMatcher {
	misuse := checkWants("a boot mode", want)
	if v := reflect.ValueOf(want); v.Kind() == reflect.String && v.String() != "netboot" && v.String() != "iso" {
		misuse = fmt.Errorf(`there is no boot mode %q; it is "netboot" or "iso"`, v.String())
	}
	return matcher[*machine]{
		wish: "have the wanted boot mode", wants: []any{want}, misuse: misuse, read: readMachine,
		check: func(m *machine) (string, error) { return compare("the boot mode", m.boot.BootMode, want) },
	}
}

// HaveBMCConsumerURL matches a machine whose BMC is reached by RPC, through the wanted URL.
func HaveBMCConsumerURL(want any) types.GomegaMatcher {
	return matcher[*machine]{
		wish: "have the wanted BMC consumer URL", wants: []any{want}, misuse: checkWants("a URL", want), read: readMachine,
		check: func(m *machine) (string, error) {
			if m.boot.BMCConsumerURL == "" {
				return "its BMC is not reached by RPC", nil
			}
			return compare("the URL", m.boot.BMCConsumerURL, want)
		},
	}
}
