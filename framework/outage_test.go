package framework_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/watch"
	"github.com/seatrial/seatrial/framework/match"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func TestABrokenWatchResumesAndMissesNothing(t *testing.T) {
	t.Parallel()
	stream := func(body string) (*http.Response, error) {
		header := http.Header{"Content-Type": {"application/json"}}
		return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(strings.NewReader(body))}, nil
	}
	for name, outage := range map[string]func() (*http.Response, error){
		"refused":            func() (*http.Response, error) { return nil, errors.New("no route") },
		"ended":              func() (*http.Response, error) { return stream("") },
		"cut within a frame": func() (*http.Response, error) { return stream(`{"type":"MODIFIED","object":{"ki`) },
		"compacted": func() (*http.Response, error) {
			return stream(`{"type":"ERROR","object":{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Expired","code":410}}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			s := framework.Run(t, env, source())
			var broken atomic.Bool
			config := s.RESTConfig()
			config.Wrap(func(next http.RoundTripper) http.RoundTripper {
				return roundTripper(func(req *http.Request) (*http.Response, error) {
					if req.URL.Query().Has("watch") && broken.CompareAndSwap(false, true) {
						return outage()
					}
					return next.RoundTrip(req)
				})
			})
			configMaps := dynamic.NewForConfigOrDie(config).Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(s.Namespace())

			var colours []string
			g.Expect(watch.Until(s.Context(), []watch.Source{{Resource: configMaps, Skip: kinds.IsRootCA}}, func(state watch.State) (bool, error) {
				colours = append(colours, state[0][0].Object["data"].(map[string]any)["colour"].(string))
				if len(colours) == 1 {
					s.Update(withData("colour", "blue")) // before the watch that will break
				}
				return len(colours) == 2, nil
			})).To(Succeed())
			g.Expect(broken.Load()).To(BeTrue())
			g.Expect(colours).To(Equal([]string{"red", "blue"}))
		})
	}
}

func TestAFailedTrialIsKeptOnRequest(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("SEATRIAL_KEEP", "true")
	own := ownEnv(t)
	passed := record(func(tb framework.TB) { framework.Run(tb, own, source()).Settle() })
	g.Expect(passed.logs).To(BeEmpty())
	failed := record(func(tb framework.TB) {
		framework.Run(tb, own, source()).ConfigMap("source").ShouldStay(match.HaveData("colour", "green"))
	})
	said := regexp.MustCompile(`kubectl --kubeconfig (\S+) --namespace (\S+) get all,configmaps\nTo remove it:\n  .*seatrial down (\S+)`).
		FindStringSubmatch(strings.Join(failed.logs, "\n"))
	g.Expect(said).NotTo(BeNil(), "%q", failed.logs)
	t.Cleanup(func() {
		g.Expect(envtest.Down(context.WithoutCancel(t.Context()), said[3])).To(HaveLen(1))
		g.Expect(said[1]).NotTo(BeAnExistingFile())
	})
	g.Expect(own.Stop(t.Context())).To(Succeed())

	config, err := clientcmd.BuildConfigFromFlags("", said[1])
	g.Expect(err).NotTo(HaveOccurred())
	kept, err := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("").List(t.Context(), metav1.ListOptions{FieldSelector: "metadata.name=source"})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(kept.Items).To(ConsistOf(HaveField("Namespace", said[2])), "the trial that passed is gone")
}
