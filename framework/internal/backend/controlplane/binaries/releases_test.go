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
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/seatrial/seatrial/internal/settings"
)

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

const serverURL = "/k8s/v1.34.3/bin/linux/arm64/kube-apiserver"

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
		if r.URL.Path == serverURL {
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
	m.releases = releases{kubernetes: server.URL + "/k8s", etcd: server.URL + "/etcd", envtestIndex: server.URL + "/index", os: "linux", arch: "arm64", downloader: downloader{stall: time.Minute, backoff: wait.Backoff{Steps: 3}}}

	for _, version := range []string{"v1.34.3", "v1.40.2"} {
		for _, name := range Full {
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

func (m *mirror) onServer(intercept func(http.ResponseWriter, *http.Request) bool) {
	m.intercept.Store(&intercept)
}

func from(s settings.Settings, progress io.Writer, sources ...source) cache {
	return cache{s, sources, progress}
}

func TestTheCacheIsFilledOnceByManyAtOnce(t *testing.T) {
	m, s := newMirror(t), settings.Settings{Cache: filepath.Join(t.TempDir(), "my cache")}
	killed := filepath.Join(s.Cache, "k8s", "1.34.3-"+runtime.GOOS+"-"+runtime.GOARCH+".partial-1")
	must(t, os.MkdirAll(filepath.Join(killed, "bin"), 0o755))

	var runs sync.WaitGroup
	said := make([]bytes.Buffer, 6)
	for i := range said {
		runs.Go(func() {
			set, err := from(s, &said[i], m.releases).find(t.Context(), Full)
			if err != nil {
				t.Error(err)
				return
			}
			wantPrograms(t, set, Full...)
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
		set, err := from(s, io.Discard, m.releases).find(t.Context(), Full)
		must(t, err)
		wantPrograms(t, set, Full...)
		must(t, os.Remove(set.Path(APIServer)))
	}
}

func half(w http.ResponseWriter) {
	w.Header().Set("Content-Length", "14")
	_, _ = io.WriteString(w, "kube-")
	w.(http.Flusher).Flush()
}

func TestAFailedDownloadKeepsTheFilesThatFinishedAndNoOther(t *testing.T) {
	for want, c := range map[string]struct {
		serve    func(w http.ResponseWriter, r *http.Request, cancel func())
		attempts int32
	}{
		"404 Not Found":                  {func(w http.ResponseWriter, r *http.Request, _ func()) { http.NotFound(w, r) }, 1},
		`has checksum \w+, but "\w+" is`: {func(w http.ResponseWriter, _ *http.Request, _ func()) { _, _ = io.WriteString(w, "<html>") }, 3},
		"kube-apiserver: unexpected EOF": {func(w http.ResponseWriter, _ *http.Request, _ func()) { half(w) }, 3},
		"context canceled":               {func(w http.ResponseWriter, r *http.Request, cancel func()) { half(w); cancel(); <-r.Context().Done() }, 1},
		"nothing arrived for 2s":         {func(w http.ResponseWriter, r *http.Request, _ func()) { half(w); <-r.Context().Done() }, 1},
	} {
		t.Run(want, func(t *testing.T) {
			m, s := newMirror(t), settings.Settings{Cache: t.TempDir()}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			m.onServer(func(w http.ResponseWriter, r *http.Request) bool { c.serve(w, r, cancel); return true })
			failing := m.releases
			if strings.HasPrefix(want, "nothing") {
				failing.stall, failing.backoff.Steps = 2*time.Second, 1
			}
			_, err := from(s, io.Discard, failing).find(ctx, Full)
			wantError(t, err, "fetch Kubernetes 1.34.3 into /.*"+want)
			wantPrograms(t, entry(t, s), ControllerManager, Scheduler)
			if got := m.downloads.Load(); got != c.attempts {
				t.Errorf("there were %d attempts, want %d", got, c.attempts)
			}

			m.intercept.Store(nil)
			var said strings.Builder
			set, err := from(s, &said, m.releases).find(t.Context(), Full)
			must(t, err)
			wantPrograms(t, set, Full...)
			wantText(t, said.String(), "got etcd, kube-apiserver from the official releases")
		})
	}
}

func TestADownloadOutlastsPassingFailures(t *testing.T) {
	m := newMirror(t)
	m.onServer(func(w http.ResponseWriter, _ *http.Request) bool {
		switch m.downloads.Load() {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 2:
			half(w)
		default:
			return false
		}
		return true
	})
	var said strings.Builder
	set, err := from(settings.Settings{Cache: t.TempDir()}, &said, m.releases).find(t.Context(), Full)
	must(t, err)
	wantPrograms(t, set, Full...)
	wantText(t, said.String(), "kube-apiserver again: 503.*kube-apiserver again: unexpected EOF")
}

func TestOtherSystemsTakeTheEnvtestArchive(t *testing.T) {
	m := newMirror(t)
	m.os = "darwin"
	for asked, tag := range map[string]string{"1.34": "v1.34.10", "1.34.2": "v1.34.2", "1.35": "v1.35.0"} {
		var said strings.Builder
		set, err := from(settings.Settings{Cache: t.TempDir(), K8sVersion: asked}, &said, m.releases).find(t.Context(), Bare)
		must(t, err)
		wantPrograms(t, set, Bare...)
		wantText(t, said.String(), "/"+tag+"\n")
	}
	for _, asked := range []string{"1.20", "1.34.3"} {
		_, err := from(settings.Settings{Cache: t.TempDir(), K8sVersion: asked}, io.Discard, m.releases).find(t.Context(), Bare)
		wantError(t, err, "lists no "+asked+" for darwin/arm64")
	}
}
