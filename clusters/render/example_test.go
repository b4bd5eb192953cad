package render_test

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/render"
)

func ExampleObjects() {
	config := clusters.New("prod")
	config.EtcdClusters = []*v1alpha1.EtcdCluster{{ObjectMeta: metav1.ObjectMeta{Name: "store"}}}

	objects, err := render.Objects(config, "shop")
	if err != nil {
		fmt.Println(err)
	}
	for _, object := range objects {
		fmt.Println(object.GetKind(), object.GetNamespace()+"/"+object.GetName())
	}
	// Output:
	// ConfigMap shop/prod-machines
	// ConfigMap shop/prod-settings
	// ConfigMap shop/prod-machine-control-plane-1
	// ConfigMap shop/prod-machine-worker-1
	// ConfigMap shop/store-cluster-state
	// Service shop/store
	// Service shop/store-client
	// StatefulSet shop/store
}
