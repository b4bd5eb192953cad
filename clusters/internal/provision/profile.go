// Package provision says what each machine of a cluster gets: its Tinkerbell workflow, its bootstrap
// settings and the way it boots. It does no I/O.
//
// The rendering, the trials and the decision about what rolls all come from one [Profile] for each
// role, so they cannot disagree.
package provision

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/lru"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/provision/workflow"
)

// The keys of a machine's ConfigMap.
const (
	WorkflowKey  = "workflow.yaml"
	BootstrapKey = "bootstrap.yaml"
	BootKey      = "boot.yaml"
)

// Profile is what all machines of a role get, before a machine's own row is filled in.
// It shares no memory with its config, and several goroutines may use it.
type Profile struct {
	node     node
	boot     boot
	workflow anywhere.Workflow
	// err is what keeps the profile from being rendered.
	err error

	template func() *workflow.Template
	common   func() (map[string]string, error)
}

// ProfileOf returns the profile of a role: hardware.ControlPlane, hardware.ExternalEtcd, or hardware.Worker
// with the name of a group. It takes any config, however wrong, and fails only if the role or its machine config is missing.
// A missing template, and a block that cannot be read, are left for [Profile.Files] to report.
func ProfileOf(c *clusters.Config, role, group string) (*Profile, error) {
	r, err := roleOf(c, role, group)
	if err != nil {
		return nil, err
	}
	n, nodeErr := nodeOf(c, r)
	actions, workflowErr := workflow.Of(c, r.config)
	p := &Profile{node: n, boot: bootOf(datacenterOf(c)), workflow: throughMirror(actions, n.mirror), err: errors.Join(workflowErr, nodeErr)}
	p.template = sync.OnceValue(func() *workflow.Template { return compiled(p.workflow) })
	p.common = sync.OnceValues(func() (map[string]string, error) {
		return documents(map[string]any{BootstrapKey: p.node.withoutSecrets().bootstrap(), BootKey: p.boot.withoutSecrets()})
	})
	return p, nil
}

// templates holds the workflows that were rendered last, by their digests. Roles mostly share
// one, and a trial renders its cluster again at every pass of its reconciler.
var templates = lru.New(16)

// compiled takes a workflow that nothing is going to change.
func compiled(w anywhere.Workflow) *workflow.Template {
	data, _ := json.Marshal(w) // plain data
	key := sha256.Sum256(data)
	if known, ok := templates.Get(key); ok {
		return known.(*workflow.Template)
	}
	template := workflow.Compile(w)
	templates.Add(key, template)
	return template
}

// installed is all in a profile that reaches a running machine only by installing it anew.
type installed struct {
	Version   anywhere.KubernetesVersion
	Workflow  anywhere.Workflow
	Boot      bootOptions
	Bootstrap bootstrap
	// KubeVIP stands for kube-vip's manifest, which would take longer to write than all the rest.
	KubeVIP *kubeVIP
}

func (p *Profile) installed() installed {
	// The key cannot be changed, and a file may lack the one that EKS Anywhere generated for the live cluster.
	n := p.node
	n.sshKey, n.controlPlane.kubeVIP = "", nil
	return installed{n.version, p.workflow, p.boot.bootOptions, n.bootstrap(), p.node.controlPlane.kubeVIP}
}

func (i installed) digest() string {
	data, _ := json.Marshal(i) // plain data
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

// Revision is a digest of all in the profile that reaches a running machine only by installing it anew.
// It covers the passwords that [Profile.Files] hides. It leaves out the selector and the EKS Anywhere release.
func (p *Profile) Revision() string { return p.installed().digest() }

// Rolls reports whether EKS Anywhere replaces the machines of the old profile to give them this one.
// It does so when the revisions differ, with one exception: for workers it overlooks a bootstrap setting
// that is only removed, such as the last NTP server, unless that is a file, a taint or a kubelet argument.
func (p *Profile) Rolls(old *Profile) bool {
	next, before := p.installed(), old.installed()
	if p.node.role == hardware.Worker && equality.Semantic.DeepDerivative(next.Bootstrap, before.Bootstrap) {
		kept := next.Bootstrap
		next.Bootstrap = before.Bootstrap
		next.Bootstrap.Files = kept.Files
		next.Bootstrap.JoinConfiguration.NodeRegistration = kept.JoinConfiguration.NodeRegistration
	}
	return next.digest() != before.digest()
}

// Files returns what a machine gets, as YAML under [WorkflowKey], [BootstrapKey] and [BootKey]. They hold no password.
func (p *Profile) Files(m *hardware.Machine) (map[string]string, error) {
	if p.err != nil {
		return nil, p.err
	}
	common, err := p.common()
	if err != nil {
		return nil, err
	}
	files := maps.Clone(common)
	if files[WorkflowKey], err = p.template().Text(m); err != nil {
		return nil, err
	}
	if m.BMCConsumerURL != "" {
		own := p.boot
		own.BMCConsumerURL = m.BMCConsumerURL
		texts, err := documents(map[string]any{BootKey: own.withoutSecrets()})
		if err != nil {
			return nil, err
		}
		maps.Copy(files, texts)
	}
	return files, nil
}

func datacenterOf(c *clusters.Config) *anywhere.TinkerbellDatacenterConfig {
	return cmp.Or(c.Datacenter, &anywhere.TinkerbellDatacenterConfig{})
}
