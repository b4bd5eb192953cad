package process_test

import (
	"context"
	"log"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/process"
)

// An operator in Python, with the manifest that its Helm chart renders.
func ExampleOperator() {
	env := framework.NewEnv(envtest.Backend(),
		process.Operator(process.Binary("python3", "../operator/main.py"), process.Install("testdata/rendered.yaml"), process.Env("LOG_LEVEL", "debug")))
	if err := env.Start(context.Background()); err != nil {
		log.Fatal(err)
	}
}
