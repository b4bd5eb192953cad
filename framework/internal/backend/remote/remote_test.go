package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// answering connects to a server whose nth answer has the nth status, and then the last for ever.
// Its kubeconfig is saved as a Windows editor would.
func answering(t *testing.T, statuses ...int) (*Cluster, *atomic.Int32) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(statuses[min(int(requests.Add(1)), len(statuses))-1])
	}))
	t.Cleanup(server.Close)
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	text := fmt.Sprintf("\ufeffclusters: [{name: c, cluster: {server: %q}}]\r\ncontexts: [{name: lab, context: {cluster: c}}]\r\n", server.URL)
	g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	cluster, err := Connect(path, "lab")
	g.Expect(err).NotTo(HaveOccurred())
	return cluster, &requests
}

func TestMonitorGivesUpOnAServerThatStaysDown(t *testing.T) {
	t.Parallel()
	cluster, _ := answering(t, http.StatusInternalServerError)
	alive, stop := cluster.Monitor(time.Millisecond, nil)
	defer stop()
	<-alive.Done()
	NewWithT(t).Expect(context.Cause(alive)).To(MatchError(ContainSubstring(cluster.Config.Host + " has been down")))
}

func TestMonitorNeedsNoPatienceForACertainCause(t *testing.T) {
	t.Parallel()
	cluster, _ := answering(t, http.StatusInternalServerError)
	cause := errors.New("the container exited")
	alive, stop := cluster.Monitor(time.Hour, func(context.Context) error { return cause })
	defer stop()
	<-alive.Done()
	NewWithT(t).Expect(context.Cause(alive)).To(MatchError(cause))
}

func TestMonitorForgivesSingleFailuresAndRefusals(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	cluster, requests := answering(t, http.StatusInternalServerError, http.StatusForbidden, http.StatusInternalServerError, http.StatusOK)
	alive, stop := cluster.Monitor(probeInterval/2, nil)
	g.Eventually(requests.Load, time.Minute).Should(BeNumerically(">=", 4))
	g.Expect(context.Cause(alive)).To(Succeed())
	stop()
	g.Expect(alive.Err()).To(HaveOccurred())
}

func TestIsVersion(t *testing.T) {
	g := NewWithT(t)
	for want, is := range map[string]bool{"": true, "1.34": true, "1.34.11": true, "1.3": false, "1.34.1": false, "1.33": false} {
		g.Expect(isVersion("v1.34.11", want)).To(Equal(is), want)
		g.Expect(isVersion("v1.34.11-eks-1", want)).To(Equal(is), want)
	}
}
