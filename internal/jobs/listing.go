package jobs

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// ListFlag asks a test binary for its matrices. Its value is the directory of a listing: the program that plans
// the jobs puts narrowings there with [Ask], each test binary calls [Answer], and the program reads [Answers].
const ListFlag = "seatrial.list"

const (
	questionFile = "narrowings.json"
	answerSuffix = ".matrices.json"
)

// Matrix is what a test binary says of one of its matrices.
type Matrix struct {
	Axes []Axis
	// Cases has the number of cases that each narrowing leaves. It is nil for a matrix that fails when it is run.
	Cases []int
}

// Axis is one dimension of a Matrix. An open one takes any value, besides those that it lists.
type Axis struct {
	Name   string
	Values []string
	Open   bool
}

// Ask starts a listing in dir.
func Ask(dir string, narrowings []Narrowing) error {
	return writeJSON(filepath.Join(dir, questionFile), narrowings)
}

// Answer adds the matrices of this process to the listing in dir.
func Answer(dir string, list func([]Narrowing) []Matrix) error {
	var narrowings []Narrowing
	if err := readJSON(filepath.Join(dir, questionFile), &narrowings); err != nil {
		return err
	}
	return writeJSON(filepath.Join(dir, rand.Text()+answerSuffix), list(narrowings))
}

// Answers returns the matrices of the listing in dir.
func Answers(dir string) (matrices []Matrix, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != questionFile {
			var more []Matrix
			err = errors.Join(err, readJSON(filepath.Join(dir, entry.Name()), &more))
			matrices = append(matrices, more...)
		}
	}
	return matrices, err
}

func writeJSON[V any](path string, value V) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

func readJSON[V any](path string, into *V) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
