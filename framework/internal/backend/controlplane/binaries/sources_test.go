package binaries

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/settings"
)

// install makes shell scripts the only programs on PATH, beside those that the scripts themselves need.
func install(t *testing.T, scripts map[string]string) {
	dir := t.TempDir()
	for name, script := range scripts {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+script), 0o755))
	}
	t.Setenv("PATH", dir)
}

func micromambaWith(programs ...string) string {
	return `case "$*" in *"--override-channels --channel conda-forge kubernetes-server=1.33.4 etcd") ;; *) echo nothing provides it >&2; exit 1 ;; esac
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin" && cd "$2/bin" && for name in kubelet ` + strings.Join(programs, " ") + `; do printf $name >$name; done`
}

// goThatBuilds stands in for the go command. It insists on the pinned module, the version and a clean environment.
const goThatBuilds = `version=$(sed -n 's/^require k8s.io\/kubernetes //p' go.mod)
grep -q "^k8s.io/kubernetes $version h1:" go.sum || exit 7
case "$*" in *"-X k8s.io/component-base/version.gitVersion=$version "*) ;; *) exit 8 ;; esac
[ "$GOFLAGS $GOWORK $GOOS/$GOARCH" = "-mod=readonly off darwin/arm64" ] || exit 9
[ "$1" = list ] && { echo "go: downloading example.test v1.0.0"; echo a/b; echo c; exit; }
mkdir bin
for arg; do case $arg in
	k8s.io/kubernetes/cmd/*) printf "${arg##*/}" >"bin/${arg##*/}" ;;
	go.etcd.io/etcd/server/v3) printf etcd >bin/server ;;
esac; done`

var forMac = build{os: "darwin", arch: "arm64"}

func TestMicromambaFillsTheCache(t *testing.T) {
	install(t, map[string]string{"micromamba": micromambaWith(Full...)})
	s := settings.Settings{Cache: filepath.Join(t.TempDir(), "my cache"), K8sVersion: "1.33", AssetSources: []settings.AssetSource{settings.Conda}}
	set, err := Find(t.Context(), s, Full, io.Discard)
	must(t, err)
	wantPrograms(t, set, Full...)
	must(t, set.CheckVersion("v1.33.4"))
	wantError(t, set.CheckVersion("v1.34.3"), "is v1.34.3, but Kubernetes 1.33 was asked for; delete that directory")
}

func TestAMacGetsWhatEachSourceHas(t *testing.T) {
	install(t, map[string]string{"micromamba": micromambaWith(), "go": goThatBuilds})
	t.Setenv("GOFLAGS", "-mod=vendor")
	t.Setenv("GOOS", "windows")
	m := newMirror(t)
	m.os = "darwin"
	var said strings.Builder
	set, err := from(settings.Settings{Cache: t.TempDir()}, &said, conda{}, m.releases, forMac).find(t.Context(), Full)
	must(t, err)
	wantPrograms(t, set, Full...)
	wantText(t, said.String(), "conda-forge: could not install kubernetes-server=1.34.3.*got etcd, kube-apiserver from the official releases"+
		".*compiling 2 packages.*got kube-controller-manager, kube-scheduler from a build")
}

func TestEverySupportedVersionCanBeBuilt(t *testing.T) {
	install(t, map[string]string{"go": goThatBuilds})
	for _, version := range []string{"1.32", "1.33", "1.34", "1.35", "1.36", "1.37"} {
		set, err := from(settings.Settings{Cache: t.TempDir(), K8sVersion: version}, io.Discard, forMac).find(t.Context(), Full)
		must(t, err)
		wantPrograms(t, set, Full...)
	}
}

func TestTheNightlyWorkflowRunsEverySupportedVersion(t *testing.T) {
	workflow, err := os.ReadFile("../../../../../.github/workflows/nightly.yml")
	must(t, err)
	wantText(t, string(workflow), regexp.QuoteMeta(`version: ["`+strings.Join(slices.Sorted(maps.Keys(pinned())), `", "`)+`"]`))
}

func TestTheErrorSaysWhyEachSourceFailed(t *testing.T) {
	s := settings.Settings{Cache: t.TempDir(), K8sVersion: "1.33", AssetSources: []settings.AssetSource{settings.Build, settings.Conda}}
	install(t, nil)
	_, err := Find(t.Context(), s, Full, io.Discard)
	wantError(t, err, "a build from Go modules: .*go is not installed.*conda-forge: .*micromamba is not installed.*SEATRIAL_ASSET_SOURCES")

	install(t, map[string]string{"micromamba": micromambaWith(Etcd, Scheduler, ControllerManager), "go": "echo no such host; exit 1"})
	_, err = Find(t.Context(), s, Full, io.Discard)
	wantError(t, err, "no source supplied kube-apiserver:.*could not download the modules: go ended with exit status 1.*no such host.*conda-forge: it has no kube-apiserver")

	s.K8sVersion = "1.37.99"
	_, err = Find(t.Context(), s, Full, io.Discard)
	wantError(t, err, `only 1.32.\d+, .* are pinned.*nothing provides it`)
}
