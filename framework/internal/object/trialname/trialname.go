// Package trialname makes the names of trials' namespaces, and can find every such name again in any text.
//
// A name is "trial-" and eight random characters from an alphabet without vowels, so a word is not mistaken for one.
package trialname

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/rand"
)

// Label marks a trial's namespace and its cluster-scoped objects. Its value is the namespace's name.
const Label = "seatrial.test/trial"

// NodeSelector is the annotation by which a namespace of a simulated cluster keeps its pods on its trial's Nodes.
// The PodNodeSelector admission plugin adds its value to every pod.
const NodeSelector = "scheduler.alpha.kubernetes.io/node-selector"

var pattern = regexp.MustCompile(`\btrial-[bcdfghjklmnpqrstvwxz2456789]{8}\b`)

// New returns a fresh name.
func New() string { return "trial-" + rand.String(8) }

// Strip replaces every trial's name with "trial".
func Strip(text string) string { return pattern.ReplaceAllString(text, "trial") }

var embedded = regexp.MustCompile(`(?i)trial[-_.]?[bcdfghjklmnpqrstvwxz2456789]{8}`)

// StripAnywhere is [Strip] also for a name that has been joined to other letters, or made into an identifier.
func StripAnywhere(text string) string { return embedded.ReplaceAllString(text, "trial") }

// OnlyOthers reports whether text names some trial, but not this one.
func OnlyOthers(text, own string) bool {
	return !strings.Contains(text, own) && pattern.MatchString(text)
}
