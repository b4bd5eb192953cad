package desired

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/internal/secret"
)

// assignedAnnotation holds an [assigned] as compressed JSON. It is on the Cluster, so that the two change in one write.
const assignedAnnotation = "seatrial.test/assigned"

// assigned is what the Cluster's reconciler needs of a config, and finds in none of its documents.
// It has no BMC login, no password of a URL and no licence token.
type assigned struct {
	Machines []hardware.Assignment `json:"machines,omitempty"`
	// Waiting are the hostnames of the machines that should roll, and have no spare to do so.
	Waiting         []string       `json:"waiting,omitempty"`
	AutoscaledSizes map[string]int `json:"autoscaledSizes,omitempty"`
	Licensed        bool           `json:"licensed,omitempty"`
}

// record notes a on a Cluster, and changes its machines.
func (a assigned) record(cluster *anywhere.Cluster) {
	images := map[string]string{}
	for i := range a.Machines {
		m := &a.Machines[i]
		if _, known := images[m.OSImageURL]; !known {
			images[m.OSImageURL] = secret.Value("", m.OSImageURL)
		}
		m.Machine = m.WithoutSecrets()
		m.Software = hardware.Software{KubernetesVersion: m.KubernetesVersion, OSImageURL: images[m.OSImageURL]}
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = json.NewEncoder(w).Encode(a), w.Close() // plain data, written to memory
	metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, assignedAnnotation, base64.StdEncoding.EncodeToString(packed.Bytes()))
}

// assignedTo returns what was recorded on a Cluster. One that a test has made by hand has no machines.
func assignedTo(cluster *anywhere.Cluster) (a assigned, err error) {
	text, recorded := cluster.Annotations[assignedAnnotation]
	if !recorded {
		return a, nil
	}
	var r io.Reader
	if r, err = gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text))); err == nil {
		err = json.NewDecoder(r).Decode(&a)
	}
	if err != nil {
		return a, fmt.Errorf("annotation %s of Cluster %s: %w", assignedAnnotation, cluster.Name, err)
	}
	return a, nil
}

// mostMachines keeps the ConfigMap that lists a cluster's machines within the megabyte that Kubernetes allows.
const mostMachines = 2500

// CheckHostsFit returns an error if a trial cannot hold the n machines that [Declared] has noted on a Cluster.
func CheckHostsFit(cluster *anywhere.Cluster, n int) error {
	limit, size := mostMachines, 1
	for key, value := range cluster.Annotations {
		size += len(key) + len(value)
	}
	if limit = min(limit, n*validation.TotalAnnotationSizeLimitB/size); n <= limit {
		return nil
	}
	return fmt.Errorf("the cluster takes %d machines, and a trial holds %d such machines at most, since one object lists them all; "+
		"lower the counts, or use seatrial check and seatrial render, which have no such limit", n, limit)
}
