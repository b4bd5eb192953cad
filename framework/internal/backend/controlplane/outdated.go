package controlplane

import (
	"crypto/rand"
	"encoding/json"
	"os"
)

// DialsNodes reports whether the API server would connect to the addresses of Nodes and pods.
// It would in a warm control plane that an earlier release started.
func (cp *Instance) DialsNodes() bool { return !cp.dir.Has(egressFile) }

// Retire keeps later runs from attaching to a warm control plane. Its clients and its kept trials
// are left in peace, and it stops when it has been idle for long enough.
func (cp *Instance) Retire() error {
	retired := cp.info
	retired.Warm = false
	text, err := json.Marshal(retired)
	if err != nil {
		return err
	}
	// Other processes may be reading the file.
	next := cp.dir.File(rand.Text())
	if err := os.WriteFile(next, text, 0o600); err != nil {
		return err
	}
	return os.Rename(next, cp.dir.File(infoFile))
}
