package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/traffic/ownership"
)

// SecretsAround implements [opentrials.Source]. It brings no trial up.
func (e *Env) SecretsAround(text string) ([]string, error) {
	ctx, cancel := context.WithTimeout(quiet(context.Background()), e.Timeout())
	defer cancel()
	var all []string
	for _, t := range e.openTrials() {
		if !t.provisioned.Load() || !isIn(t, text) {
			continue
		}
		secrets, err := t.secrets.live(ctx)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, fmt.Errorf("list the trial's Secrets: %w", err)
		}
		r := t.secrets.past()
		t.secrets.learn(r, secrets)
		all = append(all, r.Secrets()...)
	}
	return all, nil
}

// isIn reports whether a text has the name of one of the trial's namespaces, or the UID of an object that it made outside the first.
func isIn(t *Trial, text string) bool {
	return slices.ContainsFunc(t.Namespaces(), func(name string) bool { return strings.Contains(text, name) }) ||
		slices.ContainsFunc(t.owned.Created(), func(obj ownership.Object) bool { return strings.Contains(text, string(obj.UID)) })
}

// UIDsAround implements [opentrials.Source]. It brings no trial up.
func (e *Env) UIDsAround(text string) (sets.Set[string], error) {
	all := sets.New[string]()
	for _, t := range e.openTrials() {
		// A trial that the text does not name may be another test's, and on its way up. One with a subject is up.
		named := strings.Contains(text, t.Namespace)
		if named && !t.provisioned.Load() || !named && (trialname.OnlyOthers(text, t.Namespace) || len(t.subjects.all()) == 0) {
			continue
		}
		uids, err := t.Objects.UIDs(t.life)
		if err != nil && named {
			return nil, err
		}
		all = all.Union(uids)
	}
	return all, nil
}
