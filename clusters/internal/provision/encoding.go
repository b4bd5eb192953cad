package provision

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/secret"
)

// decodeMap returns the content of an untyped block, or nil if there is none. Its error quotes no value, as any may be a secret.
func decodeMap(raw *runtime.RawExtension) (map[string]any, error) {
	if raw == nil {
		return nil, nil
	}
	var values map[string]any
	if data, err := raw.MarshalJSON(); err != nil || json.Unmarshal(data, &values) != nil {
		return nil, errors.New("it must be a map of fields")
	}
	return values, nil
}

// documents turns each value into YAML. It hides the password of a URL in any field, as one may be pasted where none belongs.
func documents(values map[string]any) (map[string]string, error) {
	texts := make(map[string]string, len(values))
	for key, value := range values {
		text, err := yaml.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("write %s: %w", key, err)
		}
		texts[key] = secret.URLPasswords(string(text))
	}
	return texts, nil
}
