package inprocess

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
)

// Write is one request of the controllers to change something. Events and dry runs are left out.
type Write struct {
	object.Ref
	Number      int    // counted from 1, in the order of sending
	Verb        string // create, update, patch, delete or deletecollection
	Subresource string
	For         string // the name being reconciled; empty when the request was no part of a reconcile
	// Code is the API server's HTTP status: 0 when the request never got there or had no answer.
	Code    int
	Message string // of a refusal
	Fault   string // what was done to the request on purpose
	// Object is what the API server answered with, when that was the object. Do not change it.
	Object *unstructured.Unstructured
	// Sent is what a write that created an object asked for, before the server's defaults. Its numbers are float64.
	Sent map[string]any
}

// Succeeded reports whether the API server carried the write out, whatever the reconciler was told.
func (w Write) Succeeded() bool {
	return w.Code >= http.StatusOK && w.Code < http.StatusMultipleChoices
}

// Created reports whether the write made an object, by create or by server-side apply.
func (w Write) Created() bool { return w.Code == http.StatusCreated && w.Subresource == "" }

func (w Write) String() string {
	text := w.Verb + " " + w.Ref.String()
	if w.Subresource != "" {
		text += " " + w.Subresource
	}
	if w.Message != "" {
		text += ": " + w.Message
	}
	if w.Fault != "" {
		text += " [injected: " + w.Fault + "]"
	}
	return text
}

// Writes returns the finished writes in the order in which they finished.
func (h *Host) Writes() []Write {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.journal.writes)
}

// hotLimit is how many changes to one object, within one wait to settle, make a hot loop.
const hotLimit = 200

type journal struct {
	sent   int
	writes []Write
	// changes holds, for each object, the indexes of the writes that gave it a new version.
	changes map[object.Ref][]int
}

// record adds a write and reports whether it may have changed anything.
func (j *journal) record(w Write) bool {
	j.writes = append(j.writes, w)
	if !w.Succeeded() {
		return false
	}
	if earlier := j.changes[w.Ref]; len(earlier) > 0 && w.Object != nil {
		if last := j.writes[earlier[len(earlier)-1]].Object; last != nil && last.GetResourceVersion() == w.Object.GetResourceVersion() {
			return false
		}
	}
	if j.changes == nil {
		j.changes = map[object.Ref][]int{}
	}
	j.changes[w.Ref] = append(j.changes[w.Ref], len(j.writes)-1)
	return true
}

// HotLoopError says that the controllers never stop changing an object.
type HotLoopError struct {
	Ref    object.Ref
	Fields []string // those in which its last versions differ
}

func (e *HotLoopError) Error() string {
	text := fmt.Sprintf("hot loop: the reconciler has changed %s %d times without settling", e.Ref, hotLimit)
	if len(e.Fields) > 0 {
		text += "; it keeps changing " + strings.Join(e.Fields, ", ")
	}
	return text
}

// hotLoop looks at the writes from index first on.
func (j *journal) hotLoop(first int) error {
	if len(j.writes)-first < hotLimit {
		return nil
	}
	for ref, changes := range j.changes {
		if len(changes) < hotLimit || changes[len(changes)-hotLimit] < first {
			continue
		}
		var fields []string
		recent := changes[len(changes)-4:]
		for n, index := range recent[1:] {
			if before, after := j.writes[recent[n]].Object, j.writes[index].Object; before != nil && after != nil {
				for _, m := range diff.Objects(before, after) {
					fields = append(fields, m.Path)
				}
			}
		}
		slices.Sort(fields)
		return &HotLoopError{Ref: ref, Fields: slices.Compact(fields)}
	}
	return nil
}
