package kind

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/kind/pkg/apis/config/defaults"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/engine/setup"
	"github.com/seatrial/seatrial/internal/settings"
)

func start(t *testing.T, opts backend.Options, options ...Option) (backend.Started, error) {
	var env setup.Env
	if err := Backend(options...)(&env); err != nil {
		return nil, err
	}
	if opts.Progress == nil {
		opts.Progress = io.Discard
	}
	return env.Backends[0].Start(t.Context(), opts)
}

// stubEngines makes the given shell scripts the only programs on the PATH.
func stubEngines(t *testing.T, scripts map[string]string) string {
	dir := t.TempDir()
	for name, script := range scripts {
		NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700)).To(Succeed())
	}
	t.Setenv("PATH", dir)
	return dir
}

func TestStartExplainsWhatIsWrong(t *testing.T) {
	const running, stopped = "echo engine-id", "echo Cannot connect to the Docker daemon >&2; exit 1"
	for name, c := range map[string]struct {
		engines  map[string]string
		settings settings.Settings
		options  []Option
		want     string
	}{
		"no engine":       {want: "kind needs a running container engine: docker is not installed; podman is not installed"},
		"stopped daemon":  {engines: map[string]string{"docker": stopped}, want: "docker is installed but does not answer (docker info: exit status 1: Cannot connect to the Docker daemon)"},
		"silent client":   {engines: map[string]string{"docker": "echo"}, want: "docker is installed but its daemon is not running"},
		"chosen, missing": {engines: map[string]string{"docker": running}, settings: settings.Settings{KindProvider: "podman"}, want: "engine: podman is not installed."},
		"unknown engine":  {settings: settings.Settings{KindProvider: "lxc"}, want: `"lxc" (from SEATRIAL_KIND_PROVIDER`},
		"unpinned":        {settings: settings.Settings{K8sVersion: "1.3"}, want: "no kind node image is pinned for Kubernetes 1.3; choose one of 1.37.0"},
		"no archive":      {options: []Option{WithImageArchives("nowhere.tar")}, want: "nowhere.tar: no such file"},
		"negative idle":   {options: []Option{WithMaxIdle(-1)}, want: "want 0 or more"},
		"no image": {
			engines: map[string]string{"docker": `[ "$1" = info ] && echo engine-id`},
			options: []Option{WithImages("app:dev")}, want: "build or pull app:dev first",
		},
	} {
		t.Run(name, func(t *testing.T) {
			stubEngines(t, c.engines)
			c.settings.Cache = t.TempDir()
			_, err := start(t, backend.Options{Settings: c.settings}, c.options...)
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.want)))
		})
	}
}

func TestADockerClientWithoutADaemonGivesWayToPodman(t *testing.T) {
	stubEngines(t, map[string]string{"docker": "exit 1", "podman": "echo /storage"})
	g := NewWithT(t)
	found, err := findEngine(t.Context(), "")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(found.id).To(Equal("podman /storage"))
}

func TestNodeImage(t *testing.T) {
	g := NewWithT(t)
	g.Expect(nodeImage(settings.Settings{})).To(HavePrefix("kindest/node:v1.34.11@sha256:"))
	g.Expect(nodeImage(settings.Settings{K8sVersion: "1.34.3"})).To(HavePrefix("kindest/node:v1.34.3@sha256:"))
	g.Expect(nodeImage(settings.Settings{K8sVersion: "1.20", KindImage: "mine:1"})).To(Equal("mine:1"))
	g.Expect(nodeImage(settings.Settings{K8sVersion: "1.34.1"})).Error().To(HaveOccurred())
	g.Expect(nodeImage(settings.Settings{K8sVersion: pinned[0].version})).To(Equal(defaults.Image), "a new kind release brings new images to pin")
}

