package framework_test

import (
	"context"
	"encoding/base64"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/match"
)

func ownEnv(t *testing.T, opts ...framework.EnvOption) *framework.Env {
	own := framework.NewEnv(append(opts, envtest.Backend())...)
	t.Cleanup(func() { NewWithT(t).Expect(own.Stop(context.WithoutCancel(t.Context()))).To(Succeed()) })
	return own
}

func file(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

func TestAWrongSetUpFailsTheStart(t *testing.T) {
	for want, opt := range map[string]framework.EnvOption{
		`CRDs: stat no/such/dir: no such file`:        framework.WithCRDPaths("no/such/dir"),
		`holds no CustomResourceDefinition`:           framework.WithCRDPaths(t.TempDir()),
		`crd.yaml:4: the YAML does not parse`:         framework.WithCRDPaths(file(t, "crd.yaml", "kind: A\n---\nkind: B\nspec: a: 1\n")),
		`role.yaml:3: Role: json: cannot unmarshal`:   framework.WithRole(file(t, "role.yaml", "# rights\n---\nkind: Role\nrules: all\n")),
		`only the kinds ["role"]`:                     framework.WithRole(file(t, "role.yaml", "kind: role")),
		`WithWebhooks needs a setup`:                  framework.WithWebhooks("config/webhook"),
		`serve it with framework.WithWebhooks`:        framework.WithCRDPaths(file(t, "crd.yaml", "kind: CustomResourceDefinition\nspec: {conversion: {strategy: Webhook}}")),
		`WithTimeout(0s): the limit must be positive`: framework.WithTimeout(0),
	} {
		NewWithT(t).Expect(ownEnv(t, opt).Start(t.Context())).To(MatchError(ContainSubstring(want)))
	}
	NewWithT(t).Expect(framework.NewEnv().Start(t.Context())).To(MatchError(ContainSubstring("has no backend")))
	t.Setenv("SEATRIAL_BACKEND", "kind")
	NewWithT(t).Expect(ownEnv(t).Start(t.Context())).To(MatchError("SEATRIAL_BACKEND=kind, but this suite lists only envtest"))
	t.Setenv("SEATRIAL_BAKEND", "kind")
	NewWithT(t).Expect(ownEnv(t).Start(t.Context())).To(MatchError(ContainSubstring("did you mean SEATRIAL_BACKEND?")))
}

func TestARoleSavedOnWindowsLimitsTheReconciler(t *testing.T) {
	t.Parallel()
	role := file(t, "role.yaml", "\ufeff--- # ours\r\nkind: Role\r\nrules:\r\n- {apiGroups: [''], resources: [configmaps], verbs: [list, watch, create]}\r\n")
	own := ownEnv(t, framework.WithRole(role), framework.WithControllers(controller(mirror)))
	r := record(func(tb framework.TB) {
		s := framework.Run(tb, own, source())
		s.ConfigMap("mirror").Should()
		s.Update(withData("colour", "blue"))
	})
	NewWithT(t).Expect(r.failures).To(ConsistOf(ContainSubstring(`the reconciler's role does not let it update configmaps; add this rule:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [update]`)))
}

func TestARoleThatCannotFillTheCacheIsNamed(t *testing.T) {
	t.Parallel()
	role := file(t, "role.yaml", "kind: Role\nrules: [{apiGroups: [''], resources: [configmaps], verbs: [get]}]")
	own := ownEnv(t, framework.WithRole(role), framework.WithControllers(controller(mirror)))
	r := record(func(tb framework.TB) { framework.Run(tb, own, source()).Settle() })
	NewWithT(t).Expect(r.failures).To(ConsistOf(ContainSubstring("does not let it list configmaps")))
}

func TestAWebhookWithoutItsHandlerIsNamed(t *testing.T) {
	t.Parallel()
	config := file(t, "hooks.yaml", "kind: ValidatingWebhookConfiguration\nwebhooks: [{name: a.example.com, clientConfig: {service: {path: /nowhere}}}]")
	own := ownEnv(t, framework.WithWebhooks(config, func(ctrl.Manager) error { return nil }))
	_, err := framework.TryApply(t.Context(), own.Trial(t), source())
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("webhook a.example.com calls /nowhere, which none of the setups")))
}

