package metrics_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/metrics"
)

const controllers = `controller_runtime_active_workers{controller="db"} 0
controller_runtime_active_workers{controller="backup"} 1
controller_runtime_active_workers{controller="user"} 0
controller_runtime_reconcile_total{controller="db",result="error"} 2
controller_runtime_reconcile_total{controller="db",result="requeue"} 1
controller_runtime_reconcile_total{controller="db",result="requeue_after"} 3
controller_runtime_reconcile_total{controller="db",result="success"} 4
workqueue_depth{controller="user",name="user",priority="0"} 0
workqueue_depth{controller="user",name="user",priority="-100"} 2
`

func TestAControllerIsBusyWithAWorkerOrAQueue(t *testing.T) {
	g := NewWithT(t)
	r, err := metrics.Parse(strings.NewReader(controllers + `workqueue_adds_total{name="db"} 10
workqueue_adds_total{name="plain"} 1
workqueue_work_duration_seconds{name="plain"} 0
`))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(r.Busy()).To(HaveExactElements("backup", "user", "plain"))
	g.Expect(r.Controllers["db"]).To(Equal(metrics.Controller{Reconciles: 10, Errors: 2, Requeues: 4}))
}

func TestTheQueuesOfClientGoShowWorkButNoRest(t *testing.T) {
	g := NewWithT(t)
	r, err := metrics.Parse(strings.NewReader(`workqueue_adds_total{name="a"} 3
workqueue_adds_total{name="b"} 3
# TYPE workqueue_work_duration_seconds histogram
workqueue_work_duration_seconds_count{name="a"} 3
workqueue_work_duration_seconds_count{name="b"} 2
`))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(r.Busy()).To(HaveExactElements("b"))
	g.Expect(r.Certain()).To(BeFalse())
}

func TestTheMetricsAreFoundAmongOtherPorts(t *testing.T) {
	g := NewWithT(t)
	health := httptest.NewServer(http.NotFoundHandler())
	defer health.Close()
	var started atomic.Bool
	guarded := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if !started.Swap(true) {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if req.Header.Get("Authorization") == "Bearer right" {
			_, _ = io.WriteString(w, controllers)
		}
	}))
	defer guarded.Close()

	listening := []netip.AddrPort{health.Listener.Addr().(*net.TCPAddr).AddrPort()}
	s := &metrics.Scraper{Client: guarded.Client(), Token: "right", Listening: func() []netip.AddrPort { return listening }}
	g.Expect(s.Read(t.Context())).To(BeZero())
	listening = append(listening, guarded.Listener.Addr().(*net.TCPAddr).AddrPort())
	g.Expect(s.Read(t.Context())).To(BeZero())
	g.Expect(s.Read(t.Context())).To(HaveField("Controllers", HaveLen(3)))

	guarded.Close()
	g.Expect(s.Read(t.Context())).Error().To(HaveOccurred())
}
