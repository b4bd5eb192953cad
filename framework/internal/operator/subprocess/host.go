package subprocess

import (
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/seatrial/seatrial/framework/internal/proc"
)

// onHost fits a program to run without a sandbox. It gets a kubeconfig and a temporary directory
// of its own. Its volumes cannot be at their paths, so its arguments and variables say where they are.
func (r *runner) onHost(p *proc.Program, mounts []proc.Mount, api netip.AddrPort, token string) error {
	temp, kubeconfig := r.group.File("tmp"), filepath.Join(r.group.File("home"), clientcmd.RecommendedHomeDir, clientcmd.RecommendedFileName)
	errs := []error{os.MkdirAll(temp, 0o700)}
	mounts = slices.DeleteFunc(slices.Clone(mounts), func(m proc.Mount) bool { return filepath.Clean(m.Target) == "/tmp" })
	for _, m := range mounts {
		if below, ok := strings.CutPrefix(filepath.Clean(m.Target), "/tmp/"); ok {
			link := filepath.Join(temp, below)
			errs = append(errs, os.MkdirAll(filepath.Dir(link), 0o700))
			if err := os.Symlink(m.Source, link); !errors.Is(err, fs.ErrExist) {
				errs = append(errs, err)
			}
		}
	}
	relocate := relocator(mounts)
	for i, arg := range p.Args {
		// controller-runtime finds the namespace of its lease only in a pod.
		if flag := leaderFlag.FindStringSubmatch(arg); flag != nil {
			arg = "--" + flag[1] + "=false"
		}
		p.Args[i] = relocate(arg)
	}
	for i, pair := range p.Env {
		if !strings.HasPrefix(pair, "PATH=") {
			p.Env[i] = relocate(pair)
		}
	}
	always := func(string) bool { return true }
	p.Args = setFlag(setFlag(p.Args, metricsFlag, always, anyPort), healthFlag, always, anyPort)
	p.WorkDir, p.Env = relocate(p.WorkDir), append(p.Env, "TMPDIR="+temp, clientcmd.RecommendedConfigPathEnvVar+"="+kubeconfig)

	const name = "seatrial"
	return errors.Join(append(errs, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: "https://" + api.String(), CertificateAuthorityData: r.serving.Authority}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: r.pod.Namespace}},
		CurrentContext: name,
	}, kubeconfig))...)
}

// absolutePath matches one that is a whole value, or follows a flag's name, or is an item of a list.
var absolutePath = regexp.MustCompile(`(^|[=,: ])(/[^=,: ]+)`)

// relocator returns a function that replaces each path in a volume with that of the same file on this machine.
func relocator(mounts []proc.Mount) func(string) string {
	return func(text string) string {
		return absolutePath.ReplaceAllStringFunc(text, func(match string) string {
			parts := absolutePath.FindStringSubmatch(match)
			for _, m := range slices.Backward(mounts) { // the innermost is last
				if rest, ok := strings.CutPrefix(parts[2], filepath.Clean(m.Target)); ok && (rest == "" || rest[0] == '/') {
					return parts[1] + m.Source + rest
				}
			}
			return match
		})
	}
}
