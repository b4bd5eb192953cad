package engine

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/install"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// grantRoles returns the config for the operator: that of a user who has the rights of the Env's roles, or of the install manifest, and no more.
// The rights are granted in the background, while a process starts. Requests through the config wait for them, as t.granted does.
func (t *Trial) grantRoles(ctx context.Context) *rest.Config {
	config := rest.CopyConfig(t.api.config)
	config.WarningHandlerWithContext = nil // the manager then logs them
	if len(t.Env.Setup.Roles) == 0 && !t.runsProgram() {
		return config
	}
	user := "seatrial:" + t.Namespace
	if t.runsProgram() {
		user = fmt.Sprintf("system:serviceaccount:%s:%s", t.home(), cmp.Or(t.program.Pod(t.home()).Spec.ServiceAccountName, "default"))
	}
	config.Impersonate = rest.ImpersonationConfig{UserName: user}
	if t.Options.older {
		// Its successor has the same name. It must not inherit the rights, so a group gets them.
		config.Impersonate.Groups = []string{"seatrial:older:" + t.Namespace}
	}
	identity := config.Impersonate

	var group errgroup.Group
	for namespace, grants := range t.grants() {
		group.Go(func() error { return t.grant(ctx, identity, namespace, grants) })
	}
	t.granted = sync.OnceValue(func() error {
		if err := group.Wait(); err != nil {
			return fmt.Errorf("grant the operator its rights: %w", err)
		}
		return nil
	})
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return gated{t.granted, next} })
	return config
}

// gated holds requests back until a function has returned.
type gated struct {
	open func() error
	next http.RoundTripper
}

func (g gated) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := g.open(); err != nil {
		traffic.Drop(req)
		return nil, err
	}
	return g.next.RoundTrip(req)
}

// WrappedRoundTripper lets client-go reach the connections beneath.
func (g gated) WrappedRoundTripper() http.RoundTripper { return g.next }

// grants returns the operator's by the namespace in which they hold, with "" for the whole cluster.
func (t *Trial) grants() map[string][]install.Grant {
	all := map[string][]install.Grant{}
	add := func(namespace string, g install.Grant) { all[namespace] = append(all[namespace], g) }
	for _, role := range t.Env.Setup.Roles {
		if role.Kind == "Role" {
			add(t.home(), install.Grant{Rules: role.Rules})
		} else {
			add("", install.Grant{Rules: role.Rules})
		}
	}
	if !t.runsProgram() {
		return all
	}
	for _, g := range t.program.Grants {
		if t.Options.Whole {
			add(g.Namespace, g)
			continue
		}
		// The trial's namespace stands in for any that not every cluster has, and has the leader's lease wherever that was.
		elsewhere := g.Namespace == "" || install.IsStandard(g.Namespace) && (g.Namespace != t.program.Namespace || g.ExistingKind == "Role")
		if elsewhere {
			add(g.Namespace, g)
		}
		if g.Namespace != "" && (!elsewhere || g.ExistingKind != "Role") {
			add(t.home(), g)
		}
	}
	return all
}

// grant binds a user, or its group if it has one, to the roles that exist already, and then to a new one with all the rules of the others.
func (t *Trial) grant(ctx context.Context, to rest.ImpersonationConfig, namespace string, grants []install.Grant) error {
	name := t.Namespace + "-" + cmp.Or(strings.TrimPrefix(namespace, t.Namespace), "own")
	if namespace == "" {
		name = t.Namespace + "-cluster"
	}
	subjects := []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: to.UserName}}
	if len(to.Groups) > 0 {
		name, subjects[0].Kind, subjects[0].Name = name+"-older", rbacv1.GroupKind, to.Groups[0]
	}
	// The authorizer learns of a binding a moment after it is stored. A rule of its own tells when it has.
	marker := authorizationv1.ResourceAttributes{Namespace: namespace, Group: "seatrial.test", Resource: strings.ReplaceAll(name, "-", ""), Verb: "get"}
	rules := []rbacv1.PolicyRule{{APIGroups: []string{marker.Group}, Resources: []string{marker.Resource}, Verbs: []string{marker.Verb}}}
	binding := func(name, kind, role string) client.Object {
		named, ref := metav1.ObjectMeta{Namespace: namespace, Name: name}, rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: role}
		if namespace == "" {
			return &rbacv1.ClusterRoleBinding{ObjectMeta: named, RoleRef: ref, Subjects: subjects}
		}
		return &rbacv1.RoleBinding{ObjectMeta: named, RoleRef: ref, Subjects: subjects}
	}
	var objects []client.Object
	for i, g := range grants {
		if rules = append(rules, g.Rules...); g.Existing != "" {
			objects = append(objects, binding(fmt.Sprint(name, "-", i), g.ExistingKind, g.Existing))
		}
	}
	for _, obj := range append(objects, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}, Rules: rules}, binding(name, "ClusterRole", name)) {
		if err := t.Objects.forSubjects.Create(ctx, obj.DeepCopyObject().(client.Object)); err != nil {
			return err
		}
	}
	return wait.PollUntilContextTimeout(ctx, 2*time.Millisecond, t.Env.Timeout(), true, func(ctx context.Context) (bool, error) {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: to.UserName, Groups: to.Groups, ResourceAttributes: &marker}}
		err := t.api.client.Create(ctx, review)
		return review.Status.Allowed, err
	})
}
