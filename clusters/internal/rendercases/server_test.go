package rendercases

import (
	"context"
	"os"
	"sync"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
)

// The control plane is bare because a controller manager would overwrite the status that a case writes.
var env = framework.NewEnv(envtest.Bare(), framework.WithScheme(v1alpha1.AddToScheme), framework.WithCRDs(v1alpha1.CRDs()...))

func TestMain(m *testing.M) { os.Exit(env.Main(m)) }

// server starts the control plane when the first case asks for it.
func server(t *testing.T) Server {
	connect := sync.OnceValues(func() (client.Client, error) {
		if err := env.Start(t.Context()); err != nil {
			return nil, err
		}
		// The trial's own client keeps to its namespace, and the cases name theirs.
		trial := env.Trial(t)
		return client.New(trial.RESTConfig(), client.Options{Scheme: trial.Client().Scheme()})
	})
	return func(context.Context) (client.Client, error) { return connect() }
}
