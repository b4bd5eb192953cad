package machinematch_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters/render/machinematch"
)

func Example() {
	// In a trial this is c.Machine("cp-1"). Without one, it is among the objects of render.Objects.
	machine := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "prod-machine-cp-1"},
		Data: map[string]string{
			"workflow.yaml":  "tasks: [{actions: [{name: stream image to disk, environment: {DEST_DISK: /dev/sda}}]}]",
			"bootstrap.yaml": "clusterConfiguration: {apiServer: {extraArgs: [{name: oidc-client-id, value: kubernetes}]}}",
			"boot.yaml":      "bootMode: netboot",
		},
	}
	fmt.Println(machinematch.HaveAPIServerArg("oidc-client-id", "kubernetes").Match(machine))

	onNVMe := machinematch.HaveAction("stream image to disk", machinematch.HaveEnv("DEST_DISK", "/dev/nvme0n1"))
	fmt.Println(onNVMe.FailureMessage(machine))
	// Output:
	// true <nil>
	// Expected ConfigMap "prod-machine-cp-1" to have the action "stream image to disk" as wanted
	//   action "stream image to disk": DEST_DISK is "/dev/sda", want "/dev/nvme0n1"
}
