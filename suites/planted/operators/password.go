package operators

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

const (
	// The new settings are merged into the live config file, so the line of a removed one stays.
	configLineStays = "config-line-stays"
	// The checksum is renewed only in the pass that has written the config. After a crash between the
	// two, the servers keep the old config. https://github.com/konpyutaika/nifikop/issues/49 loses
	// a pod's restart in the same gap.
	staleChecksum = "stale-checksum"
	// A new password goes first into the config, which then keeps it, and only then into the Secret.
	// After a crash between the two, the Secret gets another.
	passwordsDiffer = "passwords-differ"
	// Each change of the spec makes a new password.
	passwordOnUpdate = "password-on-update"
	// The password is made when the operator starts, and written over the Secret's.
	passwordOnRestart = "password-on-restart"
)

var passwordStyle = style{
	bugs: []string{configLineStays, staleChecksum, passwordsDiffer, passwordOnUpdate, passwordOnRestart},
	build: func(k kit, b *builder.Builder) reconciler {
		b.Owns(&corev1.Secret{}).Owns(&corev1.ConfigMap{}).Owns(&appsv1.StatefulSet{})
		return once((&passwords{kit: k, atStart: rand.Text()}).sync)
	},
}

// passwords generates a password into a Secret whose data is then the user's to change. It renders
// the password into a config file, and restarts the servers by a checksum over that file.
type passwords struct {
	kit
	atStart  string
	rollOwed bool
}

func (p *passwords) sync(ctx context.Context, app *appv1.App) error {
	password := rand.Text()
	if p.bug == passwordsDiffer {
		if _, err := p.config(ctx, app, password); err != nil {
			return err
		}
	}
	password, err := p.credentials(ctx, app, password)
	if err != nil {
		return err
	}
	file, err := p.config(ctx, app, password)
	if err != nil {
		return err
	}
	set := &appsv1.StatefulSet{ObjectMeta: named(app, "")}
	err = p.own(ctx, app, set, func() {
		shapeSet(set, app)
		mount(&set.Spec.Template, fromConfigMap(app.Name))
		if p.bug != staleChecksum || p.rollOwed || set.CreationTimestamp.IsZero() {
			set.Spec.Template.Annotations = map[string]string{configHash: digest(file)}
		}
	})
	p.rollOwed = p.rollOwed && err != nil
	return err
}

// credentials returns the Secret's password, which is the fresh one if there was no Secret.
func (p *passwords) credentials(ctx context.Context, app *appv1.App, fresh string) (string, error) {
	secret := &corev1.Secret{ObjectMeta: named(app, "-credentials")}
	err := p.own(ctx, app, secret, func() {
		if secret.CreationTimestamp.IsZero() {
			secret.Data = map[string][]byte{"username": []byte("admin"), "password": []byte(fresh)}
		}
		const madeFor = "planted.example.com/settings"
		switch settings := digest(render(app.Spec.Settings)); {
		case p.bug == passwordOnRestart:
			secret.Data["password"] = []byte(p.atStart)
		case p.bug == passwordOnUpdate && secret.Annotations[madeFor] != settings:
			secret.Data["password"], secret.Annotations = []byte(fresh), map[string]string{madeFor: settings}
		}
	})
	return string(secret.Data["password"]), err
}

func (p *passwords) config(ctx context.Context, app *appv1.App, password string) (string, error) {
	config := &corev1.ConfigMap{ObjectMeta: named(app, "")}
	done, err := p.write(ctx, app, config, func() {
		live, settings := parse(config.Data[configFile]), map[string]string{}
		if p.bug == configLineStays {
			maps.Copy(settings, live)
		}
		maps.Copy(settings, app.Spec.Settings)
		settings["requirepass"] = password
		if p.bug == passwordsDiffer {
			settings["requirepass"] = cmp.Or(live["requirepass"], password)
		}
		config.Data = map[string]string{configFile: render(settings)}
	})
	p.rollOwed = p.rollOwed || done != controllerutil.OperationResultNone
	return config.Data[configFile], err
}
