package standin_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/standin"
)

// store is a program that counts its starts in a volume, and passes requests on to other pods.
func store() error {
	greeting, err := os.ReadFile(os.Getenv("greeting.file"))
	if err != nil {
		return err
	}
	starts, _ := os.ReadFile("/data/starts")
	starts = append(starts, 'x')
	if err := os.WriteFile("/data/starts", starts, 0o600); err != nil {
		return err
	}
	fmt.Println("listening on", os.Args[1])
	http.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "%s from %s, start %d", greeting, os.Getenv("HOSTNAME"), len(starts))
	})
	http.HandleFunc("/ask", func(w http.ResponseWriter, r *http.Request) {
		body, err := get(http.DefaultClient, r.FormValue("whom"))
		if fmt.Fprint(w, body); err != nil {
			fmt.Fprint(w, err)
		}
	})
	http.HandleFunc("/members", func(w http.ResponseWriter, r *http.Request) {
		_, records, err := net.DefaultResolver.LookupSRV(r.Context(), "web", "tcp", "peers")
		for _, record := range records {
			fmt.Fprintln(w, strings.Split(record.Target, ".")[0], record.Port)
		}
		if err != nil {
			fmt.Fprint(w, err)
		}
	})
	return http.ListenAndServe(os.Args[1], nil)
}

var greeting = &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "store"}, Data: map[string]string{"greeting": "hello"}}

func stores(replicas int32, listen string) *appsv1.StatefulSet {
	set := database(replicas)
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
	}}}
	spec := &set.Spec.Template.Spec
	spec.Volumes = []corev1.Volume{{Name: "config", VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
		LocalObjectReference: corev1.LocalObjectReference{Name: greeting.Name},
	}}}}
	main := &spec.Containers[0]
	main.Command, main.WorkingDir = []string{"/bin/store", listen}, "/srv/store"
	main.Env = []corev1.EnvVar{
		{Name: roleVariable, Value: "store"},
		{Name: "greeting.file", Value: "/etc/store/greeting"},
		{Name: "POD_IP", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "status.podIP"}}},
	}
	main.VolumeMounts = []corev1.VolumeMount{{Name: "config", MountPath: "/etc/store"}, {Name: "data", MountPath: "/data"}}
	return set
}

func self(t *testing.T) string {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAProgramRunsInEachPod(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	exporter := standin.HTTP("app=db", 9100, func(pod *corev1.Pod) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "metrics of ", pod.Name) })
	})
	trial := env.Trial(t, standin.Program("app=db", self(t)), exporter, framework.WithObjects(greeting, service("db"), service("peers", headless)))
	framework.Apply(trial, stores(2, "$(POD_IP):8080"))
	pod := podOf(t, trial, "db-1")
	g.Expect(answer(trial, "db-1.peers:8080")).To(Equal("hello from db-1, start 1"))
	ask := func(whom string) string { return answer(trial, "db/ask?whom="+whom) }
	g.Expect(ask("db-1.peers:8080")).To(Equal("hello from db-1, start 1"))
	g.Expect(ask("db." + trial.Namespace() + ".svc.cluster.local")).To(Equal("hello from db-0, start 1"))
	g.Expect(ask("db-1.peers:9100")).To(Equal("metrics of db-1"))
	g.Expect(strings.Fields(answer(trial, "db/members"))).To(ConsistOf("db-0", "8080", "db-1", "8080"))
	wantText(t, answer(trial, "db-1.peers:7000"), "connection refused (the program of pod db-1 does not listen on port 7000)")

	wantText(t, ask("nobody.peers"), "no such host")
	wantText(t, ask("db:81"), "connection refused")
	var unanswered []string
	for _, call := range trial.Calls() {
		if call.Unanswered != "" {
			unanswered = append(unanswered, call.Kind+": "+call.Unanswered)
		}
	}
	g.Expect(unanswered).To(Equal([]string{"dns: Service peers has no endpoint with the host name nobody", "tcp: Service db has no TCP port 81"}))

	trial.FailPods("db-1")
	wantText(t, ask(pod.Status.PodIP+":8080"), "connection refused")
	trial.ReleasePods()
	g.Expect(ask(pod.Status.PodIP + ":8080")).To(Equal("hello from db-1, start 2"))
	g.Expect(trial.Client().Delete(t.Context(), pod)).To(Succeed())
	trial.Settle()
	g.Expect(ask("db-1.peers:8080")).To(Equal("hello from db-1, start 3"))
}

func TestAProgramThatExitsFailsTheTrial(t *testing.T) {
	t.Parallel()
	o := outcomeOf(env, func(trial *framework.Trial) {
		framework.Apply(trial, stores(1, "nonsense"))
		trial.Settle()
	}, standin.Program("app=db", self(t)), framework.WithObjects(greeting))
	if o.skip != "" {
		t.Skip(o.skip)
	}
	wantText(t, o.failure, "in pod db-0: standin.test ended with exit status 3; its log ends:", "listening on nonsense", "missing port")
}

func TestAProgramThatDoesNotListenFailsTheTrial(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a control plane, and waits out a limit")
	}
	t.Parallel()
	hasty := framework.NewEnv(envtest.Backend(), framework.WithTimeout(16*time.Second))
	defer hasty.Stop(context.WithoutCancel(t.Context())) //nolint:errcheck // the process takes it along
	o := outcomeOf(hasty, func(trial *framework.Trial) {
		framework.Apply(trial, stores(1, "127.0.0.1:8080"))
		trial.Settle()
	}, standin.Program("app=db", self(t)), framework.WithObjects(greeting))
	if o.skip != "" {
		t.Skip(o.skip)
	}
	wantText(t, o.failure, "it does not listen on the pod's address and port 8080 after 8s", "listening on 127.0.0.1:8080")
}
