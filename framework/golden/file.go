package golden

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/framework/internal/object/normalize"
	"github.com/seatrial/seatrial/internal/manifest"
)

// legend heads a file that has placeholders. In a file without it, they stand for any UUID and any time.
const legend = "# UID stands for the UID of a real object, and TIME for a time during the run."

// choicesLegend heads a file with a kind in which Kubernetes assigns values. A file without it tells only of those fields that it has.
const choicesLegend = "# A volume, node, cluster IP or node port that is not named here is left to Kubernetes."

var hasPlaceholder = regexp.MustCompile(`\b(` + normalize.UID + `|` + normalize.Time + `)\b`).Match

// file is a stored golden file.
type file struct {
	objects objects
	loose   bool // it has placeholders, but no legend
	partial bool // it lacks the legend of choices
}

func load(path string) (file, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return file{}, err
	}
	docs, err := manifest.ReadFile(path)
	if err != nil {
		return file{}, err
	}
	f := file{loose: hasPlaceholder(text) && !bytes.Contains(text, []byte(legend)), partial: !bytes.Contains(text, []byte(choicesLegend))}
	for _, doc := range docs {
		if doc.Kind == "" {
			return file{}, fmt.Errorf("%s: the object has no kind", doc.Place) // Decode would quote it, secrets and all
		}
		obj := &unstructured.Unstructured{}
		if err := doc.Decode(obj); err != nil {
			return file{}, err
		}
		f.objects = append(f.objects, obj)
	}
	return f, nil
}

func encode(snapshot objects) ([]byte, error) {
	documents := make([][]byte, len(snapshot))
	for i, obj := range snapshot {
		var err error
		if documents[i], err = yaml.Marshal(obj.Object); err != nil {
			return nil, err
		}
	}
	text := bytes.Join(documents, []byte("---\n"))
	if slices.ContainsFunc(snapshot, hasAssignable) {
		text = append([]byte(choicesLegend+"\n"), text...)
	}
	if hasPlaceholder(text) {
		text = append([]byte(legend+"\n"), text...)
	}
	return text, nil
}
