package framework_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/golden"
)

func TestAGoldenFileHasTheNodePortsThatWereChosen(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "service.yaml")
	s := framework.Run(t, env, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: corev1.ServiceSpec{
		Type: corev1.ServiceTypeNodePort, Ports: []corev1.ServicePort{{Name: "chosen", Port: 80, NodePort: 30011}, {Name: "allocated", Port: 81}},
	}})
	t.Setenv("CI", "")
	t.Setenv("SEATRIAL_UPDATE_GOLDEN", "true")
	s.Service("web").Should(golden.Match(path))
	t.Setenv("SEATRIAL_UPDATE_GOLDEN", "")
	text, err := os.ReadFile(path)
	g.Expect(strings.Count(string(text), "nodePort: "), err).To(Equal(1))
	s.Service("web").Should(golden.Match(path))

	s.Update(fill.Set(func(service *corev1.Service) { service.Spec.Ports[0].NodePort = 30012 }))
	s.Service("web").ShouldNot(golden.Match(path))

	g.Expect(os.WriteFile(path, []byte(strings.Replace(string(text), "    nodePort: 30011\n", "", 1)), 0o600)).To(Succeed())
	s.Service("web").Should(golden.Match(path))
}
