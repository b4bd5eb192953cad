package machinematch

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/internal/provision"
	"github.com/seatrial/seatrial/clusters/internal/provision/workflow"
)

// machine is what the matchers read of a machine's ConfigMap.
type machine struct {
	name      string
	actions   []anywhere.Action // of all tasks, in the order in which they run
	bootstrap struct {
		ClusterConfiguration struct {
			APIServer struct {
				ExtraArgs []argument `json:"extraArgs"`
			} `json:"apiServer"`
		} `json:"clusterConfiguration"`
		InitConfiguration kubeadmRun `json:"initConfiguration"`
		JoinConfiguration kubeadmRun `json:"joinConfiguration"`
		Files             []struct {
			Path    string  `json:"path"`
			Content *string `json:"content"`
		} `json:"files"`
	}
	boot struct {
		BootMode       string `json:"bootMode"`
		BMCConsumerURL string `json:"bmcConsumerURL"`
	}
}

type kubeadmRun struct {
	NodeRegistration struct {
		KubeletExtraArgs []argument `json:"kubeletExtraArgs"`
	} `json:"nodeRegistration"`
}

type argument struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (m *machine) String() string { return fmt.Sprintf("ConfigMap %q", m.name) }

func readMachine(actual any) (*machine, error) {
	name, data, err := configMap(actual)
	if err != nil {
		return nil, err
	}
	m := &machine{name: name}
	var steps anywhere.Workflow
	for _, file := range []struct {
		key  string
		into any
	}{{provision.WorkflowKey, &steps}, {provision.BootstrapKey, &m.bootstrap}, {provision.BootKey, &m.boot}} {
		text, ok := data[file.key]
		if !ok {
			return nil, fmt.Errorf("%s is not that of a machine: it has no %s; a machine's is named <cluster>-machine-<hostname>", m, file.key)
		}
		if err := yaml.Unmarshal([]byte(text), file.into); err != nil {
			return nil, fmt.Errorf("%s is not that of a machine: %s: %w", m, file.key, err)
		}
	}
	for _, task := range steps.Tasks {
		for _, action := range task.Actions {
			m.actions = append(m.actions, workflow.AsRun(&task, action))
		}
	}
	return m, nil
}

func configMap(actual any) (name string, data map[string]string, err error) {
	switch a := actual.(type) {
	case corev1.ConfigMap:
		return a.Name, a.Data, nil
	case unstructured.Unstructured:
		return configMap(&a)
	case *corev1.ConfigMap:
		if a != nil {
			return a.Name, a.Data, nil
		}
	case *unstructured.Unstructured:
		if a == nil {
			break
		}
		if a.GetKind() != "ConfigMap" {
			return "", nil, fmt.Errorf("machinematch needs the ConfigMap of a machine, not the %s %q", a.GetKind(), a.GetName())
		}
		data, _, err := unstructured.NestedStringMap(a.Object, "data")
		return a.GetName(), data, err
	default:
		return "", nil, fmt.Errorf("machinematch needs the ConfigMap of a machine, not a %T", actual)
	}
	return "", nil, errors.New("machinematch needs the ConfigMap of a machine, not a nil pointer")
}

// files returns the content of each file that the machine gets, or nil for one that is made only on the machine.
// Of two writes to one path the later counts, and the bootstrap comes after the workflow.
func (m *machine) files() map[string]*string {
	files := map[string]*string{}
	for _, action := range m.actions {
		path := action.Environment["DEST_PATH"]
		if workflow.Program(action.Image) != workflow.WriteFile || path == "" {
			continue
		}
		files[path] = nil
		for _, variable := range []string{"BOOTCONFIG_CONTENTS", "CONTENTS"} {
			if content, ok := action.Environment[variable]; ok {
				files[path] = &content
			}
		}
	}
	for _, file := range m.bootstrap.Files {
		files[file.Path] = file.Content
	}
	return files
}
