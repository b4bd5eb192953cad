package binaries

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/settings"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, pattern string) {
	t.Helper()
	if err == nil || !regexp.MustCompile("(?s)"+pattern).MatchString(err.Error()) {
		t.Fatalf("got error %v, want one that matches %q", err, pattern)
	}
}

func dirWith(t *testing.T, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o755))
	}
	return dir
}

// wantPrograms expects each program to hold its own name.
func wantPrograms(t *testing.T, set Set, names ...string) {
	t.Helper()
	for _, name := range names {
		if got, err := os.ReadFile(set.Path(name)); err != nil || string(got) != name {
			t.Errorf("%s holds %q, %v", name, got, err)
		}
	}
	if files, _ := os.ReadDir(set.Dir); len(files) != len(names) {
		t.Errorf("the directory holds %v", files)
	}
}

func wantText(t *testing.T, text, pattern string) {
	t.Helper()
	if !regexp.MustCompile("(?s)" + pattern).MatchString(text) {
		t.Errorf("got %q, want a text that matches %q", text, pattern)
	}
}

// entry returns the cache's directory, and expects no other, such as a scratch directory.
func entry(t *testing.T, s settings.Settings) Set {
	t.Helper()
	dirs, _ := filepath.Glob(filepath.Join(s.Cache, "k8s", "*"))
	if dirs = slices.DeleteFunc(dirs, func(path string) bool { return strings.HasSuffix(path, ".lock") }); len(dirs) != 1 {
		t.Fatalf("the cache holds %v", dirs)
	}
	return Set{Dir: dirs[0]}
}

func TestVariablesComeFirstAndAreNeverPassedOver(t *testing.T) {
	find := func(s settings.Settings) (Set, error) { return from(s, io.Discard).find(t.Context(), Full) }
	full := dirWith(t, Full...)
	if set, err := find(settings.Settings{Assets: full, KubebuilderAssets: dirWith(t, Bare...)}); err != nil || set.Dir != full {
		t.Errorf("got %+v, %v", set, err)
	}
	_, err := find(settings.Settings{Assets: dirWith(t, Etcd), KubebuilderAssets: full})
	wantError(t, err, "SEATRIAL_ASSETS has no usable kube-apiserver: .*no such file")
	_, err = find(settings.Settings{Assets: filepath.Join(full, Etcd)})
	wantError(t, err, "not a directory")
	must(t, os.Chmod(filepath.Join(full, Scheduler), 0o644))
	_, err = find(settings.Settings{Assets: full})
	wantError(t, err, "no usable kube-scheduler: permission denied")
}

func TestTheCacheCompletesADirectoryFromSetupEnvtest(t *testing.T) {
	dir := dirWith(t, Bare...)
	must(t, os.WriteFile(filepath.Join(dir, APIServer), []byte("#!/bin/sh\necho Kubernetes v1.40.1\n"), 0o755))
	s := settings.Settings{KubebuilderAssets: dir, Cache: t.TempDir()}

	if set, err := from(s, io.Discard).find(t.Context(), Bare); err != nil || set.Dir != dir {
		t.Errorf("a bare control plane got %+v, %v", set, err)
	}
	_, err := from(s, io.Discard).find(t.Context(), Full)
	wantError(t, err, `\(KUBEBUILDER_ASSETS\) has no kube-controller-manager or kube-scheduler, .*fetch Kubernetes 1.40 .*envtest.Bare\(\)`)

	set, err := from(s, io.Discard, newMirror(t).releases).find(t.Context(), Full)
	must(t, err)
	cached := entry(t, s)
	wantPrograms(t, cached, ControllerManager, Scheduler)
	if set.Path(APIServer) != filepath.Join(dir, APIServer) || set.Path(Scheduler) != cached.Path(Scheduler) {
		t.Errorf("got %+v", set)
	}
	if files, _ := os.ReadDir(dir); len(files) != len(Bare) {
		t.Errorf("the user's directory now holds %v", files)
	}

	s.K8sVersion = "1.34"
	_, err = from(s, io.Discard).find(t.Context(), Full)
	wantError(t, err, "is v1.40.1, but Kubernetes 1.34 was asked for; unset KUBEBUILDER_ASSETS")
}

func TestIsVersion(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"v1.34.3", "1.34"}: true, {"v1.34.3", "1.34.3"}: true, {"v1.34.3+k3s1", "1.34.3"}: true, {"v1.34.0-rc.1", "1.34"}: true,
		{"v1.34.3", "1.3"}: false, {"v1.34.30", "1.34.3"}: false, {"v1.33.4", "1.34"}: false, {"", "1.34"}: false,
	} {
		if got := IsVersion(pair[0], pair[1]); got != want {
			t.Errorf("IsVersion(%q, %q) = %t", pair[0], pair[1], got)
		}
	}
}
