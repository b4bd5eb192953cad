package subprocess

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/framework/internal/proc"
	"github.com/seatrial/seatrial/framework/internal/proc/container"
)

// Where a pod has its account's files, and where controller-runtime looks for its certificates.
const (
	accountDir     = "/var/run/secrets/kubernetes.io/serviceaccount"
	webhookCertDir = "/tmp/k8s-webhook-server/serving-certs"
	metricsCertDir = "/tmp/k8s-metrics-server/serving-certs"
)

// program writes the files of the operator's container, and returns the process that is to use them.
func (r *runner) program(ctx context.Context, api netip.AddrPort, token string) (proc.Program, error) {
	setup, err := container.Prepare(ctx, r.pod, r.Container, r.lookup, r.group.File("volumes"))
	if err != nil {
		return proc.Program{}, err
	}
	// A manifest for OLM has no volume for the certificate of its webhooks. For its metrics, an operator would make two RSA keys at every start.
	for dir, needed := range map[string]bool{webhookCertDir: len(r.ports) > 0, metricsCertDir: true} {
		if needed && !mounted(setup.Mounts, dir) {
			setup.Mounts = append(setup.Mounts, proc.Mount{Source: r.group.File("certificate"), Target: dir})
		}
	}
	err = writeFiles(r.group.File("certificate"), r.certificate())
	if len(r.spec.Command) > 0 {
		setup.Command = append([]string{r.path}, r.spec.Command...)
	}
	// The user's own home may have the kubeconfig of a real cluster.
	home := r.group.File("home")
	p := proc.Program{
		Path: r.path, WorkDir: r.workDir,
		Args: slices.Concat(setup.ArgsFor(r.path), r.spec.Args),
		Env:  slices.Concat([]string{"HOME=" + home}, setup.Env, []string{"PATH=" + os.Getenv("PATH")}, r.spec.Env, r.trial.Env),
	}
	if mounted(setup.Mounts, setup.WorkDir) {
		p.WorkDir = setup.WorkDir
	}
	p.Args = setFlag(p.Args, metricsFlag, func(address string) bool { return address == "0" }, anyPort)
	if r.host == nil {
		err = errors.Join(err, r.onHost(&p, setup.Mounts, api, token))
	} else {
		err = errors.Join(err, r.inPod(&p, setup.Mounts, api, token))
	}
	p.Env = lastOfEach(p.Env)
	return p, errors.Join(err, os.MkdirAll(home, 0o700))
}

// inPod gives a program the in-cluster config, and its volumes where the container has them.
func (r *runner) inPod(p *proc.Program, mounts []proc.Mount, api netip.AddrPort, token string) error {
	account := r.group.File("account")
	mounts = slices.DeleteFunc(mounts, func(m proc.Mount) bool { return filepath.Clean(m.Target) == accountDir })
	p.Via = r.host.With(append(mounts, proc.Mount{Source: account, Target: accountDir}))
	port := strconv.Itoa(int(api.Port()))
	p.Env = append(p.Env, "KUBERNETES_SERVICE_HOST="+api.Addr().String(), "KUBERNETES_SERVICE_PORT="+port, "KUBERNETES_SERVICE_PORT_HTTPS="+port)
	return writeFiles(account, map[string][]byte{
		corev1.ServiceAccountTokenKey: []byte(token), corev1.ServiceAccountRootCAKey: r.serving.Authority, corev1.ServiceAccountNamespaceKey: []byte(r.pod.Namespace),
	})
}

// lookup finds a ConfigMap or a Secret for the operator's container. The test's fixtures count as well as the manifest's.
func (r *runner) lookup(ctx context.Context, kind, name string) (map[string][]byte, bool, error) {
	data, found, err := container.FromCluster(r.cfg.Admin, r.pod.Namespace)(ctx, kind, name)
	if err == nil && len(data) == 0 && kind == "Secret" && slices.Contains(r.Certificates, name) {
		return r.certificate(), true, nil
	}
	return data, found, err
}

// certificate is the data of a Secret that cert-manager would issue. The last three names are those of ingress-nginx's kube-webhook-certgen, which many charts use.
func (in *Installation) certificate() map[string][]byte {
	s := in.serving
	return map[string][]byte{corev1.TLSCertKey: s.Cert, corev1.TLSPrivateKeyKey: s.Key, corev1.ServiceAccountRootCAKey: s.Authority, "cert": s.Cert, "key": s.Key, "ca": s.Authority}
}

// mounted reports whether a volume, other than one for the whole temporary directory, has a path in it.
func mounted(mounts []proc.Mount, path string) bool {
	return slices.ContainsFunc(mounts, func(m proc.Mount) bool {
		target := filepath.Clean(m.Target)
		return target != "/tmp" && strings.HasPrefix(path+"/", target+"/")
	})
}

func writeFiles(dir string, files map[string][]byte) error {
	errs := []error{os.MkdirAll(dir, 0o700)}
	for name, content := range files {
		errs = append(errs, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	return errors.Join(errs...)
}

// lastOfEach keeps the last value of each variable.
func lastOfEach(env []string) (kept []string) {
	seen := map[string]bool{}
	for _, pair := range slices.Backward(env) {
		if name, _, _ := strings.Cut(pair, "="); !seen[name] {
			seen[name], kept = true, append(kept, pair)
		}
	}
	return kept
}

// The flags that kubebuilder has given to operators over the years.
var (
	metricsFlag = regexp.MustCompile(`^--?metrics-(bind-address|addr)$`)
	healthFlag  = regexp.MustCompile(`^--?health-probe-bind-address$`)
	leaderFlag  = regexp.MustCompile(`^--?(leader-elect|enable-leader-election)(=.*)?$`)
)

const anyPort = "127.0.0.1:0"

// setFlag gives a new value to each use of a flag that has one of some values.
func setFlag(args []string, flag *regexp.Regexp, has func(value string) bool, value string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		switch name, old, joined := strings.Cut(arg, "="); {
		case !flag.MatchString(name):
		case joined && has(old):
			args[i] = name + "=" + value
		case !joined && i+1 < len(args) && has(args[i+1]):
			args[i+1] = value
		}
	}
	return args
}