// stubDocker lists the given clusters, each of one node, and appends those it removes to the file it returns.
func stubDocker(t *testing.T, clusters ...string) (removed string) {
	removed = filepath.Join(t.TempDir(), "removed")
	stubEngines(t, map[string]string{"docker": `
case "$*" in
info*) echo engine-id ;;
ps*cluster=*) all="$*"; name=${all#*cluster=}; echo "${name%% *}" ;;
ps*) printf '%s\n' ` + strings.Join(clusters, " ") + ` ;;
rm*) shift 3; echo "$@" >>` + removed + ` ;;
esac`})
	return removed
}

func TestStartRemovesOnlyWhatIsProvablyAbandoned(t *testing.T) {
	g := NewWithT(t)
	cache := t.TempDir()
	book := ledger{dir: filepath.Join(cache, "kind"), engine: "docker engine-id"}
	add := func(l ledger, s state) *entry {
		e, err := l.add("image", 1)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(e.mark(s)).To(Succeed())
		return e
	}
	alive := add(book, inUse)
	defer alive.unlock()
	dead, held, vanished := add(book, inUse), add(book, kept), add(book, kept)
	oldest, newest := add(book, parked), add(book, parked)
	elsewhere := add(ledger{dir: book.dir, engine: "docker another-daemon"}, inUse)
	garbled := add(book, inUse)
	g.Expect(os.WriteFile(garbled.recordPath(), []byte("{"), 0o600)).To(Succeed())
	g.Expect(os.WriteFile(dead.kubeconfig()+".lock", nil, 0o600)).To(Succeed())
	unlockAll([]*entry{dead, held, vanished, oldest, newest, elsewhere, garbled})
	removed := stubDocker(t, "kind", "seatrial-lookalike", alive.name, dead.name, held.name, oldest.name, newest.name, elsewhere.name, garbled.name)

	_, err := start(t, backend.Options{Settings: settings.Settings{Cache: cache}}, WithMaxIdle(1))
	g.Expect(err).NotTo(HaveOccurred())

	log, err := os.ReadFile(removed)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strings.Fields(string(log))).To(ConsistOf(dead.name, oldest.name))
	g.Expect(filepath.Glob(filepath.Join(book.dir, "*"))).To(ConsistOf(alive.dir, held.dir, newest.dir, elsewhere.dir, garbled.dir))
}

func TestAFailedCreationLeavesNothingAndIsNotRepeated(t *testing.T) {
	g := NewWithT(t)
	stubEngines(t, map[string]string{"docker": `
case "$*" in
*.ID*) echo engine-id ;;
info*) echo out of inotify instances; exit 1 ;;
esac`})
	var progress strings.Builder
	cache := t.TempDir()
	started, err := start(t, backend.Options{Settings: settings.Settings{Cache: cache}, Progress: &progress})
	g.Expect(err).NotTo(HaveOccurred())
	for range 2 {
		_, err := started.Open(t.Context(), backend.Request{Namespace: "trial"})
		g.Expect(err).To(MatchError(And(ContainSubstring("create a 3-node kind cluster"), ContainSubstring("out of inotify instances"))))
	}
	g.Expect(strings.Count(progress.String(), "creating")).To(Equal(1))
	g.Expect(os.ReadDir(filepath.Join(cache, "kind"))).To(BeEmpty())

	g.Expect(started.Stop(t.Context())).To(Succeed())
	g.Expect(started.Open(t.Context(), backend.Request{Namespace: "trial"})).Error().To(MatchError(errStopped))
}

func TestSetUpOutlastsARestartOfTheAPIServerButNotARefusal(t *testing.T) {
	refused := apierrors.NewBadRequest("invalid CRD")
	answers := []error{fmt.Errorf("install: %w", &url.Error{Op: "Get", Err: syscall.ECONNREFUSED}), refused, nil}
	err := whenUp(t.Context(), func(context.Context) (err error) {
		err, answers = answers[0], answers[1:]
		return err
	})
	NewWithT(t).Expect(err).To(MatchError(refused))
}
