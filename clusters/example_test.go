package clusters_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
)

// Load takes any number of YAML and CSV files, in any order.
func ExampleLoad() {
	config, err := clusters.Load("testdata/cluster.yaml", "testdata/hardware.csv")
	if err != nil {
		log.Fatal(err)
	}
	machines, _ := check.Assign(nil, config)
	for _, a := range machines {
		fmt.Println(a.Hostname, a.Role)
	}
}

// A Loader also reads from memory. The config remembers the file and line of each field.
func ExampleLoader_Load() {
	const inventory = `hostname,ip_address,netmask,gateway,nameservers,mac,disk,labels
cp-1,10.128.0.21,255.255.255.0,10.128.0.1,10.128.0.2,02:ab:00:00:00:01,/dev/sda,type=control-plane
worker-1,10.128.0.22,255.255.255.0,10.128.0.1,10.128.0.2,02:ab:00:00:00:02,/dev/sda,type=worker
`
	config := clusters.New("prod")
	err := clusters.Loader{Strict: true}.Load(config, clusters.Source{Name: "hardware.csv", Reader: strings.NewReader(inventory)})
	if err != nil {
		log.Fatal(err)
	}
	machines, _ := check.Assign(nil, config)
	for _, a := range machines {
		fmt.Println(a.Hostname, a.Role)
	}
	fmt.Println(config.Position("hardware[worker-1].disk"))
	// Output:
	// cp-1 control-plane
	// worker-1 worker
	// hardware.csv 3
}

func ExampleMarshal() {
	var config clusters.Config
	err := clusters.Loader{}.Load(&config, clusters.Source{Name: "cluster.yaml", Reader: strings.NewReader(`
apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: Cluster
spec:
  kubernetesVersion: 1.29 # until March
  fieldOfTheFuture: kept
`)})
	if err != nil {
		log.Fatal(err)
	}
	config.Cluster.Spec.KubernetesVersion = "1.30"
	data, err := clusters.Marshal(&config)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(data))
	// Output:
	// apiVersion: anywhere.eks.amazonaws.com/v1alpha1
	// kind: Cluster
	// spec:
	//   kubernetesVersion: "1.30" # until March
	//   fieldOfTheFuture: kept
}
