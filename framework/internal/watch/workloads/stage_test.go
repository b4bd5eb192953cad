package workloads_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/framework/internal/backend/controlplane"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
	"github.com/seatrial/seatrial/internal/settings"
)

// server has no controller, scheduler or kubelet, so each moment that a test sets up lasts for as long as it is looked at.
var server *controlplane.Instance

func TestMain(m *testing.M) {
	s, err := settings.Load()
	if err != nil {
		log.Fatal(err)
	}
	bin, err := binaries.Find(context.Background(), s, binaries.Bare, io.Discard)
	if err == nil {
		server, err = controlplane.Start(context.Background(), bin, nil)
	}
	if err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := server.Stop(); err != nil {
		log.Fatal(err)
	}
}

// stage is a namespace in which the test plays Kubernetes' part.
type stage struct {
	*WithT
	workloads.Trial
	ctx    context.Context
	client client.Client
}

func newStage(t *testing.T, simulated bool) *stage {
	t.Parallel()
	s := &stage{WithT: NewWithT(t), ctx: t.Context(), Trial: workloads.Trial{Namespaces: []string{trialname.New()}, Simulated: simulated}}
	api, err := client.New(server.Config(), client.Options{})
	s.Expect(err).NotTo(HaveOccurred())
	s.client = client.NewNamespacedClient(api, s.Namespaces[0])
	s.put("v1 Namespace NS", "")
	return s
}

// object reads a title such as "v1 Pod web" and YAML, in which NS stands for the namespace.
func (s *stage) object(title, text string) *unstructured.Unstructured {
	ns := regexp.MustCompile(`\bNS\b`)
	obj, words := &unstructured.Unstructured{}, strings.Fields(ns.ReplaceAllString(title, s.Namespaces[0]))
	s.Expect(yaml.Unmarshal([]byte(ns.ReplaceAllString(text, s.Namespaces[0])), &obj.Object)).To(Succeed())
	obj.SetAPIVersion(words[0])
	obj.SetKind(words[1])
	obj.SetName(words[2])
	return obj
}

// put creates an object or merges the YAML into it, with its status.
func (s *stage) put(title, text string) *unstructured.Unstructured {
	obj := s.object(title, text)
	status := obj.Object["status"]
	err := s.client.Create(s.ctx, obj.DeepCopy())
	if apierrors.IsAlreadyExists(err) || apierrors.IsInvalid(err) {
		err = s.client.Patch(s.ctx, obj.DeepCopy(), client.Merge)
	}
	s.Expect(err).NotTo(HaveOccurred())
	if status != nil {
		s.Expect(s.client.Status().Patch(s.ctx, obj.DeepCopy(), client.Merge)).To(Succeed())
	}
	s.Expect(s.client.Get(s.ctx, client.ObjectKeyFromObject(obj), obj)).To(Succeed())
	return obj
}

func (s *stage) remove(title string) {
	s.Expect(s.client.Delete(s.ctx, s.object(title, ""), client.GracePeriodSeconds(0))).To(Succeed())
}

// warn records a warning that has been repeated for some time.
func (s *stage) warn(about client.Object, reason, message string, repeatedFor time.Duration) {
	s.warned(about, reason, message, 1, repeatedFor, 0)
}

// warned records a warning that was given count times, between two moments that lie so far back.
func (s *stage) warned(about client.Object, reason, message string, count int32, first, last time.Duration) {
	now := time.Now()
	s.Expect(s.client.Create(s.ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Name: fmt.Sprintf("%s.%x", about.GetName(), now.UnixNano())},
		InvolvedObject: corev1.ObjectReference{Namespace: about.GetNamespace(), Name: about.GetName(), UID: about.GetUID()},
		Type:           corev1.EventTypeWarning, Reason: reason, Message: message, Count: count,
		FirstTimestamp: metav1.NewTime(now.Add(-first)), LastTimestamp: metav1.NewTime(now.Add(-last)),
	})).To(Succeed())
}

func (s *stage) read() *workloads.Snapshot {
	snapshot, err := workloads.Read(s.ctx, server.Client(), s.Trial)
	s.Expect(err).NotTo(HaveOccurred())
	return snapshot
}

func (s *stage) shouldRest() { s.ExpectWithOffset(1, s.read().Moving()).To(BeEmpty()) }

func (s *stage) shouldMove(what string) {
	s.ExpectWithOffset(1, s.read().Moving()).To(Equal(what))
}
