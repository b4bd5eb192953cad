package check

import (
	"slices"

	"golang.org/x/crypto/ssh"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
)

var machineRules = []rule{
	{
		id: "mc-selection", run: eachMachine(selection),
		holds: "A machine config has a `hardwareSelector` or a `hardwareAffinity`, and not both. The selector's label is valid.",
		fix:   "Keep one, like `hardwareSelector: {type: worker}`.",
	},
	{
		id: "mc-selector-size", run: eachMachine(selectorSize),
		holds: "A `hardwareSelector` has one label.",
		fix:   "Keep one label, or use `hardwareAffinity`, whose terms may have several.",
	},
	{
		id: "mc-affinity", run: eachMachine(affinity),
		holds: "A `hardwareAffinity` has a required term, weights from 1 to 100, and valid label selectors.",
		fix:   "Give `In` and `NotIn` values, give `Exists` and `DoesNotExist` none, and keep a required term and weights from 1 to 100.",
	},
	{
		id: "mc-os-family", run: eachMachine(osFamily),
		holds: "`osFamily` is `ubuntu`, `redhat` or `bottlerocket`.",
		fix:   "Use `ubuntu`, `redhat` or `bottlerocket`.",
	},
	{
		id: "os-mixed", run: eachMachine(mixedOS),
		holds: "All machines have the control plane's `osFamily`.",
		fix:   "Give every machine config the same `osFamily`.",
	},
	{
		id: "os-bottlerocket", run: bottlerocketVersion,
		holds: "Bottlerocket runs Kubernetes 1.28 at most.",
		fix:   "Use `ubuntu` or `redhat`.",
	},
	{
		id: "mc-users", run: eachMachine(users), severity: finding.Warning,
		holds: "The first user has an SSH key. Without one, `eksctl anywhere` makes a key up, and the API refuses the config.",
		fix:   "Add `users: [{name: ec2-user, sshAuthorizedKeys: [YOUR PUBLIC KEY]}]`.",
	},
	{
		id: "mc-user-fields", run: eachMachine(userFields),
		holds: "The first user has a `name`, and each further user has `sshAuthorizedKeys`.",
		fix:   "Add the field, or remove the user. EKS Anywhere installs only the first.",
	},
	{
		id: "mc-ssh-key", run: eachMachine(sshKey),
		holds: "The first user's first key is an OpenSSH public key.",
		fix:   "Paste the whole line of a `.pub` file.",
	},
}

// eachMachine runs a check on the machine configs that a role refers to. EKS Anywhere drops the others.
func eachMachine(check func(*pass, *machine)) func(*pass) {
	return func(p *pass) {
		for _, m := range p.machines {
			check(p, m)
		}
	}
}

func selection(p *pass, m *machine) {
	switch selector, affinity := len(m.Spec.HardwareSelector) > 0, m.Spec.HardwareAffinity != nil; {
	case selector && affinity:
		p.report(m.path+".hardwareAffinity", "%s has both a hardwareSelector and a hardwareAffinity", m)
	case !selector && !affinity:
		p.report(m.path+".hardwareSelector", "%s has neither a hardwareSelector nor a hardwareAffinity", m)
	default:
		p.labelSyntax(m.path+".hardwareSelector", "the hardwareSelector of "+m.String(), m.Spec.HardwareSelector)
	}
}

func selectorSize(p *pass, m *machine) {
	if n := len(m.Spec.HardwareSelector); n > 1 {
		p.report(m.path+".hardwareSelector", "%s has %d labels in its hardwareSelector, and EKS Anywhere takes one", m, n)
	}
}

