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
)

func TestStopEndsTheManagerThatARestartIsLaunching(t *testing.T) {
	g := NewWithT(t)
	unasked := httptest.NewServer(http.NotFoundHandler()) // the manager has no controller
	defer unasked.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	var h *Host
	relaunching := make(chan struct{})
	h, err := Start(Config{
		REST: &rest.Config{Host: unasked.URL}, Scheme: runtime.NewScheme(), Mapper: meta.NewDefaultRESTMapper(nil),
		Fatal: func(err error) { t.Error(err) },
		Setups: []Setup{func(manager.Manager) error {
			if h == nil {
				return nil
			}
			close(relaunching)
			return h.await(ctx, func() bool { return h.stopped })
		}},
	})
	g.Expect(err).NotTo(HaveOccurred())

	h.restart(h.run)
	<-relaunching
	g.Expect(h.Stop(ctx)).To(Succeed())
	g.Expect(h.run).NotTo(BeNil(), "Stop has not waited for the restart")
	g.Expect(h.run.done).To(BeClosed())
}
