package inprocess

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

func TestStopEndsTheManagerThatARestartIsLaunching(t *testing.T) {
	g := NewWithT(t)
	unasked := httptest.NewServer(http.NotFoundHandler()) // the manager has no controller
	defer unasked.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	var op *runner
	relaunching := make(chan struct{})
	started, err := Manager(nil, func(manager.Manager) error {
		if op == nil {
			return nil
		}
		close(relaunching)
		return op.await(ctx, func() bool { return op.stopped })
	})(operator.Config{
		REST: &rest.Config{Host: unasked.URL}, Scheme: runtime.NewScheme(), Mapper: meta.NewDefaultRESTMapper(nil),
		Traffic: &traffic.Recorder{}, Fatal: func(err error) { t.Error(err) },
	})
	g.Expect(err).NotTo(HaveOccurred())

	op = started.(*runner)
	op.Restart()
	<-relaunching
	g.Expect(op.Stop(ctx)).To(Succeed())
	g.Expect(op.run).NotTo(BeNil(), "Stop has not waited for the restart")
	g.Expect(op.run.done).To(BeClosed())
}
