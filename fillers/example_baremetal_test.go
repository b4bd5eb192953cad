package fillers_test

import (
	"errors"
	"fmt"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

func ExampleWithWorkerNodeGroup() {
	config, err := fill.Apply(clusters.New("prod"),
		fillers.WithCustomTinkerbellMachineConfig("gpu", fillers.WithPreferredHardware(10, "rack=b")),
		fillers.WithWorkerNodeGroup("gpu", fillers.WithCount(1), fillers.WithLabel("accelerator", "true")),
		fillers.WithCustomLabelHardware(3, "gpu"),
		fillers.WithHardwareLabel("gpu-2", "rack", "b"),
	)
	if err != nil {
		panic(err)
	}
	machines, _ := check.Assign(nil, config)
	for _, a := range machines {
		fmt.Println(a.Hostname, "is a", a.Role)
	}
	// Output:
	// control-plane-1 is a control-plane
	// worker-1 is a worker
	// gpu-2 is a worker
}

func ExampleWithMachineConfig() {
	_, err := fill.Apply(clusters.New("prod"), fillers.WithMachineConfig("prod-cq"))
	fmt.Println(errors.Unwrap(err)) // err itself starts with the filler's name, file and line
	// Output: no machine config "prod-cq": the config has prod-cp, prod; did you mean prod-cp?
}

func ExampleImage_EnvVar() {
	fmt.Println(fillers.Ubuntu2204.EnvVar("1.34"))
	// Output: T_TINKERBELL_IMAGE_UBUNTU_2204_1_34
}
