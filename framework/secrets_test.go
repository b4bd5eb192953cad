package framework_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/internal/results"
)

// leaks matches LEAK as text, in base64 and as bytes, and any part of longToken.
const leaks = `LEAK|TEVBS|76[, ]+69[, ]+65[, ]+75|eyJhbG|bGciOi`

var longToken = "LEAK" + strings.Repeat("eyJhbGciOi", 25)

func withLogin(password string) fill.Filler[appsv1.StatefulSet] {
	return fill.Set(func(s *appsv1.StatefulSet) {
		c := &s.Spec.Template.Spec.Containers[0]
		c.Args = []string{"--password", password}
		c.Env = []corev1.EnvVar{{Name: "DB_PASS", Value: password}, {Name: "URL", Value: "postgres://app:" + password + "@db/app"}}
	})
}

// indiscreet copies a Secret into a ConfigMap, and logs it.
func indiscreet(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
	var login corev1.Secret
	if err := c.Get(ctx, client.ObjectKey{Namespace: src.Namespace, Name: "login"}, &login); err != nil {
		return ctrl.Result{}, err
	}
	elsewhere := &corev1.Secret{Data: map[string][]byte{"a": []byte("LEAK-elsewhere")}}
	ctrl.LoggerFrom(ctx).Info("read", "login", login, "bytes", login.Data["tls.key"], "other", elsewhere)
	src.Data = map[string]string{"copy": string(login.Data["long"]), "redis.conf": "port 6379\nrequirepass LEAK-redis\n"}
	src.Data["rabbitmq.conf"] = "x"
	return mirror(ctx, c, src)
}

func TestNoSecretGetsOut(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("SEATRIAL_ARTIFACTS", dir)
	g := NewWithT(t)
	own := framework.NewEnv(envtest.Backend())
	t.Cleanup(func() { g.Expect(own.Stop(context.WithoutCancel(t.Context()))).To(Succeed()) })
	login := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "login"}, StringData: map[string]string{
		"tls.key": "LEAK-first-line\nLEAK-second-line\n", "long": longToken, "user": "rabbitmq",
	}}
	trial, err := own.Open(t.Context(), framework.WithObjects(login), reconciling(indiscreet))
	g.Expect(err).NotTo(HaveOccurred())
	framework.Apply(trial, source())
	framework.Apply(trial, statefulSet("db", 0), withLogin("LEAK-overwritten"), withLogin("LEAK-pass")).Settle()

	const soon = 300 * time.Millisecond
	ctx, db, copied := t.Context(), trial.StatefulSet("db").Within(soon), trial.ConfigMap("mirror").Within(soon)
	says := func(want ...string) func(any, error) {
		return func(_ any, err error) {
			t.Helper()
			g.Expect(fmt.Sprint(err)).NotTo(MatchRegexp(leaks))
			for _, part := range want {
				g.Expect(err).To(MatchError(ContainSubstring(part)))
			}
		}
	}
	says("env[DB_PASS].value = [redacted] by withLogin", `value = "postgres://app:[redacted]@db/app" by withLogin`)(
		db.TryShould(ctx, match.HaveContainer("main", match.HaveEnv("DB_PASS", "LEAK-wanted"), match.HaveEnv("URL", "x"))))
	says("DB_PASS")(db.TryShould(ctx, HaveField("Spec.Template.Spec.Containers", BeNil())))
	says("tls.crt", "tls.key")(trial.Secret("login").Within(soon).TryShould(ctx, HaveField("Data", HaveKey("tls.crt"))))
	says("port 6379", "port 6380", `data[copy]: wanted "x", got "[redacted]…`, "labels[rabbitmq.com/version]", "data[rabbitmq.conf]")(copied.TryShould(ctx,
		match.HaveFile("redis.conf", ContainSubstring("port 6380")), match.HaveData("copy", "x"), match.HaveData("copy", Equal(longToken+"x")),
		match.HaveLabel("rabbitmq.com/version", "1"), match.HaveData("rabbitmq.conf", "y")))
	g.Expect(trial.Client().Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "rabbitmq"}})).To(Succeed())
	says("near misses: rabbitmq")(framework.Get[*corev1.ServiceAccount](trial, "rabitmq").Within(soon).TryShould(ctx))
	g.Expect(trial.Close(ctx)).To(Succeed())

	saved := savedWithoutLeaks(g, dir)
	g.Expect(saved["objects.yaml"]).To(And(ContainSubstring("rabbitmq.conf: x"), ContainSubstring("requirepass [redacted]")))
	g.Expect(saved["report.txt"]).To(ContainSubstring("labels[rabbitmq.com/version]"))
	g.Expect(saved["fillers.txt"]).To(ContainSubstring("args[1] = [redacted]"))
	g.Expect(saved["controllers.log"]).To(ContainSubstring(`"bytes"=`))
}

