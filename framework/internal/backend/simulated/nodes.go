package simulated

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/util/retry"
	kubeletapis "k8s.io/kubelet/pkg/apis"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/testnet"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

var defaultNodes = []backend.Node{
	{Hostname: "worker-0", Role: "worker"},
	{Hostname: "worker-1", Role: "worker"},
	{Hostname: "worker-2", Role: "worker"},
}

var defaultCapacity = corev1.ResourceList{
	corev1.ResourceCPU:              resource.MustParse("32"),
	corev1.ResourceMemory:           resource.MustParse("128Gi"),
	corev1.ResourceEphemeralStorage: resource.MustParse("1Ti"),
	corev1.ResourcePods:             resource.MustParse("110"),
}

var errNoHostname = errors.New("a node has no hostname")

func checkLayout(nodes []backend.Node) error {
	seen := map[string]bool{}
	for _, node := range nodes {
		if node.Hostname == "" {
			return errNoHostname
		}
		if seen[node.Hostname] {
			return fmt.Errorf("two nodes have the hostname %q", node.Hostname)
		}
		seen[node.Hostname] = true
	}
	return nil
}

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// nodeName is also the Node's hostname label. A hostname that does not fit is cut down, and kept distinct by a digest.
func nodeName(trial, hostname string) string {
	name := trial + "-" + hostname
	if len(name) <= validation.LabelValueMaxLength && len(validation.IsDNS1123Subdomain(name)) == 0 {
		return name
	}
	return fmt.Sprintf("%.54s-%.4x", notInLabel.ReplaceAllString(strings.ToLower(name), "-"), sha256.Sum256([]byte(hostname)))
}

func (p *place) Nodes() map[string]backend.Node {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.nodes)
}

func (p *place) PutNode(ctx context.Context, node backend.Node) error {
	if node.Hostname == "" {
		return errNoHostname
	}
	node.Labels, node.Taints, node.Allocatable = maps.Clone(node.Labels), slices.Clone(node.Taints), node.Allocatable.DeepCopy()
	name := nodeName(p.namespace.Name, node.Hostname)
	p.mu.Lock()
	old, known := p.nodes[name]
	p.mu.Unlock()

	write, otherwise := p.createNode, p.updateNode
	if known {
		write, otherwise = otherwise, write
	}
	object, err := write(ctx, name, old, node)
	if apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) {
		object, err = otherwise(ctx, name, old, node)
	}
	if err != nil {
		return fmt.Errorf("node %s: %w", node.Hostname, p.cluster.controlPlane.Explain(err))
	}
	p.kubelet.AddNode(object)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.nodes[name] = node
	return nil
}

func (p *place) createNode(ctx context.Context, name string, _, node backend.Node) (*corev1.Node, error) {
	object := p.describe(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}, backend.Node{}, node)
	// Before the create, as the scheduler may send a pod before the answer is back.
	p.kubelet.AddNode(object.DeepCopy())
	return p.cluster.controlPlane.Client().CoreV1().Nodes().Create(ctx, object, metav1.CreateOptions{})
}

func (p *place) updateNode(ctx context.Context, name string, old, node backend.Node) (*corev1.Node, error) {
	return p.changeNode(ctx, name, func(object *corev1.Node) { p.describe(object, old, node) })
}

// changeNode writes a Node and its status.
func (p *place) changeNode(ctx context.Context, name string, change func(*corev1.Node)) (object *corev1.Node, err error) {
	nodes := p.cluster.controlPlane.Client().CoreV1().Nodes()
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if object, err = nodes.Get(ctx, name, metav1.GetOptions{}); err != nil {
			return err
		}
		if object.Labels[trialname.Label] != p.namespace.Name {
			return fmt.Errorf("the Node %s exists, and is not this trial's", name)
		}
		// The status comes first, or the node controller would take off a taint that the conditions do not bear out yet.
		change(object)
		written, err := nodes.UpdateStatus(ctx, object, metav1.UpdateOptions{})
		if err != nil {
			return err
		}
		object.ResourceVersion = written.ResourceVersion
		object, err = nodes.Update(ctx, object, metav1.UpdateOptions{})
		return err
	})
	return object, err
}

