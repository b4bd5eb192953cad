package simulated_test

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated"
)

func TestNoAddressOfTheSimulationIsARealMachines(t *testing.T) {
	tr := open(t, backend.Node{Hostname: "worker-0", Address: "127.0.0.1"}, backend.Node{Hostname: "plain"})
	tr.createBound("pod", "")
	tr.createBound("host", "hostNetwork: true")
	service := &corev1.Service{ObjectMeta: named("door"), Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}}
	tr.create(service)
	tr.sync()
	pod, host := tr.pod("pod").Status, tr.pod("host").Status
	for what, address := range map[string]string{
		"podIP": pod.PodIP, "hostIP": pod.HostIP, "podIP on the host's network": host.PodIP,
		"clusterIP": service.Spec.ClusterIP, "default InternalIP": tr.node("plain").Status.Addresses[0].Address,
	} {
		if !netip.MustParsePrefix("198.18.0.0/15").Contains(netip.MustParseAddr(address)) {
			t.Errorf("the %s is %s", what, address)
		}
	}
	wantEqual(t, "address of the shared host", host.PodIP, pod.HostIP)
	wantEqual(t, "given InternalIP", tr.node("worker-0").Status.Addresses[0].Address, "127.0.0.1")
}

func TestTheControlPlaneNeverDialsANode(t *testing.T) {
	tr := open(t, backend.Node{Hostname: "worker-0", Address: "127.0.0.1"})
	machine, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer machine.Close()
	var calls atomic.Int32
	go func() {
		for conn, err := machine.Accept(); err == nil; conn, err = machine.Accept() {
			calls.Add(1)
			conn.Close()
		}
	}()
	tr.createBound("p", "")
	tr.sync()
	config := rest.CopyConfig(tr.Config())
	config.NextProtos = []string{"http/1.1"} // only that can be upgraded to a stream
	core := kubernetes.NewForConfigOrDie(config).CoreV1()
	status := fmt.Appendf(nil, `{"status":{
		"addresses":[{"type":"InternalIP","address":"127.0.0.1"},{"type":"Hostname","address":"localhost"}],
		"daemonEndpoints":{"kubeletEndpoint":{"Port":%d}}}}`, machine.Addr().(*net.TCPAddr).Port)
	_, err = core.Nodes().Patch(tr.ctx, tr.node("worker-0").Name, types.MergePatchType, status, metav1.PatchOptions{}, "status")
	must(t, err)

	stream := func() *rest.Request {
		return core.RESTClient().Post().SetHeader("Connection", "Upgrade").SetHeader("Upgrade", "SPDY/3.1").Param("stdout", "true").Param("command", "true")
	}
	for subresource, request := range map[string]*rest.Request{"log": core.RESTClient().Get(), "exec": stream(), "attach": stream(), "portforward": stream()} {
		err := request.Namespace(tr.namespace).Resource("pods").Name("p").SubResource(subresource).Do(tr.ctx).Error()
		if err == nil || !strings.Contains(err.Error(), "never dials them; use the kind backend") {
			t.Errorf("%s: got %v, want the reason", subresource, err)
		}
	}
	wantEqual(t, "connections to the machine", calls.Load(), 0)
}

func TestAWarmControlPlaneWithOtherFlagsIsLeftToItself(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	opts := warmOptions(t)
	old, err := simulated.Backend{}.Up(t.Context(), opts)
	must(t, err)
	info := filepath.Join(filepath.Dir(onlyEntry(t, opts).Kubeconfig), "plane.json")
	text, err := os.ReadFile(info)
	must(t, err)
	must(t, os.WriteFile(info, regexp.MustCompile(`"Setup":"\w+",`).ReplaceAll(text, nil), 0o600)) // as a722282 wrote it

	fresh, err := simulated.Backend{}.Up(t.Context(), opts)
	must(t, err)
	entries := registered(t, opts)
	if fresh == old || len(entries) != 2 || entries[0].Death != nil || entries[1].Death != nil {
		t.Errorf("after %s came %s, and there are %+v", old, fresh, entries)
	}
}
