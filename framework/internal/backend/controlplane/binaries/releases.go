package binaries

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/settings"
)

const etcdVersion = "v3.6.4"

// releases downloads what the Kubernetes and etcd projects publish.
type releases struct {
	kubernetes, etcd, envtestIndex string // URLs
	os, arch                       string
	stall                          time.Duration // how long a server may send nothing
}

var officialReleases = releases{
	kubernetes:   "https://dl.k8s.io/release",
	etcd:         "https://github.com/etcd-io/etcd/releases/download",
	envtestIndex: "https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml",
	os:           runtime.GOOS,
	arch:         runtime.GOARCH,
	stall:        time.Minute,
}

func (releases) String() string { return "the official releases" }

func (r releases) fetch(ctx context.Context, j job) error {
	version, scratch, progress := j.version, j.scratch, j.progress
	if r.os != "linux" {
		return r.fetchEnvtest(ctx, version, scratch, progress)
	}
	if strings.Count(version, ".") == 1 {
		stable, err := r.text(ctx, r.kubernetes+"/stable-"+version+".txt")
		if err != nil {
			return err
		}
		if version, err = settings.ParseVersion(strings.TrimSpace(stable)); err != nil {
			return fmt.Errorf("read the latest patch release: %w", err)
		}
	}
	for _, program := range []string{APIServer, ControllerManager, Scheduler} {
		url := fmt.Sprintf("%s/v%s/bin/linux/%s/%s", r.kubernetes, version, r.arch, program)
		sum, err := r.checksum(ctx, url+".sha256", program)
		if err != nil {
			return err
		}
		if err := r.download(ctx, url, filepath.Join(scratch, "bin", program), sha256.New(), sum, progress); err != nil {
			return err
		}
	}
	base, name := r.etcd+"/"+etcdVersion+"/", fmt.Sprintf("etcd-%s-linux-%s.tar.gz", etcdVersion, r.arch)
	sum, err := r.checksum(ctx, base+"SHA256SUMS", name)
	if err != nil {
		return err
	}
	return r.unpack(ctx, base+name, scratch, sha256.New(), sum, progress)
}

// fetchEnvtest takes the archive of controller-tools, the only official API server for systems other than Linux.
func (r releases) fetchEnvtest(ctx context.Context, asked, scratch string, progress io.Writer) error {
	text, err := r.text(ctx, r.envtestIndex)
	if err != nil {
		return err
	}
	var index struct {
		Releases map[string]map[string]struct{ Hash, SelfLink string }
	}
	if err := yaml.Unmarshal([]byte(text), &index); err != nil {
		return fmt.Errorf("read %s: %w", r.envtestIndex, err)
	}
	want, err := version.ParseGeneric(asked)
	if err != nil {
		return err
	}
	// Only some patch releases are built: the newest of the minor version stands in for one that is not.
	var best *version.Version
	var link, sum string
	for _, tag := range slices.Sorted(maps.Keys(index.Releases)) {
		archive, built := index.Releases[tag][fmt.Sprintf("envtest-%s-%s-%s.tar.gz", tag, r.os, r.arch)]
		v, err := version.ParseSemantic(tag)
		if err != nil || !built || v.PreRelease() != "" || v.Major() != want.Major() || v.Minor() != want.Minor() {
			continue
		}
		if best == nil || v.String() == asked || best.String() != asked && v.GreaterThan(best) {
			best, link, sum = v, archive.SelfLink, archive.Hash
		}
	}
	if best == nil {
		return fmt.Errorf("%s lists no %d.%d for %s/%s", r.envtestIndex, want.Major(), want.Minor(), r.os, r.arch)
	}
	return r.unpack(ctx, link, scratch, sha512.New(), sum, progress)
}

// checksum reads a lone digest, or the named file's from a list in the form of sha256sum.
func (r releases) checksum(ctx context.Context, url, name string) (string, error) {
	text, err := r.text(ctx, url)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) == 1 || len(fields) == 2 && strings.TrimPrefix(fields[1], "*") == name {
			return fields[0], nil
		}
	}
	return "", fmt.Errorf("%s has no checksum for %s", url, name)
}

func (r releases) unpack(ctx context.Context, url, scratch string, digest hash.Hash, sum string, progress io.Writer) error {
	file := filepath.Join(scratch, "archive")
	if err := r.download(ctx, url, file, digest, sum, progress); err != nil {
		return err
	}
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	unzipped, err := gzip.NewReader(f)
	if err != nil {
		return fmt.Errorf("unpack %s: %w", url, err)
	}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && header.Typeflag == tar.TypeReg && slices.Contains(programs, path.Base(header.Name)) {
			err = save(filepath.Join(scratch, "bin", path.Base(header.Name)), archive)
		}
		if err != nil {
			return fmt.Errorf("unpack %s: %w", url, err)
		}
	}
}

func (r releases) download(ctx context.Context, url, file string, digest hash.Hash, sum string, progress io.Writer) error {
	fmt.Fprintf(progress, "seatrial: downloading %s\n", url)
	if err := r.get(ctx, url, func(body io.Reader) error { return save(file, io.TeeReader(body, digest)) }); err != nil {
		return err
	}
	if got := hex.EncodeToString(digest.Sum(nil)); !strings.EqualFold(got, sum) {
		return fmt.Errorf("%s has checksum %s, but %.128q is published", url, got, sum)
	}
	return nil
}

func (r releases) text(ctx context.Context, url string) (string, error) {
	var text strings.Builder
	err := r.get(ctx, url, func(body io.Reader) error {
		_, err := io.Copy(&text, io.LimitReader(body, 8<<20))
		return err
	})
	return text.String(), err
}

func (r releases) get(ctx context.Context, url string, read func(io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(r.stall, func() { cancel(fmt.Errorf("nothing arrived for %s", r.stall)) })
	defer stalled.Stop()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("get %s: %s", url, resp.Status)
	}
	if err := read(io.TeeReader(resp.Body, onWrite(func() { stalled.Reset(r.stall) }))); err != nil {
		return fmt.Errorf("get %s: %w", url, err)
	}
	return nil
}

type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func save(file string, content io.Reader) error {
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Sync(), f.Close())
}
