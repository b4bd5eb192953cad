package templating

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"text/template"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters/internal/tmpl"
)

// tlsDirectory is where KubeBlocks 0.9 mounts a component's certificates.
const tlsDirectory = "/etc/pki/tls"

// functions are those that KubeBlocks has beyond Sprig's, with its names, arguments and results.
func (e *Engine) functions(values map[string]any) template.FuncMap {
	tlsFile := func(name string) func() string {
		return func() string { return path.Join(tlsDirectory, name) }
	}
	return template.FuncMap{
		"getContainerByName":  e.containerByName,
		"getPortByName":       e.portByName,
		"getPVCByName":        e.volumeSourceByName,
		"getVolumePathByName": e.mountPathByName,
		"getEnvByName": func(container map[string]any, name string) (any, error) {
			return e.variable(values, container, name)
		},
		// KubeBlocks reads no arguments, so a template that found one here would not find it there.
		"getArgByName": func(map[string]any, string) string { return "" },

		"getContainerCPU":           cpuLimit,
		"getContainerMemory":        memoryLimit,
		"getContainerRequestMemory": memoryRequest,
		"getPVCSize":                claimSize,
		"getComponentPVCSizeByName": claimSizeByName,
		"callBufferSizeByResource":  bufferPool,

		"getCAFile": tlsFile("ca.crt"), "getCertFile": tlsFile("tls.crt"), "getKeyFile": tlsFile("tls.key"),

		"import": e.importLibrary,
		"call":   e.callImported,

		"failed": func(format string, args ...any) (string, error) { return "", fmt.Errorf(format, args...) },
		"regexStringSubmatch": func(pattern, text string) ([]string, error) {
			compiled, err := regexp.Compile(pattern)
			if err != nil {
				return nil, err
			}
			return compiled.FindStringSubmatch(text), nil
		},
		"fromYaml":      func(text string) (map[string]any, error) { return fromYAML(text, "map", map[string]any{}) },
		"fromYamlArray": func(text string) ([]any, error) { return fromYAML(text, "list", []any{}) },
	}
}

// fromYAML keeps integers, and gives empty for a text without a value.
func fromYAML[T any](text, kind string, empty T) (T, error) {
	converted, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return empty, err
	}
	value, err := tmpl.DecodeJSON(converted)
	if err != nil || value == nil {
		return empty, err
	}
	typed, ok := value.(T)
	if !ok {
		return empty, errors.New("the text is no YAML " + kind)
	}
	return typed, nil
}
