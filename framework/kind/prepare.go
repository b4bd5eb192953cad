package kind

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/kind/pkg/cluster/nodes"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"
	kindexec "sigs.k8s.io/kind/pkg/exec"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/framework/internal/backend/remote"
)

const (
	readyTimeout  = 5 * time.Minute
	readyInterval = 500 * time.Millisecond
	// patience outlasts the kubelet's restart of an API server that crashed.
	patience = time.Minute

	controllerManagerManifest = "/etc/kubernetes/manifests/kube-controller-manager.yaml"
	restartedAnnotation       = "seatrial.test/restarted"
)

// prepare makes a created or adopted cluster fit for trials, or destroys it.
func (f *factory) prepare(ctx context.Context, e *entry) (*cluster, error) {
	api, err := remote.Connect(e.kubeconfig(), e.context())
	if err != nil {
		return nil, errors.Join(err, f.destroy(e))
	}
	c := &cluster{entry: e, api: api}
	if err := f.equip(ctx, c); err != nil {
		api.Disconnect()
		return nil, errors.Join(err, f.destroy(e))
	}
	c.alive, c.stopMonitor = api.Monitor(patience, func(ctx context.Context) error {
		return f.engine.death(ctx, nodeName(e.name, 0))
	})
	return c, nil
}

func (f *factory) equip(ctx context.Context, c *cluster) error {
	if err := f.engine.death(ctx, nodeName(c.name, 0)); err != nil {
		return err
	}
	if err := whenUp(ctx, func(ctx context.Context) error { return c.api.CheckVersion(ctx, f.opts.Settings.K8sVersion) }); err != nil {
		return err
	}
	members, err := f.engine.provider().ListInternalNodes(c.name)
	if err != nil {
		return withOutput(err)
	}
	// Taints, kubeadm's or an earlier run's, could keep the add-ons from starting.
	if err := await(ctx, func(ctx context.Context) error { return c.dressNodes(ctx, make(layout, c.Nodes)) }); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return f.loadImages(ctx, c, members) })
	group.Go(func() error { return c.awaitReady(ctx) })
	group.Go(func() error {
		added := false
		err := whenUp(ctx, func(ctx context.Context) error {
			report, err := c.api.ReplaceCRDs(ctx, f.opts.CRDs)
			added = added || len(report.Created) > 0 || err != nil // a create may have lost only its reply
			return err
		})
		if err != nil || !added {
			return err
		}
		return c.restartControllerManager(ctx, members)
	})
	return group.Wait()
}

// restartControllerManager tells the garbage collector of new CRDs, which it looks for only every 30 seconds.
func (c *cluster) restartControllerManager(ctx context.Context, members []nodes.Node) error {
	node, err := nodeutils.BootstrapControlPlaneNode(members)
	if err != nil {
		return withOutput(err)
	}
	stamp := time.Now().Format(time.RFC3339Nano)
	if err := stampManifest(ctx, node, stamp); err != nil {
		return fmt.Errorf("restart the controller manager: %w", withOutput(err))
	}
	return await(ctx, func(ctx context.Context) error {
		pod, err := c.api.Client.CoreV1().Pods(metav1.NamespaceSystem).Get(ctx, "kube-controller-manager-"+node.String(), metav1.GetOptions{})
		if err == nil && (pod.Annotations[restartedAnnotation] != stamp || pod.Status.Phase != corev1.PodRunning) {
			err = errors.New("the controller manager has not restarted")
		}
		return err
	})
}

func stampManifest(ctx context.Context, node nodes.Node, stamp string) error {
	manifest, err := kindexec.Output(node.CommandContext(ctx, "cat", controllerManagerManifest))
	if err != nil {
		return err
	}
	var pod corev1.Pod
	if err := yaml.Unmarshal(manifest, &pod); err != nil {
		return err
	}
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, restartedAnnotation, stamp)
	if manifest, err = yaml.Marshal(pod); err != nil {
		return err
	}
	// The kubelet must never see half a file.
	return node.CommandContext(ctx, "sh", "-c", `cat >/etc/kubernetes/draft && mv /etc/kubernetes/draft "$0"`, controllerManagerManifest).
		SetStdin(bytes.NewReader(manifest)).Run()
}

// awaitReady waits for every node, and for DNS and the volume provisioner. kind's own
// wait covers the control plane alone, and returns no error when it times out.
func (c *cluster) awaitReady(ctx context.Context) error {
	return await(ctx, func(ctx context.Context) error {
		nodeList, err := c.api.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for i := range c.Nodes {
			name := nodeName(c.name, i)
			if !slices.ContainsFunc(nodeList.Items, func(n corev1.Node) bool { return n.Name == name && isReady(n) }) {
				return fmt.Errorf("node %s is not ready", name)
			}
		}
		addOns, err := c.api.Client.AppsV1().Deployments("").List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, d := range addOns.Items {
			if slices.Contains(addOnNamespaces, d.Namespace) {
				err = errors.Join(err, c.checkAddOn(ctx, &d))
			}
		}
		return err
	})
}

var addOnNamespaces = []string{metav1.NamespaceSystem, "local-path-storage"}

// checkAddOn returns nil once an add-on runs, and cannot be evicted by a layout's NoExecute taints.
func (c *cluster) checkAddOn(ctx context.Context, d *appsv1.Deployment) error {
	stay := corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute}
	if pod := &d.Spec.Template.Spec; !slices.Contains(pod.Tolerations, stay) {
		pod.Tolerations = append(pod.Tolerations, stay)
		updated, err := c.api.Client.AppsV1().Deployments(d.Namespace).Update(ctx, d, metav1.UpdateOptions{})
		if err != nil {
			return err
		}
		d = updated
	}
	if s := d.Status; s.ObservedGeneration < d.Generation || s.UpdatedReplicas < s.Replicas || s.AvailableReplicas < *d.Spec.Replicas {
		return fmt.Errorf("deployment %s/%s is not ready", d.Namespace, d.Name)
	}
	return nil
}

func isReady(node corev1.Node) bool {
	return len(node.Spec.Taints) == 0 && slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// whenUp repeats step while the API server is unreachable. On a starved machine the kubelet restarts it as the cluster boots.
func whenUp(ctx context.Context, step func(context.Context) error) error {
	var outcome error
	err := await(ctx, func(ctx context.Context) error {
		outcome = step(ctx)
		if _, unreachable := errors.AsType[*url.Error](outcome); unreachable || apierrors.IsServiceUnavailable(outcome) || apierrors.IsTimeout(outcome) {
			return outcome
		}
		return nil
	})
	return cmp.Or(err, outcome)
}

// await calls check until it returns nil. If time runs out, the error includes check's last complaint.
func await(ctx context.Context, check func(context.Context) error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, readyInterval, readyTimeout, true, func(ctx context.Context) (bool, error) {
		err := check(ctx)
		if ctx.Err() == nil {
			last = err
		}
		return err == nil, nil
	})
	if err != nil {
		return errors.Join(last, err)
	}
	return nil
}
