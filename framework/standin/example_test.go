package standin_test

import (
	"fmt"
	"net/http"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/standin"
)

func ExampleHTTP() {
	var t *testing.T // the test's
	env := framework.NewEnv(envtest.Backend())

	trial := env.Trial(t, standin.HTTP("app=db", 8080, func(pod *corev1.Pod) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, pod.Name, " is well") })
	}))
	// Apply a config whose operator makes those pods, and then:
	for _, call := range trial.Calls() {
		fmt.Println(call)
	}
}
