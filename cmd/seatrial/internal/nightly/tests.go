// Package nightly runs the matrices of any module through go test, job by job.
//
// [Find] lists the packages, and [Tests.Plan] asks their test binaries for the matrices and divides those into jobs.
// [Tests.Run] runs one job. The tests record their own cases. Run reads the events of go test, and adds to those records
// every failure that a test binary cannot record: a package that does not build, a test beside the matrices, a TestMain.
package nightly

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"
)

const (
	module    = "github.com/seatrial/seatrial"
	framework = module + "/framework"
)

// Tests is the packages of a run, with the flags that go test gets for them.
type Tests struct {
	packages []testPackage
	flags    []string
	// unchecked is the output of a listing that failed, if there were axes to check against it.
	unchecked string
}

type testPackage struct {
	path string
	// hasMatrix is set if its tests import package matrix, directly or not.
	hasMatrix bool
	// divides is set if its tests may divide their work by SEATRIAL_SHARD, so that it must run in every shard.
	divides bool
}

// Find lists the packages that the patterns match. Those that cannot be loaded are among them, so that their jobs report why.
func Find(ctx context.Context, patterns, flags []string) (*Tests, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, fmt.Errorf("the tests are run with the go command: %w", err)
	}
	tests := &Tests{flags: flags}
	args := slices.Concat([]string{"list", "-e", "-test", "-json=ImportPath,Match,ForTest,Deps,Error"}, tagsOf(flags), patterns)
	listed, err := exec.CommandContext(ctx, "go", args...).Output()
	if err != nil { // as with a broken go.mod, on which go test fails too
		for _, pattern := range patterns {
			tests.packages = append(tests.packages, testPackage{path: pattern, divides: true})
		}
		return tests, ctx.Err()
	}
	deps, unmatched := map[string][]string{}, slices.Clone(patterns)
	for decoder := json.NewDecoder(bytes.NewReader(listed)); decoder.More(); {
		var p struct {
			ImportPath, ForTest string
			Match, Deps         []string
			Error               *struct{ Err string }
		}
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("read the output of go list: %w", err)
		}
		deps[p.ImportPath] = p.Deps
		unmatched = slices.DeleteFunc(unmatched, func(pattern string) bool {
			return slices.ContainsFunc(p.Match, func(matched string) bool { return path.Clean(matched) == path.Clean(pattern) })
		})
		if len(p.Match) > 0 && p.ForTest == "" {
			tests.packages = append(tests.packages, testPackage{path: p.ImportPath, divides: p.Error != nil})
		}
	}
	if len(unmatched) > 0 {
		return nil, fmt.Errorf("no package matches %s; if its files have a build tag, add -- -tags NAME", strings.Join(unmatched, " "))
	}
	for i := range tests.packages {
		p := &tests.packages[i]
		imports := func(name string) bool {
			return slices.ContainsFunc(deps[p.path+".test"], func(dep string) bool { return strings.HasPrefix(dep+" ", framework+"/"+name+" ") })
		}
		p.hasMatrix = imports("matrix")
		p.divides = p.divides || p.hasMatrix || imports("verify")
	}
	return tests, nil
}

// tagsOf returns the flags of go test that decide which files a package has.
func tagsOf(flags []string) (tags []string) {
	for i, flag := range flags {
		switch name, _, joined := strings.Cut(flag, "="); {
		case name == "-args" || name == "--args":
			return tags
		case name != "-tags" && name != "--tags":
		case joined:
			tags = append(tags, flag)
		default:
			tags = append(tags, flags[i:min(i+2, len(flags))]...)
		}
	}
	return tags
}

// inShard returns the packages that one shard runs. Those that would only repeat themselves are dealt out among the shards.
func (t *Tests) inShard(index, count int) (paths []string) {
	turn := 0
	for _, p := range t.packages {
		if !p.divides {
			turn++
		}
		if p.divides || count <= 1 || (turn-1)%count == index-1 {
			paths = append(paths, p.path)
		}
	}
	return paths
}

func (t *Tests) withMatrices() (paths []string) {
	for _, p := range t.packages {
		if p.hasMatrix {
			paths = append(paths, p.path)
		}
	}
	return paths
}
