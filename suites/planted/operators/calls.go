package operators

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

// It notes in the status that the servers have their settings before it sends them, and trusts that
// note. After a crash between the two, they never get them.
const callLost = "call-lost"

// It sends the settings when they differ from those that it remembers. After a restart it takes the first that it
// sees for sent, so the servers never get an update that was made while it was down.
const sendsOnChange = "sends-on-change"

var callsStyle = style{
	bugs: []string{callLost, sendsOnChange},
	build: func(k kit, b *builder.Builder) reconciler {
		b.Owns(&appsv1.StatefulSet{})
		return once(caller{k, map[types.UID]string{}}.sync)
	},
}

// caller changes the settings of running servers through their HTTP API. It asks each what it has,
// and sends the settings to those that differ.
type caller struct {
	kit
	sent map[types.UID]string
}

func (c caller) sync(ctx context.Context, app *appv1.App) error {
	set := &appsv1.StatefulSet{ObjectMeta: named(app, "")}
	if err := c.own(ctx, app, set, func() { shapeSet(set, app) }); err != nil || !setIsReady(set) {
		return err
	}
	settings := render(app.Spec.Settings)
	note := func(app *appv1.App) { app.Status.Config = digest(settings) }
	if c.bug == callLost {
		if app.Status.Config == digest(settings) {
			return nil
		}
		if err := c.report(ctx, app, note); err != nil {
			return err
		}
	}
	if was, seen := c.sent[app.UID]; c.bug == sendsOnChange && (seen && was == settings || !seen && app.Status.Config != "") {
		c.sent[app.UID] = settings
		return c.report(ctx, app, note)
	}
	var pods corev1.PodList
	if err := c.live.List(ctx, &pods, client.InNamespace(app.Namespace), client.MatchingLabels(labelsOf(app))); err != nil {
		return err
	}
	for _, pod := range pods.Items {
		if pod.Status.PodIP == "" {
			return fmt.Errorf("pod %s has no address yet", pod.Name)
		}
		url := "http://" + net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(int(app.Spec.Port))) + "/settings"
		has, err := c.call(ctx, http.MethodGet, url, "")
		if err == nil && has != settings {
			_, err = c.call(ctx, http.MethodPut, url, settings)
		}
		if err != nil {
			return err
		}
	}
	c.sent[app.UID] = settings
	return c.report(ctx, app, note)
}

func (c caller) call(ctx context.Context, method, url, body string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	response, err := c.web.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s %s: %s", method, url, response.Status)
	}
	reply, err := io.ReadAll(response.Body)
	return string(reply), err
}
