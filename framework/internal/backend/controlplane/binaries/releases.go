package binaries

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/settings"
)

const etcdVersion = "v3.6.4"

// releases downloads what the Kubernetes and etcd projects publish.
type releases struct {
	kubernetes, etcd, envtestIndex string // URLs
	os, arch                       string
	downloader
}

var officialReleases = releases{
	kubernetes:   "https://dl.k8s.io/release",
	etcd:         "https://github.com/etcd-io/etcd/releases/download",
	envtestIndex: "https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml",
	os:           runtime.GOOS,
	arch:         runtime.GOARCH,
	downloader:   downloader{stall: time.Minute, backoff: wait.Backoff{Steps: 4, Duration: 500 * time.Millisecond, Factor: 3}},
}

func (releases) String() string { return "the official releases" }

func (r releases) fetch(ctx context.Context, j job) error {
	if r.os != "linux" {
		return r.fetchEnvtest(ctx, j)
	}
	if strings.Count(j.version, ".") == 1 {
		stable, err := r.text(ctx, j, r.kubernetes+"/stable-"+j.version+".txt")
		if err != nil {
			return err
		}
		if j.version, err = settings.ParseVersion(strings.TrimSpace(stable)); err != nil {
			return fmt.Errorf("read the latest patch release: %w", err)
		}
	}
	// etcd comes last: it would outlast a mistyped version of Kubernetes.
	for _, program := range slices.Backward(j.wanted()) {
		if err := r.fetchProgram(ctx, j, program); err != nil {
			return err
		}
	}
	return nil
}

func (r releases) fetchProgram(ctx context.Context, j job, program string) error {
	if program == Etcd {
		base, name := r.etcd+"/"+etcdVersion+"/", fmt.Sprintf("etcd-%s-linux-%s.tar.gz", etcdVersion, r.arch)
		sum, err := r.checksum(ctx, j, base+"SHA256SUMS", name)
		if err != nil {
			return err
		}
		return r.unpack(ctx, j, base+name, sha256.New(), sum)
	}
	url := fmt.Sprintf("%s/v%s/bin/linux/%s/%s", r.kubernetes, j.version, r.arch, program)
	sum, err := r.checksum(ctx, j, url+".sha256", program)
	if err != nil {
		return err
	}
	file, err := r.file(ctx, j, url, sha256.New(), sum)
	if err != nil {
		return err
	}
	return j.deliver(program, file)
}

// fetchEnvtest takes the archive of controller-tools, the only official API server for systems other than Linux.
func (r releases) fetchEnvtest(ctx context.Context, j job) error {
	if !slices.ContainsFunc(Bare, j.wants) {
		return nil
	}
	text, err := r.text(ctx, j, r.envtestIndex)
	if err != nil {
		return err
	}
	var index struct {
		Releases map[string]map[string]struct{ Hash, SelfLink string }
	}
	if err := yaml.Unmarshal([]byte(text), &index); err != nil {
		return fmt.Errorf("read %s: %w", r.envtestIndex, err)
	}
	want, err := version.ParseGeneric(j.version)
	if err != nil {
		return err
	}
	// Only some patch releases are built: the newest of the minor version may stand in for one that is not.
	var best *version.Version
	var link, sum string
	for _, tag := range slices.Sorted(maps.Keys(index.Releases)) {
		archive, built := index.Releases[tag][fmt.Sprintf("envtest-%s-%s-%s.tar.gz", tag, r.os, r.arch)]
		v, err := version.ParseSemantic(tag)
		if err != nil || !built || v.PreRelease() != "" || v.Major() != want.Major() || v.Minor() != want.Minor() || !j.anyPatch && v.String() != j.version {
			continue
		}
		if best == nil || v.String() == j.version || best.String() != j.version && v.GreaterThan(best) {
			best, link, sum = v, archive.SelfLink, archive.Hash
		}
	}
	if best == nil {
		return fmt.Errorf("%s lists no %s for %s/%s", r.envtestIndex, j.version, r.os, r.arch)
	}
	return r.unpack(ctx, j, link, sha512.New(), sum)
}

// checksum reads a lone digest, or the named file's from a list in the form of sha256sum.
func (r releases) checksum(ctx context.Context, j job, url, name string) (string, error) {
	text, err := r.text(ctx, j, url)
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

// unpack delivers the wanted programs that an archive holds.
func (r releases) unpack(ctx context.Context, j job, url string, digest hash.Hash, sum string) error {
	file, err := r.file(ctx, j, url, digest, sum)
	if err != nil {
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
		if err == nil && header.Typeflag == tar.TypeReg && j.wants(path.Base(header.Name)) {
			unpacked := j.scratch.File("unpacked")
			if err = save(unpacked, archive); err == nil {
				err = j.deliver(path.Base(header.Name), unpacked)
			}
		}
		if err != nil {
			return fmt.Errorf("unpack %s: %w", url, err)
		}
	}
}
