package controlplane

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
)

// DialsNodes reports whether the API server would connect to the addresses of Nodes and pods,
// as that of a warm plane does which an earlier release started.
func (p *Plane) DialsNodes() bool { return !exists(p.dir, egressFile) }

// Retire keeps later runs from attaching to a warm plane. Its clients and its kept trials
// are left in peace, and it stops when it has been idle for long enough.
func (p *Plane) Retire() error {
	retired := p.info
	retired.Warm = false
	text, err := json.Marshal(retired)
	if err != nil {
		return err
	}
	// Other processes may be reading the file.
	next := filepath.Join(p.dir, rand.Text())
	if err := os.WriteFile(next, text, 0o600); err != nil {
		return err
	}
	return os.Rename(next, filepath.Join(p.dir, infoFile))
}