// savedWithoutLeaks returns the artefacts by their file names, and fails if one holds a secret.
func savedWithoutLeaks(g Gomega, dir string) map[string]string {
	saved := map[string]string{}
	g.Expect(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(path)
			saved[entry.Name()] = string(content)
			g.Expect(string(content)).NotTo(MatchRegexp(leaks), path)
		}
		return err
	})).To(Succeed())
	return saved
}

func TestASecretThatTheTestHasReplacedStaysHidden(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("SEATRIAL_ARTIFACTS", dir)
	g, ctx := NewWithT(t), t.Context()
	own := framework.NewEnv(envtest.Backend())
	t.Cleanup(func() { g.Expect(own.Stop(context.WithoutCancel(ctx))).To(Succeed()) })
	var reader client.Reader
	trial, err := own.Open(ctx, reconciling(func(ctx context.Context, _ client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
		var login corev1.Secret
		err := reader.Get(ctx, client.ObjectKey{Name: "login"}, &login)
		ctrl.LoggerFrom(ctx).Info("using " + string(login.Data["a"]) + " and " + src.Data["token"])
		return ctrl.Result{}, err
	}))
	g.Expect(err).NotTo(HaveOccurred())
	c := trial.Client()
	reader = c
	clientset, err := kubernetes.NewForConfig(trial.RESTConfig())
	g.Expect(err).NotTo(HaveOccurred())
	login := func(value string) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "login"}, StringData: map[string]string{"a": value}}
	}
	src := source()
	for i, write := range []func() error{
		func() error { return errors.Join(c.Create(ctx, login("LEAK-created")), c.Create(ctx, src)) },
		func() error { return c.Update(ctx, login("LEAK-updated")) },
		func() error {
			return c.Patch(ctx, login(""), client.RawPatch(types.JSONPatchType, []byte(`[{"op":"add","path":"/stringData","value":{"a":"LEAK-patched"}}]`)))
		},
		func() error {
			_, err := clientset.CoreV1().Secrets(trial.Namespace()).Update(ctx, login("LEAK-clientset"), metav1.UpdateOptions{})
			return err
		},
		func() error { return c.Update(ctx, login("the-last-one")) },
	} {
		g.Expect(write()).To(Succeed())
		src.Data["token"] = fmt.Sprint("LEAK-token-", i)
		g.Expect(c.Update(ctx, src)).To(Succeed())
		trial.Settle()
	}
	g.Expect(trial.Service("absent").TryShould(ctx)).Error().To(HaveOccurred())
	g.Expect(trial.Close(ctx)).To(Succeed())
	g.Expect(strings.Count(savedWithoutLeaks(g, dir)["controllers.log"], "using [redacted] and [redacted]")).To(BeNumerically(">=", 5))
}

func TestAReportIsRecordedAsItIs(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	login := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "db-login"}, StringData: map[string]string{"password": "LEAK-pass"}}
	report := failureOf(t, func(trial *framework.Trial) {
		framework.Apply(trial, source()).Secret("db-login").Should(match.HaveData("password", "LEAK-wanted"))
	}, framework.WithObjects(login), reconciling(func(context.Context, client.Client, *corev1.ConfigMap) (ctrl.Result, error) {
		return ctrl.Result{}, reconcile.TerminalError(errors.New("no login with secret=db-login password=LEAK-pass"))
	}))
	g.Expect(report).To(ContainSubstring("secret=db-login password=[redacted]"))

	log, err := results.Create(dir, results.Plan{Matrix: "m", Cases: []results.Planned{{Name: "a"}}})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(log.End("a", results.Fail, 0, report+"\nand secret=LEAK")).To(Succeed())
	merged, err := results.Merge([]string{dir}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(merged.Suites[0].Cases[0].Message).To(Equal(report + "\nand secret=[redacted]"))
}
