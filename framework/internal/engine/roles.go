package engine

import (
	"context"
	"fmt"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// grantRoles returns the config for the controllers: that of a user who has the Env's roles and no more.
func (t *Trial) grantRoles(ctx context.Context) (*rest.Config, error) {
	config := rest.CopyConfig(t.api.config)
	config.WarningHandlerWithContext = nil // the manager then logs them
	if len(t.Env.Setup.Roles) == 0 {
		return config, nil
	}
	user := "seatrial:" + t.Namespace
	config.Impersonate = rest.ImpersonationConfig{UserName: user}
	for i, role := range t.Env.Setup.Roles {
		if err := t.grant(ctx, user, fmt.Sprintf("%s-%d", t.Namespace, i), role); err != nil {
			return nil, fmt.Errorf("grant %s %q: %w", role.Kind, role.Name, err)
		}
	}
	return config, nil
}

func (t *Trial) grant(ctx context.Context, user, name string, role rbacv1.ClusterRole) error {
	// The authorizer learns of a binding a moment after it is stored. A rule of its own tells when it has.
	marker := authorizationv1.ResourceAttributes{Namespace: t.Namespace, Group: "seatrial.test", Resource: strings.ReplaceAll(name, "-", ""), Verb: "get"}
	rules := append(role.DeepCopy().Rules, rbacv1.PolicyRule{APIGroups: []string{marker.Group}, Resources: []string{marker.Resource}, Verbs: []string{marker.Verb}})

	named := metav1.ObjectMeta{Name: name}
	ref := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name}
	subjects := []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: user}}
	var binding client.Object = &rbacv1.ClusterRoleBinding{ObjectMeta: named, RoleRef: ref, Subjects: subjects}
	if role.Kind == "Role" {
		binding = &rbacv1.RoleBinding{ObjectMeta: named, RoleRef: ref, Subjects: subjects}
	}
	for _, obj := range []client.Object{&rbacv1.ClusterRole{ObjectMeta: named, Rules: rules}, binding} {
		if err := t.Objects.Client().Create(ctx, obj); err != nil {
			return err
		}
	}
	return wait.PollUntilContextTimeout(ctx, 2*time.Millisecond, t.Env.Timeout(), true, func(ctx context.Context) (bool, error) {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: &marker}}
		err := t.api.client.Create(ctx, review)
		return review.Status.Allowed, err
	})
}
