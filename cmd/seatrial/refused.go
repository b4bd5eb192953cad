package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/seatrial/seatrial/clusters"
)

// unknownField is how an API server names a field that it lacks. It gives no cause for it.
var unknownField = regexp.MustCompile(`unknown field "([^"]+)"`)

// placed adds the file and line to an API server's refusal of a plain manifest, and returns any other error as it is.
// A refusal does not name the namespace, so there is a place for each object of that kind and name.
func placed(err error, config *clusters.Config) error {
	refused, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return err
	}
	field := ""
	if match := unknownField.FindStringSubmatch(refused.Error()); match != nil {
		field = match[1]
	} else if details := refused.Status().Details; details != nil && len(details.Causes) > 0 {
		field = details.Causes[0].Field
	}
	var places []string
	add := func(kind, name, path string) {
		if !strings.Contains(err.Error(), fmt.Sprintf(" %s %q: ", kind, name)) {
			return
		}
		file, line := config.Position(path + "." + field)
		if line == 0 { // the field has been changed for the trial
			file, line = config.Position(path + ".kind")
		}
		if line > 0 {
			places = append(places, fmt.Sprintf("%s:%d", file, line))
		}
	}
	for i, object := range config.Others {
		add(object.GetKind(), object.GetName(), fmt.Sprintf("others[%d]", i))
	}
	for _, configMap := range config.ConfigMaps {
		add("ConfigMap", configMap.Name, "configMaps["+configMap.Name+"]")
	}
	if len(places) == 0 {
		return err
	}
	return fmt.Errorf("%s: %w", strings.Join(slices.Compact(places), " or "), err)
}
