package replica_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/internal/backend/controlplane"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/watch/replica"
	"github.com/seatrial/seatrial/internal/settings"
)

var server *controlplane.Instance

func TestMain(m *testing.M) {
	s, err := settings.Load()
	if err != nil {
		log.Fatal(err)
	}
	bin, err := binaries.Find(context.Background(), s, binaries.Bare, io.Discard)
	if err == nil {
		server, err = controlplane.Start(context.Background(), bin, widgets())
	}
	if err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := server.Stop(); err != nil {
		log.Fatal(err)
	}
}

// stage is a new namespace, and a Replica that was started after it.
type stage struct {
	*WithT
	*replica.Replica
	ctx       context.Context
	namespace string
}

func newStage(t *testing.T, socket string) stage {
	s := stage{WithT: NewWithT(t), ctx: t.Context(), namespace: trialname.New()}
	_, err := server.Client().CoreV1().Namespaces().Create(s.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}, metav1.CreateOptions{})
	s.Expect(err).NotTo(HaveOccurred())
	s.Replica, err = replica.Start(s.ctx, socket)
	s.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(s.Stop)
	return s
}

func (s stage) create(name, value string) *corev1.ConfigMap {
	made, err := server.Client().CoreV1().ConfigMaps(s.namespace).Create(s.ctx,
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{"k": value}}, metav1.CreateOptions{})
	s.Expect(err).NotTo(HaveOccurred())
	return made
}

func (s stage) remove(name string) {
	s.Expect(server.Client().CoreV1().ConfigMaps(s.namespace).Delete(s.ctx, name, metav1.DeleteOptions{})).To(Succeed())
}

func (s stage) configMaps() ([]*corev1.ConfigMap, error) {
	s.Expect(s.CatchUp(s.ctx)).To(Succeed())
	return replica.Objects[*corev1.ConfigMap](s.In(s.namespace, replica.ConfigMaps)...)
}

func TestAfterCatchingUpTheCopyIsWhatAClientReads(t *testing.T) {
	s := newStage(t, server.EtcdSocket())
	for i := range 20 {
		s.create("a", strconv.Itoa(i))
		copied, err := s.configMaps()
		s.Expect(err).NotTo(HaveOccurred())
		live, err := server.Client().CoreV1().ConfigMaps(s.namespace).Get(s.ctx, "a", metav1.GetOptions{})
		s.Expect(copied, err).To(ConsistOf(live))
		s.remove("a")
		s.Expect(s.configMaps()).To(BeEmpty())
	}
}

func TestCatchingUpWaitsForACopyThatLags(t *testing.T) {
	s := newStage(t, server.EtcdSocket())
	held, release := context.WithCancel(s.ctx)
	defer release()
	defer s.Listen(func(replica.Change) { <-held.Done() })()
	s.create("first", "")
	s.create("second", "")
	short, cancel := context.WithTimeout(s.ctx, 100*time.Millisecond)
	defer cancel()
	s.Expect(s.CatchUp(short)).To(MatchError(context.DeadlineExceeded))
	release()
	s.Expect(s.configMaps()).To(HaveLen(2))
}

func TestDeleteTakesMoreThanOneTransactionCan(t *testing.T) {
	s := newStage(t, server.EtcdSocket())
	for i := range 130 {
		s.create(strconv.Itoa(i), "")
	}
	s.Expect(s.configMaps()).To(HaveLen(130))
	s.Expect(s.Delete(s.ctx, s.In(s.namespace))).To(Succeed())
	s.Expect(s.In(s.namespace)).To(BeEmpty())
	s.Expect(server.Client().CoreV1().ConfigMaps(s.namespace).List(s.ctx, metav1.ListOptions{})).To(HaveField("Items", BeEmpty()))
}

func TestWhatHappensWhileTheWatchIsBrokenIsToldAfterwards(t *testing.T) {
	line := newLine(t)
	s := newStage(t, line.socket)
	s.create("stays", "")
	s.create("goes", "old")
	s.create("returns", "old")
	s.Expect(s.CatchUp(s.ctx)).To(Succeed())
	var told []string
	defer s.Listen(func(c replica.Change) {
		if c.Namespace == s.namespace {
			object, _ := c.Object()
			told = append(told, fmt.Sprintf("%s %s gone=%t", c.Name, object.(*corev1.ConfigMap).Data["k"], c.Gone))
		}
	})()

	line.cutDuring(func() {
		s.remove("goes")
		s.remove("returns")
		s.create("returns", "new")
	})
	s.Expect(s.configMaps()).To(HaveLen(2))
	s.Expect(told).To(ConsistOf("goes old gone=true", "returns old gone=true", "returns new gone=false"))
}

func TestStartFailsWithNoEtcd(t *testing.T) {
	NewWithT(t).Expect(replica.Start(t.Context(), filepath.Join(t.TempDir(), "none"))).Error().To(MatchError(ContainSubstring("copy etcd")))
}

// line is a way to the test's etcd that can be cut.
type line struct {
	socket   string
	accepted chan struct{} // has a value after each new connection
	mu       sync.Mutex
	open     []net.Conn
}

func newLine(t *testing.T) *line {
	dir, err := os.MkdirTemp("", "line") //nolint:usetesting // a test's own directory is too long for a socket
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	l := &line{socket: filepath.Join(dir, "s"), accepted: make(chan struct{}, 16)}
	listener, err := net.Listen("unix", l.socket)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _, _ = listener.Close(), os.RemoveAll(dir) })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			l.accepted <- struct{}{}
			go l.pass(near)
		}
	}()
	return l
}

func (l *line) pass(near net.Conn) {
	defer near.Close()
	l.mu.Lock()
	l.open = append(l.open, near)
	l.mu.Unlock()
	if far, err := net.Dial("unix", server.EtcdSocket()); err == nil {
		defer far.Close()
		go io.Copy(near, far) //nolint:errcheck // it ends with the connection
		_, _ = io.Copy(far, near)
	}
}

// cutDuring lets nothing through while do runs. It returns once the other end has noticed, and called again.
func (l *line) cutDuring(do func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.open {
		<-l.accepted
		conn.Close()
	}
	do()
	<-l.accepted
}
