package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

//go:embed template.yaml
var customTemplate []byte

// inputs are the ways to give machines to a command: one cluster with a CSV, with Hardware objects,
// or with a CSV and a custom template for every machine, and then a fleet of clusters with one CSV.
var inputs = []struct{ name, config, inventory string }{
	{"csv", "cluster.yaml", "hardware.csv"},
	{"objects", "cluster.yaml", "hardware.yaml"},
	{"template", "custom.yaml", "hardware.csv"},
	{"fleet", "fleet.yaml", "fleet.csv"},
}

// usage is what one run of a command took.
type usage struct{ Seconds, PeakMiB float64 }

// scaling runs check and render on each of the inputs, at two sizes of which one is ten times the
// other. It prints the ratios of their times and of their peak memory, and returns the highest.
func (b *bench) scaling(ctx context.Context) (float64, error) {
	root, err := os.MkdirTemp("", "seatrial-bench-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(root)
	base := max(b.sized(checkMachines), fewestMachines)
	sizes := []string{strconv.Itoa(10 * base), strconv.Itoa(base)}
	for i, machines := range []int{10 * base, base} {
		if err := b.writeInputs(ctx, filepath.Join(root, sizes[i]), machines); err != nil {
			return 0, err
		}
	}
	var ratios []float64
	for _, command := range []string{"check", "render"} {
		for _, in := range inputs {
			name := command + "/" + in.name
			sides, peaks := make([]side, len(sizes)), make([][]float64, len(sizes))
			for i, size := range sizes {
				sides[i] = side{name + "/" + size + "-machines", func(ctx context.Context) (float64, error) {
					used, err := b.usageOf(ctx, command, filepath.Join(root, size, in.config), filepath.Join(root, size, in.inventory))
					peaks[i] = append(peaks[i], used.PeakMiB)
					return used.Seconds, err
				}}
			}
			inTime, err := ratio(ctx, b.rounds, sides...)
			if err != nil {
				return 0, err
			}
			inMemory := figure(sides[0].name+"/memory", "MiB", peaks[0]) / figure(sides[1].name+"/memory", "MiB", peaks[1])
			fmt.Printf("ratio %s/time %.3f\nratio %s/memory %.3f\n", name, inTime, name, inMemory)
			ratios = append(ratios, inTime, inMemory)
		}
	}
	return slices.Max(ratios), nil
}

// writeInputs writes the files that the inputs name into a new directory.
func (b *bench) writeInputs(ctx context.Context, dir string, machines int) error {
	plain, csv := filepath.Join(dir, "cluster.yaml"), filepath.Join(dir, "hardware.csv")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	if err := writeCluster(plain, csv, machines); err != nil {
		return err
	}
	if err := writeFleet(filepath.Join(dir, "fleet.yaml"), filepath.Join(dir, "fleet.csv"), machines); err != nil {
		return err
	}
	objects, err := exec.CommandContext(ctx, b.seatrial, "render", "--as-hardware", csv).Output()
	if err != nil {
		return fmt.Errorf("write Hardware objects: %w", err)
	}
	if err := os.WriteFile(filepath.Join(dir, "hardware.yaml"), objects, 0o600); err != nil {
		return err
	}
	config := new(clusters.Config)
	sources := []clusters.Source{{Name: plain}, {Name: "template.yaml", Reader: bytes.NewReader(customTemplate)}}
	if err := (clusters.Loader{}).Load(config, sources...); err != nil {
		return err
	}
	for _, m := range config.MachineConfigs {
		m.Spec.TemplateRef = anywhere.Ref{Kind: anywhere.TinkerbellTemplateConfigKind, Name: config.Templates[0].Name}
	}
	custom, err := clusters.Marshal(config)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "custom.yaml"), custom, 0o600)
}

// writeFleet writes a management cluster and its workload clusters, which take about 100 machines of one pool each.
func writeFleet(configPath, csvPath string, machines int) error {
	count := max(1, machines/100)
	pool, err := fill.Apply(clusters.New("pool"), fillers.WithControlPlaneHardware(count+1), fillers.WithWorkerHardware(machines-count-1))
	if err != nil {
		return err
	}
	texts, endpoint := make([][]byte, count), netip.MustParseAddr("10.127.0.1")
	for i := range texts {
		config, err := fill.Apply(clusters.New("bench"+strconv.Itoa(i)), fillers.WithManagementCluster("bench0"),
			fillers.WithControlPlaneEndpointIP(endpoint.String()), fillers.WithWorkerNodeCount(machines/count-3))
		if err != nil {
			return err
		}
		if texts[i], err = clusters.Marshal(config); err != nil {
			return err
		}
		endpoint = endpoint.Next()
	}
	return errors.Join(os.WriteFile(configPath, bytes.Join(texts, []byte("---\n")), 0o600), hardware.WriteFile(csvPath, pool.Hardware))
}

// usageOf runs seatrial from a new process of the benchmark. Linux starts the peak memory of a child
// at that of its parent, and this process has held the largest inputs.
func (b *bench) usageOf(ctx context.Context, args ...string) (used usage, err error) {
	self, err := os.Executable()
	if err != nil {
		return used, err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, self, append([]string{"-child", commandChild, "-seatrial", b.seatrial}, args...)...)
	cmd.Stderr = &stderr
	report, err := cmd.Output()
	if err != nil {
		return used, fmt.Errorf("%w\n%.2000s", err, &stderr)
	}
	err = json.Unmarshal(report, &used)
	return used, err
}

const commandChild = "command"

// serveCommand is the child's end of usageOf. The command's output is discarded.
func (b *bench) serveCommand(ctx context.Context, args []string) error {
	cmd := exec.CommandContext(ctx, b.seatrial, args...)
	cmd.Stderr = os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", cmd, err)
	}
	used := usage{Seconds: time.Since(start).Seconds()}
	if resources, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		used.PeakMiB = float64(resources.Maxrss) / 1024
	}
	if runtime.GOOS == "darwin" { // counts bytes, where Linux counts KiB
		used.PeakMiB /= 1024
	}
	return json.NewEncoder(os.Stdout).Encode(used)
}
