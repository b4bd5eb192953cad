package compare

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/object/normalize"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

// scrubber replaces, wherever they are quoted, the values that Kubernetes has chosen for one run.
type scrubber struct {
	names *strings.Replacer
	// addresses and ports are replaced only as whole words.
	addresses map[string]string
}

func newScrubber(all []*unstructured.Unstructured) scrubber {
	names, s := map[string]string{}, scrubber{addresses: map[string]string{}}
	for uid := range normalize.OwnUIDs(all) {
		names[uid] = normalize.UID
	}
	for _, obj := range all {
		if name := Name(obj); name != Text(obj.GetName()) {
			names[obj.GetName()] = name
		}
		text := func(path ...string) string {
			value, _, _ := unstructured.NestedString(obj.Object, path...)
			return value
		}
		switch obj.GetKind() {
		case "Service":
			s.addresses[text("spec", "clusterIP")] = "ADDRESS-OF-" + Name(obj)
			ports, _, _ := unstructured.NestedSlice(obj.Object, "spec", "ports")
			for _, item := range ports {
				if port, ok := item.(map[string]any); ok && port["nodePort"] != nil {
					s.addresses[fmt.Sprint(port["nodePort"])] = "NODE-PORT"
				}
			}
		case "Pod": // which pod gets which address or node is a matter of timing
			s.addresses[text("status", "podIP")], s.addresses[text("status", "hostIP")] = "POD-ADDRESS", "NODE-ADDRESS"
			names[text("spec", "nodeName")], names[obj.GetLabels()["controller-revision-hash"]] = "NODE", "REVISION"
		}
	}
	delete(names, "")
	var pairs []string
	for _, name := range slices.SortedFunc(maps.Keys(names), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		pairs = append(pairs, name, names[name])
	}
	s.names = strings.NewReplacer(pairs...)
	return s
}

var (
	quoted = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)|\b\d+(?:\.\d+){3}\b|\b\d{5,}\b`)
	pem    = regexp.MustCompile(`(-----BEGIN [A-Z0-9 ]+-----)[\w+/=\s]+-----END [A-Z0-9 ]+-----`)
)

func (s scrubber) text(text string) string {
	if !utf8.ValidString(text) {
		return digest(text)
	}
	text = pem.ReplaceAllStringFunc(text, func(block string) string { return pem.FindStringSubmatch(block)[1] + " " + digest(block) })
	return s.replaceQuoted(trialname.StripAnywhere(s.names.Replace(s.names.Replace(text)))) // a generated name may begin with another
}

// Timeless replaces the times in a text that lie within this run.
func Timeless(text string) string { return scrubber{}.replaceQuoted(text) }

func (s scrubber) replaceQuoted(text string) string {
	return quoted.ReplaceAllStringFunc(text, func(value string) string {
		if normalize.FromThisRun(value) || normalize.FromThisRun(unixTime(value)) {
			return normalize.Time
		}
		return cmp.Or(s.addresses[value], value)
	})
}

var digested = regexp.MustCompile(`^sha256:[0-9a-f]{32}$`)

// digest makes one word of a certificate or of bytes, whose lines may be equal in two runs by chance.
func digest(text string) string { return fmt.Sprintf("sha256:%.16x", sha256.Sum256([]byte(text))) }

// unixTime reads seconds since 1970, with any number of digits for their fraction.
func unixTime(digits string) string {
	seconds, err := strconv.ParseInt(digits[:min(10, len(digits))], 10, 64)
	if err != nil {
		return ""
	}
	return time.Unix(seconds, 0).Format(time.RFC3339)
}

// Text is a name as it is in every run.
func Text(name string) string { return normalize.Text(trialname.StripAnywhere(name)) }

// Name is an object's name without what the API server or a Deployment has generated.
func Name(obj *unstructured.Unstructured) string {
	name := Text(normalize.Name(obj))
	if hash := obj.GetLabels()["pod-template-hash"]; hash != "" {
		return strings.Replace(name, "-"+hash, "", 1)
	}
	return name
}
