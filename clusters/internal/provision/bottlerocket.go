package provision

import (
	"encoding/json"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

// bottlerocketSettings holds the fields of a bottlerocketConfiguration that EKS Anywhere knows. It drops any other.
type bottlerocketSettings struct {
	Kubernetes *BottlerocketKubernetes `json:"kubernetes,omitempty"`
	Kernel     *bottlerocketKernel     `json:"kernel,omitempty"`
	Boot       *bottlerocketBoot       `json:"boot,omitempty"`
}

type bottlerocketKernel struct {
	SysctlSettings map[string]string `json:"sysctlSettings,omitempty"`
}

type bottlerocketBoot struct {
	BootKernelParameters map[string][]string `json:"bootKernelParameters,omitempty"`
}

// BottlerocketKubernetes is the field kubernetes of a bottlerocketConfiguration.
type BottlerocketKubernetes struct {
	AllowedUnsafeSysctls            []string          `json:"allowedUnsafeSysctls,omitempty"`
	ClusterDNSIPs                   []string          `json:"clusterDNSIPs,omitempty"`
	ClusterDomain                   string            `json:"clusterDomain,omitempty"`
	ContainerLogMaxFiles            int               `json:"containerLogMaxFiles,omitempty"`
	ContainerLogMaxSize             string            `json:"containerLogMaxSize,omitempty"`
	CPUCFSQuota                     *bool             `json:"cpuCFSQuota,omitempty"`
	CPUManagerPolicy                string            `json:"cpuManagerPolicy,omitempty"`
	CPUManagerPolicyOptions         map[string]string `json:"cpuManagerPolicyOptions,omitempty"`
	CPUManagerReconcilePeriod       *metav1.Duration  `json:"cpuManagerReconcilePeriod,omitempty"`
	EventBurst                      int               `json:"eventBurst,omitempty"`
	EventRecordQPS                  int               `json:"eventRecordQPS,omitempty"`
	EvictionHard                    map[string]string `json:"evictionHard,omitempty"`
	EvictionMaxPodGracePeriod       int               `json:"evictionMaxPodGracePeriod,omitempty"`
	EvictionSoft                    map[string]string `json:"evictionSoft,omitempty"`
	EvictionSoftGracePeriod         map[string]string `json:"evictionSoftGracePeriod,omitempty"`
	ImageGCHighThresholdPercent     int               `json:"imageGCHighThresholdPercent,omitempty"`
	ImageGCLowThresholdPercent      int               `json:"imageGCLowThresholdPercent,omitempty"`
	KubeAPIBurst                    int               `json:"kubeAPIBurst,omitempty"`
	KubeAPIQPS                      int               `json:"kubeAPIQPS,omitempty"`
	KubeReserved                    map[string]string `json:"kubeReserved,omitempty"`
	MaxPods                         int               `json:"maxPods,omitempty"`
	MemoryManagerPolicy             string            `json:"memoryManagerPolicy,omitempty"`
	PodPidsLimit                    int64             `json:"podPidsLimit,omitempty"`
	ProviderID                      string            `json:"providerID,omitempty"`
	RegistryBurst                   int               `json:"registryBurst,omitempty"`
	RegistryPullQPS                 int               `json:"registryPullQPS,omitempty"`
	ShutdownGracePeriod             *metav1.Duration  `json:"shutdownGracePeriod,omitempty"`
	ShutdownGracePeriodCriticalPods *metav1.Duration  `json:"shutdownGracePeriodCriticalPods,omitempty"`
	SystemReserved                  map[string]string `json:"systemReserved,omitempty"`
	TopologyManagerPolicy           string            `json:"topologyManagerPolicy,omitempty"`
	TopologyManagerScope            string            `json:"topologyManagerScope,omitempty"`
}

func decodeBottlerocket(raw *runtime.RawExtension) (*bottlerocketSettings, error) {
	values, err := decodeMap(raw)
	if values == nil {
		return nil, err
	}
	data, _ := json.Marshal(values) // decoded from JSON
	var settings bottlerocketSettings
	// Unlike package json, this reads a bare number as text where text belongs, as EKS Anywhere does.
	if yaml.Unmarshal(data, &settings) != nil {
		return nil, errors.New("a field has a value of the wrong type; seatrial check names it")
	}
	if settings.Kubernetes != nil {
		settings.Kubernetes.ProviderID = "" // EKS Anywhere accepts it, and does not pass it on
	}
	if settings.Kernel != nil && len(settings.Kernel.SysctlSettings) == 0 {
		settings.Kernel = nil
	}
	if settings.Boot != nil && len(settings.Boot.BootKernelParameters) == 0 {
		settings.Boot = nil
	}
	return &settings, nil
}
