package framework_test

import (
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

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

	silent := regexp.MustCompile(`(?m)^(#|    nodePort:).*\n`).ReplaceAll(text, nil)
	g.Expect(os.WriteFile(path, silent, 0o600)).To(Succeed())
	s.Service("web").Should(golden.Match(path))
}

// goldenOf returns the path and the text of the golden file that a wait writes.
func goldenOf[T client.Object](t *testing.T, h framework.Handle[T]) (path, text string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "golden.yaml")
	t.Setenv("CI", "")
	t.Setenv("SEATRIAL_UPDATE_GOLDEN", "true")
	h.Should(golden.Match(path))
	t.Setenv("SEATRIAL_UPDATE_GOLDEN", "")
	content, err := os.ReadFile(path)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return path, string(content)
}

func TestAGoldenFileTellsChosenValuesFromAssignedOnes(t *testing.T) {
	g, trial := NewWithT(t), env.Trial(t)
	create := func(obj client.Object, name string) {
		obj.SetName(name)
		g.Expect(trial.Client().Create(t.Context(), obj)).To(Succeed())
	}
	claim := func(name, volume string) framework.Handle[*corev1.PersistentVolumeClaim] {
		create(&corev1.PersistentVolumeClaim{Spec: corev1.PersistentVolumeClaimSpec{
			VolumeName: volume, AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
		}}, name)
		return framework.Get[*corev1.PersistentVolumeClaim](trial, name)
	}
	pod := func(name, node string, volumes ...corev1.Volume) framework.Handle[*corev1.Pod] {
		create(&corev1.Pod{Spec: corev1.PodSpec{NodeName: node, Volumes: volumes, Containers: []corev1.Container{{Name: "main", Image: "db:1"}}}}, name)
		return framework.Get[*corev1.Pod](trial, name)
	}
	service := func(name, ip string) framework.Handle[*corev1.Service] {
		create(&corev1.Service{Spec: corev1.ServiceSpec{ClusterIP: ip, Ports: []corev1.ServicePort{{Port: 80}}}}, name)
		return trial.Service(name)
	}
	text := func(_, text string) string { return text }

	bound := claim("bound", "")
	scheduled := pod("scheduled", "", corev1.Volume{Name: "data", VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "bound"},
	}})
	node := scheduled.Should(HaveField("Spec.NodeName", Not(BeEmpty()))).Spec.NodeName
	bound.Should(HaveField("Spec.VolumeName", Not(BeEmpty())))
	allocated := service("allocated", "").Should()
	allocated.Labels = map[string]string{"written": "back"}
	g.Expect(trial.Client().Update(t.Context(), allocated)).To(Succeed())
	g.Expect(text(goldenOf(t, bound))).NotTo(ContainSubstring("volumeName"))
	g.Expect(text(goldenOf(t, scheduled))).NotTo(ContainSubstring("nodeName"))
	g.Expect(text(goldenOf(t, trial.Service("allocated")))).NotTo(ContainSubstring("clusterIP"))

	// Kubernetes allocates from the start of the range only when the rest is used up.
	var api corev1.Service
	admin, err := client.New(trial.RESTConfig(), client.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(admin.Get(t.Context(), client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: "kubernetes"}, &api)).To(Succeed())
	ip := netip.MustParseAddr(api.Spec.ClusterIP).Next().String()
	g.Expect(text(goldenOf(t, claim("pinned", "nfs-prod")))).To(ContainSubstring("volumeName: nfs-prod\n"))
	g.Expect(text(goldenOf(t, pod("pinned", node)))).To(ContainSubstring("nodeName: " + strings.Replace(node, trial.Namespace(), "trial", 1)))
	g.Expect(text(goldenOf(t, service("pinned", ip)))).To(ContainSubstring("clusterIP: " + ip))
}