func TestArtefactsHoldNoSecret(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	t.Setenv("SEATRIAL_ARTIFACTS", dir)
	own := ownEnv(t, framework.WithPlanner(planSite), framework.WithControllers(controller(
		func(ctx context.Context, c client.Client, src *corev1.ConfigMap) (ctrl.Result, error) {
			ctrl.LoggerFrom(ctx).Info("Logging in", "with", "hunter2-live")
			return mirror(ctx, c, src)
		})))
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "login"}, StringData: map[string]string{"key": "hunter2-live"}}
	g.Expect(record(func(tb framework.TB) { framework.Run(tb, own, source()).Settle() }).failures).To(BeEmpty())
	g.Expect(os.ReadDir(dir)).To(BeEmpty(), "a trial that passes leaves none")

	r := record(func(tb framework.TB) {
		trial := own.Trial(tb, framework.WithObjects(secret))
		framework.Apply(trial, &site{}, withHosts("a1"), withMembers(3), fill.Set(func(s *site) { s.BMCPassword = "hunter2-bmc" }))
		framework.Apply(trial, source()).Secret("login").Should(BeNil()) // prints the whole object
	})
	saved := map[string]string{"failure": r.failure()}
	g.Expect(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text, _ := os.ReadFile(path)
			saved[entry.Name()] = string(text)
		}
		return err
	})).To(Succeed())
	for name, want := range map[string]string{
		"failure": `Secret "login" does not match`, "report.txt": `Secret "login" does not match`, "config.yaml": "bmcPassword: '[redacted]'",
		"objects.yaml": "name: db-2", "events.txt": "SuccessfulCreate", "writes.txt": `1. create ConfigMap "mirror"`,
		"fillers.txt": "replicas = 3 by withMembers", "controllers.log": "Logging in",
	} {
		g.Expect(saved[name]).To(ContainSubstring(want), name)
	}
	for name, text := range saved {
		g.Expect(text).NotTo(Or(ContainSubstring("hunter2"), ContainSubstring(base64.StdEncoding.EncodeToString([]byte("hunter2-live")))), name)
	}
	g.Expect(r.logs).To(ContainElement(HavePrefix("artefacts are in " + filepath.Join(dir, "Test-a-b-trial-"))))
}

func TestShrinkingFindsTheFewestFillers(t *testing.T) {
	t.Setenv("SEATRIAL_SHRINK", "true")
	own := ownEnv(t)
	r := record(func(tb framework.TB) {
		s := framework.Run(tb, own, source(), fill.Chain(withData("a", "1"), withData("colour", "blue"), withData("b", "2")))
		s.ConfigMap("source").Should(match.HaveData("a", "1"))
		s.Update(withData("c", "3"), withData("size", "L"))
		s.ConfigMap("source").ShouldStay(match.HaveData("colour", "green"), match.HaveData("size", "M"))
	})
	NewWithT(t).Expect(r.failure()).To(MatchRegexp(
		`Shrunk: 2 of the 5 fillers are enough to fail in the same way:\n  withData \(env_test.go:\d+\)\n  withData \(env_test.go:\d+\)$`))
	lines := regexp.MustCompile(`env_test.go:(\d+)\)\n.*env_test.go:(\d+)\)$`).FindStringSubmatch(r.failure())
	NewWithT(t).Expect(lines[1]).NotTo(Equal(lines[2]), "one is of the Apply and one of the Update")
}

// TestTheCoreStaysLight holds the dependency rule for what depguard cannot see: imports of imports.
func TestTheCoreStaysLight(t *testing.T) {
	t.Parallel()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "./match", "./envtest", "./verify", "./golden").Output()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(strings.Fields(string(out))).To(And(
		ContainElement("sigs.k8s.io/controller-runtime/pkg/manager"),
		Not(ContainElement(MatchRegexp(`sigs.k8s.io/kind|ginkgo|seatrial/clusters|hashicorp/hcl|go-toml|etree|sprig`)))))
}
