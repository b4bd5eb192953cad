package controlplane

import (
	"errors"
	"math"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestALackOfSpaceNamesTheDirectory(t *testing.T) {
	dir := t.TempDir()
	if err := lackOfSpace(dir, 1); err != nil {
		t.Errorf("with room: %v", err)
	}
	if err := lackOfSpace(dir, math.MaxUint64); !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), filepath.Dir(dir)) {
		t.Errorf("without room: %v", err)
	}
}
