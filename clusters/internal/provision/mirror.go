package provision

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"path"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/internal/secret"
)

const (
	// releaseRegistry holds the images of EKS Anywhere itself.
	releaseRegistry    = "public.ecr.aws"
	containerdHosts    = "/etc/containerd/certs.d"
	containerdAppendix = "/etc/containerd/config_append.toml"
)

func mirrorHost(m *anywhere.RegistryMirrorConfiguration) string {
	return net.JoinHostPort(m.Endpoint, m.EffectivePort())
}

// mirrored returns, for each registry that the mirror stands in for, where in the mirror its images are.
func mirrored(m *anywhere.RegistryMirrorConfiguration) map[string]string {
	if len(m.OCINamespaces) == 0 {
		return map[string]string{releaseRegistry: mirrorHost(m)}
	}
	places := make(map[string]string, len(m.OCINamespaces))
	for _, namespace := range m.OCINamespaces {
		places[namespace.Registry] = path.Join(mirrorHost(m), namespace.Namespace)
	}
	return places
}

// throughMirror returns a copy of a workflow in which the mirror, if there is one, takes the place of the
// registry of the release. EKS Anywhere replaces that name wherever it stands, and not only in images.
func throughMirror(w anywhere.Workflow, m *anywhere.RegistryMirrorConfiguration) anywhere.Workflow {
	w = *w.DeepCopy()
	if m == nil {
		return w
	}
	place := mirrored(m)[releaseRegistry]
	if place == "" {
		return w
	}
	text, _ := json.Marshal(w) // plain data
	quoted, _ := json.Marshal(place)
	var changed anywhere.Workflow
	_ = json.Unmarshal(bytes.ReplaceAll(text, []byte(releaseRegistry), quoted[1:len(quoted)-1]), &changed) // only the inside of strings has changed
	return changed
}

// registryAPI turns host/namespace into host/v2/namespace.
func registryAPI(place string) string {
	host, namespace, _ := strings.Cut(place, "/")
	return path.Join(host, "v2", namespace)
}

// mirrorFiles returns the files that make containerd pull from a mirror.
func mirrorFiles(m *anywhere.RegistryMirrorConfiguration) (files []file) {
	add := func(path, content string) {
		files = append(files, file{Path: path, Owner: fileOwner, Content: content})
	}
	host := mirrorHost(m)
	caFile := containerdHosts + "/" + host + "/ca.crt"
	if m.CACertContent != "" {
		add(caFile, lines(m.CACertContent))
	}
	add(containerdAppendix, fmt.Sprintf("[plugins.%q.registry]\n  config_path = %q\n", "io.containerd.grpc.v1.cri", containerdHosts))

	redirect := func(registry, place string) {
		table := fmt.Sprintf("host.%q", "https://"+registryAPI(place))
		settings := []string{`capabilities = ["pull", "resolve"]`, "override_path = true"}
		if m.CACertContent != "" {
			settings = append(settings, fmt.Sprintf("ca = %q", caFile))
		}
		if m.InsecureSkipVerify {
			settings = append(settings, "skip_verify = true")
		}
		if m.Authenticate { // the login comes from the environment of the EKS Anywhere CLI, and is in no config
			settings = append(settings, "["+table+".header]", fmt.Sprintf("  authorization = %q", "Basic "+secret.Mark))
		}
		add(containerdHosts+"/"+registry+"/hosts.toml",
			fmt.Sprintf("server = %q\n\n[%s]\n  %s\n", "https://"+registry, table, strings.Join(settings, "\n  ")))
	}
	redirect(host, host)
	places := mirrored(m)
	for _, registry := range slices.Sorted(maps.Keys(places)) {
		redirect(registry, places[registry])
	}
	return files
}