// describe changes a Node from one description to the next. Labels and taints that came from elsewhere stay.
func (p *place) describe(object *corev1.Node, old, node backend.Node) *corev1.Node {
	labels := map[string]string{}
	maps.Copy(labels, object.Labels)
	for key := range labelsOf(old) {
		delete(labels, key)
	}
	maps.Copy(labels, labelsOf(node))
	labels[corev1.LabelHostname], labels[trialname.Label] = object.Name, p.namespace.Name
	// A kubelet sets these too, and the node controller would spend a write on them.
	labels[kubeletapis.LabelOS], labels[kubeletapis.LabelArch] = labels[corev1.LabelOSStable], labels[corev1.LabelArchStable]
	object.Labels = labels

	ours := slices.Concat(old.Taints, node.Taints)
	object.Spec.Taints = append(slices.DeleteFunc(object.Spec.Taints, func(taint corev1.Taint) bool {
		return slices.ContainsFunc(ours, func(t corev1.Taint) bool { return t.MatchTaint(&taint) })
	}), node.Taints...)
	if slices.ContainsFunc(ours, cordons) {
		object.Spec.Unschedulable = slices.ContainsFunc(node.Taints, cordons)
	}

	address := node.Address
	if address == "" && len(object.Status.Addresses) > 0 {
		address = object.Status.Addresses[0].Address
	} else if address == "" {
		address = p.cluster.nodeIPs.Next(testnet.Nodes)
	}
	capacity := defaultCapacity.DeepCopy()
	maps.Copy(capacity, node.Allocatable.DeepCopy())
	version := cmp.Or(node.Version, p.cluster.controlPlane.Version())
	object.Status = corev1.NodeStatus{
		Capacity:    capacity,
		Allocatable: capacity,
		Addresses:   []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address}, {Type: corev1.NodeHostName, Address: object.Name}},
		NodeInfo: corev1.NodeSystemInfo{
			KubeletVersion: version, OperatingSystem: labels[corev1.LabelOSStable], Architecture: labels[corev1.LabelArchStable],
		},
		Conditions:       conditionsOf(object, node.Taints),
		DeclaredFeatures: declaredFeatures(version),
	}
	return object
}

// declaredFeatures are those of a kubelet with the default feature gates, in the order that the API server demands.
func declaredFeatures(kubeletVersion string) []string {
	if v, err := utilversion.ParseGeneric(kubeletVersion); err != nil || v.LessThan(utilversion.MajorMinor(1, 36)) {
		return nil
	}
	return []string{
		"ExtendWebSocketsToKubelet", "InPlacePodLevelResourcesVerticalScaling", "InPlacePodVerticalScalingInitContainers", "RestartAllContainersOnContainerExits",
	}
}

func labelsOf(node backend.Node) map[string]string {
	labels := map[string]string{corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}
	if node.Role != "" {
		labels["node-role.kubernetes.io/"+node.Role] = ""
	}
	maps.Copy(labels, node.Labels)
	return labels
}

func (p *place) RemoveNode(ctx context.Context, hostname string) error {
	name := nodeName(p.namespace.Name, hostname)
	nodes := p.Nodes()
	if _, known := nodes[name]; !known {
		var have []string
		for _, node := range nodes {
			have = append(have, node.Hostname)
		}
		slices.Sort(have)
		return fmt.Errorf("the trial has no node %q; it has %s", hostname, strings.Join(have, ", "))
	}
	if err := p.deleteNode(ctx, name); err != nil {
		return fmt.Errorf("remove node %s: %w", hostname, p.cluster.controlPlane.Explain(err))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.nodes, name)
	return nil
}

func (p *place) deleteNode(ctx context.Context, name string) error {
	core := p.cluster.controlPlane.Client().CoreV1()
	if err := core.Nodes().Delete(ctx, name, metav1.DeleteOptions{}); client.IgnoreNotFound(err) != nil {
		return err
	}
	// The scheduler may bind one more pod before it learns of that, and the kubelet then deletes it.
	p.kubelet.RemoveNode(name)
	pods, err := core.Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + name})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		if err := p.kubelet.Collect(ctx, &pod); err != nil {
			return err
		}
	}
	return nil
}
