package engine_test

// These are tests of package traffic as an operator in another process would meet it.
// They are here, since they need a real API server and a trial on it.

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// proxied returns a client whose requests reach a recorder over HTTP, and so with no Go context or GetBody.
func proxied(t *testing.T, contentType string) (corev1client.ConfigMapInterface, *traffic.Recorder) {
	t.Helper()
	g, trial := NewWithT(t), open(t, engine.Options{})
	g.Expect(trial.Up(t.Context())).To(Succeed())
	config := trial.Objects.RESTConfig()
	next, err := rest.TransportFor(config)
	g.Expect(err).NotTo(HaveOccurred())
	target, err := url.Parse(config.Host)
	g.Expect(err).NotTo(HaveOccurred())

	recorder := &traffic.Recorder{Mapper: trial.Objects.Client().RESTMapper()}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = recorder.Transport(traffic.Sender{Life: t.Context(), Notify: func(bool) {}}, next)
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	core, err := corev1client.NewForConfig(&rest.Config{Host: server.URL, ContentConfig: rest.ContentConfig{ContentType: contentType}})
	g.Expect(err).NotTo(HaveOccurred())
	return core.ConfigMaps(trial.Namespace), recorder
}

func TestWritesAreRecordedAndAttributedBehindAProxy(t *testing.T) {
	for _, contentType := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
		t.Run(contentType, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			client, recorder := proxied(t, contentType)
			var owner *corev1.ConfigMap
			for _, name := range []string{"root", "child", "grandchild"} {
				obj := configMap(name, "red")
				if owner != nil {
					obj.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, configMapKind)}
				}
				var err error
				owner, err = client.Create(t.Context(), obj, metav1.CreateOptions{})
				g.Expect(err).NotTo(HaveOccurred())
			}
			recorder.Inject(traffic.Fault{Name: "grandchild", Effect: traffic.Conflict})
			_, err := client.Update(t.Context(), owner, metav1.UpdateOptions{})
			g.Expect(err).To(MatchError(apierrors.IsConflict, "a conflict"))

			var record []string
			for _, w := range recorder.Writes() {
				record = append(record, w.String()+" for "+w.For)
			}
			g.Expect(record).To(Equal([]string{
				`create ConfigMap "root" for `,
				`create ConfigMap "child" for root`,
				`create ConfigMap "grandchild" for root`,
				`update ConfigMap "grandchild" [injected: conflict] for `,
			}))
		})
	}
}

func TestAWatchIsHeldBackBehindAProxy(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	client, recorder := proxied(t, runtime.ContentTypeProtobuf)
	events, err := client.Watch(t.Context(), metav1.ListOptions{FieldSelector: "metadata.name=late"})
	g.Expect(err).NotTo(HaveOccurred())
	defer events.Stop()

	recorder.Arm(traffic.Sabotage{Effect: traffic.StaleCache, At: func(traffic.Write) bool { return true }})
	_, err = client.Create(t.Context(), configMap("late", "red"), metav1.CreateOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(recorder.Struck()).To(BeTrue())
	g.Consistently(func() bool { // a hold ends by itself after some seconds
		select {
		case <-events.ResultChan():
			return recorder.Holds(configMapKind.GroupKind())
		default:
			return false
		}
	}).Should(BeFalse(), "an event has come during the hold")

	wasHeld := recorder.Holds(configMapKind.GroupKind())
	if recorder.ReleaseWatches(); wasHeld {
		g.Expect((<-events.ResultChan()).Object).To(HaveField("Name", "late"))
	}
}
