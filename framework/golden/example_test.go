package golden_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/golden"
)

// The comparison leaves out what differs from run to run, such as a UID and a creation time.
func ExampleMatch() {
	// A test keeps this file in its repository, and SEATRIAL_UPDATE_GOLDEN=true writes it.
	const stored = `apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  mode: fast
`
	dir, err := os.MkdirTemp("", "golden")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "settings.yaml")
	if err := os.WriteFile(path, []byte(stored), 0o600); err != nil {
		log.Fatal(err)
	}

	settings := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "settings", UID: "5c1b7f0e", CreationTimestamp: metav1.Now()},
		Data:       map[string]string{"mode": "fast"},
	}
	fmt.Println(golden.Match(path).Match(settings))
	// Output: true <nil>
}
