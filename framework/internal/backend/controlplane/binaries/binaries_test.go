package binaries

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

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

func wantNoEntry(t *testing.T, s settings.Settings) {
	t.Helper()
	files, _ := os.ReadDir(filepath.Join(s.Cache, "k8s"))
	for _, file := range files {
		if file.IsDir() {
			t.Errorf("the cache holds %s", file.Name())
		}
	}
}

func TestVariablesComeFirstAndAreNeverPassedOver(t *testing.T) {
	full, partial := dirWith(t, programs...), dirWith(t, Etcd, APIServer)
	set, err := Find(t.Context(), settings.Settings{Assets: full, KubebuilderAssets: partial}, io.Discard)
	if err != nil || set.Dir != full || set.Bare() != "" {
		t.Errorf("got %+v, %v", set, err)
	}
	set, err = Find(t.Context(), settings.Settings{KubebuilderAssets: partial}, io.Discard)
	if err != nil || !strings.Contains(set.Bare(), "no kube-controller-manager or kube-scheduler; add what is missing there, or unset KUBEBUILDER_ASSETS") {
		t.Errorf("got %q, %v", set.Bare(), err)
	}

	_, err = Find(t.Context(), settings.Settings{Assets: dirWith(t, Etcd), KubebuilderAssets: full}, io.Discard)
	wantError(t, err, "SEATRIAL_ASSETS has no usable kube-apiserver: .*no such file")
	_, err = Find(t.Context(), settings.Settings{Assets: filepath.Join(full, Etcd)}, io.Discard)
	wantError(t, err, "not a directory")
	must(t, os.Chmod(filepath.Join(full, Scheduler), 0o644))
	_, err = Find(t.Context(), settings.Settings{Assets: full}, io.Discard)
	wantError(t, err, "no usable kube-scheduler: permission denied")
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

func archive(t *testing.T, paths ...string) string {
	var buffer bytes.Buffer
	zipped := gzip.NewWriter(&buffer)
	files := tar.NewWriter(zipped)
	for _, path := range paths {
		content := filepath.Base(path)
		must(t, files.WriteHeader(&tar.Header{Name: path, Size: int64(len(content))}))
		_, err := io.WriteString(files, content)
		must(t, err)
	}
	must(t, files.Close())
	must(t, zipped.Close())
	return buffer.String()
}

const schedulerURL = "/k8s/v1.34.3/bin/linux/arm64/kube-scheduler"

// mirror serves releases laid out as the official ones. A request goes to intercept first, if that is set.
type mirror struct {
	releases
	files     map[string]string
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
	downloads atomic.Int32
}

func newMirror(t *testing.T) *mirror {
	m := &mirror{files: map[string]string{"/k8s/stable-1.40.txt": "v1.40.2\n"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == schedulerURL {
			m.downloads.Add(1)
			if intercept := m.intercept.Load(); intercept != nil && (*intercept)(w, r) {
				return
			}
		}
		if content, ok := m.files[r.URL.Path]; ok {
			_, _ = io.WriteString(w, content)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	m.releases = releases{kubernetes: server.URL + "/k8s", etcd: server.URL + "/etcd", envtestIndex: server.URL + "/index", os: "linux", arch: "arm64", stall: time.Minute}

	for _, version := range []string{"v1.34.3", "v1.40.2"} {
		for _, name := range programs {
			path := "/k8s/" + version + "/bin/linux/arm64/" + name
			m.files[path], m.files[path+".sha256"] = name, fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
		}
	}
	name, etcd := "etcd-"+etcdVersion+"-linux-arm64.tar.gz", archive(t, "dir/README.md", "../../dir/etcd", "dir/etcdctl")
	m.files["/etcd/"+etcdVersion+"/"+name] = etcd
	m.files["/etcd/"+etcdVersion+"/SHA256SUMS"] = fmt.Sprintf("00  etcd-other.zip\r\n%x  %s\r\n", sha256.Sum256([]byte(etcd)), name)

	m.files["/index"] = "releases:\n"
	envtest := archive(t, "controller-tools/envtest/etcd", "controller-tools/envtest/kube-apiserver", "controller-tools/envtest/kubectl")
	for _, tag := range []string{"v1.34.0", "v1.34.10", "v1.34.2", "v1.34.11-rc.0", "v1.35.0"} {
		m.files["/"+tag] = envtest
		m.files["/index"] += fmt.Sprintf("  %s:\n    envtest-%[1]s-darwin-arm64.tar.gz:\n      hash: %x\n      selfLink: %s/%[1]s\n", tag, sha512.Sum512([]byte(envtest)), server.URL)
	}
	return m
}

func (m *mirror) onScheduler(intercept func(http.ResponseWriter, *http.Request) bool) {
	m.intercept.Store(&intercept)
}

func TestTheCacheIsFilledOnceByManyAtOnce(t *testing.T) {
	m, s := newMirror(t), settings.Settings{Cache: filepath.Join(t.TempDir(), "my cache")}
	killed := filepath.Join(s.Cache, "k8s", "1.34.3-"+runtime.GOOS+"-"+runtime.GOARCH+".partial-1")
	must(t, os.MkdirAll(filepath.Join(killed, "bin"), 0o755))

	var runs sync.WaitGroup
	said := make([]bytes.Buffer, 6)
	for i := range said {
		runs.Go(func() {
			set, err := cached(t.Context(), s, m.releases, &said[i])
			if err != nil {
				t.Error(err)
				return
			}
			wantPrograms(t, set, programs...)
		})
	}
	runs.Wait()
	var all string
	for i := range said {
		all += said[i].String()
	}
	if m.downloads.Load() != 1 || strings.Count(all, "fetching Kubernetes 1.34.3") != 1 || strings.Count(all, "downloading") != 4 {
		t.Errorf("%d downloads; progress:\n%s", m.downloads.Load(), all)
	}
	if _, err := os.Stat(killed); err == nil {
		t.Error("a killed run's files are still there")
	}
}

func TestAThinnedOutEntryIsFetchedAgain(t *testing.T) {
	m, s := newMirror(t), settings.Settings{Cache: t.TempDir(), K8sVersion: "1.40"}
	for range 2 {
		set, err := cached(t.Context(), s, m.releases, io.Discard)
		must(t, err)
		wantPrograms(t, set, programs...)
		must(t, os.Remove(set.Path(APIServer)))
	}
}

func TestAFailedDownloadLeavesNoEntry(t *testing.T) {
	half := func(w http.ResponseWriter) {
		w.Header().Set("Content-Length", "14")
		_, _ = io.WriteString(w, "kube-")
		w.(http.Flusher).Flush()
	}
	for want, serve := range map[string]func(w http.ResponseWriter, r *http.Request, cancel func()){
		"404 Not Found":                  func(w http.ResponseWriter, r *http.Request, _ func()) { http.NotFound(w, r) },
		`has checksum \w+, but "\w+" is`: func(w http.ResponseWriter, _ *http.Request, _ func()) { _, _ = io.WriteString(w, "<html>") },
		"kube-scheduler: unexpected EOF": func(w http.ResponseWriter, _ *http.Request, _ func()) { half(w) },
		"context canceled":               func(w http.ResponseWriter, r *http.Request, cancel func()) { half(w); cancel(); <-r.Context().Done() },
		"nothing arrived for 2s":         func(w http.ResponseWriter, r *http.Request, _ func()) { half(w); <-r.Context().Done() },
	} {
		t.Run(want, func(t *testing.T) {
			m, s := newMirror(t), settings.Settings{Cache: t.TempDir()}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			m.onScheduler(func(w http.ResponseWriter, r *http.Request) bool { serve(w, r, cancel); return true })
			from := m.releases
			if strings.HasPrefix(want, "nothing") {
				from.stall = 2 * time.Second
			}
			_, err := cached(ctx, s, from, io.Discard)
			wantError(t, err, want+".*SEATRIAL_ASSETS and KUBEBUILDER_ASSETS are unset, and the cache has no /.*micromamba create")
			wantNoEntry(t, s)

			m.intercept.Store(nil)
			set, err := cached(t.Context(), s, m.releases, io.Discard)
			must(t, err)
			wantPrograms(t, set, programs...)
		})
	}
}

func TestOtherSystemsTakeTheEnvtestArchive(t *testing.T) {
	m := newMirror(t)
	m.os = "darwin"
	for asked, tag := range map[string]string{"1.34.3": "v1.34.10", "1.34.2": "v1.34.2", "1.35": "v1.35.0"} {
		scratch := t.TempDir()
		must(t, os.Mkdir(filepath.Join(scratch, "bin"), 0o755))
		var said strings.Builder
		must(t, m.fetch(t.Context(), job{version: asked, scratch: scratch, progress: &said}))
		wantPrograms(t, Set{Dir: filepath.Join(scratch, "bin")}, Etcd, APIServer)
		if !strings.HasSuffix(said.String(), "/"+tag+"\n") {
			t.Errorf("for %s it said %q, want %s", asked, said.String(), tag)
		}
	}
	wantError(t, m.fetch(t.Context(), job{version: "1.20"}), "lists no 1.20 for darwin/arm64")
}

func TestMicromambaOnThePathFillsTheCache(t *testing.T) {
	install := func(script string) {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "micromamba"), []byte("#!/bin/sh\n"+script), 0o755))
		t.Setenv("PATH", dir+":/usr/bin:/bin")
	}
	const supply = `case "$*" in *"--override-channels --channel conda-forge kubernetes-server=1.33.4 etcd") ;; *) exit 9 ;; esac
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin" && cd "$2/bin" && for name in kubelet %s; do printf $name >$name; chmod +x $name; done`
	s := settings.Settings{Cache: filepath.Join(t.TempDir(), "my cache"), K8sVersion: "1.33"}

	install("echo nothing provides it >&2; exit 1")
	_, err := Find(t.Context(), s, io.Discard)
	wantError(t, err, "fetch Kubernetes 1.33.4 from conda-forge.*exit status 1\nnothing provides it\n.*export SEATRIAL_ASSETS")
	install(fmt.Sprintf(supply, "etcd kube-scheduler kube-controller-manager"))
	_, err = Find(t.Context(), s, io.Discard)
	wantError(t, err, "it supplied no kube-apiserver")
	wantNoEntry(t, s)

	install(fmt.Sprintf(supply, strings.Join(programs, " ")))
	set, err := Find(t.Context(), s, io.Discard)
	must(t, err)
	wantPrograms(t, set, programs...)
	must(t, set.CheckVersion("v1.33.4"))
	wantError(t, set.CheckVersion("v1.34.3"), "is v1.34.3, but Kubernetes 1.33 was asked for; delete that directory")
}