func affinity(p *pass, m *machine) {
	affinity, path := m.Spec.HardwareAffinity, m.path+".hardwareAffinity"
	if affinity == nil {
		return
	}
	checkTerm := func(path string, term anywhere.HardwareAffinityTerm) {
		if _, err := metav1.LabelSelectorAsSelector(&term.LabelSelector); err != nil {
			p.report(path+".labelSelector", "%s has a label selector that is not valid: %v", m, err)
		}
	}
	if len(affinity.Required) == 0 {
		p.report(path, "%s has a hardwareAffinity with no required term", m)
	}
	for i, term := range affinity.Required {
		checkTerm(index(path+".required", i), term)
	}
	for i, term := range affinity.Preferred {
		entry := index(path+".preferred", i)
		if term.Weight < 1 || term.Weight > 100 {
			p.report(entry+".weight", "%s has a preferred term of weight %d, outside 1 to 100", m, term.Weight)
		}
		checkTerm(entry+".hardwareAffinityTerm", term.HardwareAffinityTerm)
	}
}

func (m *machine) supportedOS() bool {
	return slices.Contains([]anywhere.OSFamily{anywhere.Ubuntu, anywhere.RedHat, anywhere.Bottlerocket}, m.Spec.OSFamily)
}

// knownOS tells whether the rules can go by a machine config's OS. With mc-os-family waived, any name counts.
func (p *pass) knownOS(m *machine) bool { return m.supportedOS() || p.waives("mc-os-family") }

func osFamily(p *pass, m *machine) {
	switch {
	case m.Spec.OSFamily == "":
		p.report(m.path+".osFamily", "%s has no osFamily", m)
	case !m.supportedOS():
		p.report(m.path+".osFamily", "%s has the unknown osFamily %q", m, m.Spec.OSFamily)
	}
}

func mixedOS(p *pass, m *machine) {
	if cp := p.controlPlane.machine; cp != nil && p.knownOS(cp) && p.knownOS(m) && m.Spec.OSFamily != cp.Spec.OSFamily {
		p.report(m.path+".osFamily", "%s runs %s, and the control plane %s", m, m.Spec.OSFamily, cp.Spec.OSFamily)
	}
}

func bottlerocketVersion(p *pass) {
	for _, r := range p.roles {
		if minor, ok := minorOf(r.version); ok && minor > 28 && r.runs(anywhere.Bottlerocket) {
			p.report(r.machine.path+".osFamily", "%s runs Bottlerocket, which bare metal supports up to Kubernetes 1.28, with %s", r.machine, r.version)
		}
	}
}

func (m *machine) userPaths() []string {
	return entries(m.path+".users", m.Spec.Users, func(u anywhere.UserConfiguration) string { return u.Name })
}

// login returns the first user's name and first key, and the path of that key.
func (m *machine) login() (user, key, path string) {
	if len(m.Spec.Users) == 0 {
		return "", "", m.path + ".users"
	}
	first := m.Spec.Users[0]
	path = m.userPaths()[0] + ".sshAuthorizedKeys"
	if len(first.SSHAuthorizedKeys) == 0 {
		return first.Name, "", path
	}
	return first.Name, first.SSHAuthorizedKeys[0], index(path, 0)
}

func users(p *pass, m *machine) {
	// In an upgrade the same lack is an error, up-ssh-key.
	if _, key, path := m.login(); key == "" && p.old == nil {
		p.report(path, "%s has no user with an SSH key; eksctl anywhere would make one up, and the API would refuse it", m)
	}
}

func userFields(p *pass, m *machine) {
	for i, path := range m.userPaths() {
		switch user := m.Spec.Users[i]; {
		case i == 0 && user.Name == "":
			p.report(path+".name", "the first user of %s has no name, which Cluster API requires", m).fix = "Give it one, like `ec2-user`."
		case i > 0 && user.SSHAuthorizedKeys == nil:
			p.report(path+".sshAuthorizedKeys", "user %d of %s has no sshAuthorizedKeys, which the API requires of every user", i+1, m)
		}
	}
}

func sshKey(p *pass, m *machine) {
	_, key, path := m.login()
	if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(key)); key != "" && err != nil {
		p.report(path, "the SSH key of %s is not an OpenSSH public key", m)
	}
}
