package subprocess

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"syscall"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/operator/webhooks"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// The API server waits for a webhook as long as it can, since the process may be starting. We give up a little sooner, and say why.
const (
	webhookTimeout = 30 * time.Second
	answerLimit    = webhookTimeout - 2*time.Second
)

// Webhooks returns the manifest's, to be sent to the Installation. The path of each begins with the container's port.
// It does the same to the conversions of the manifest's CRDs, so it is called once.
func (in *Installation) Webhooks() (hooks webhooks.Config) {
	route := func(service string, port *int32, path *string) *string {
		number := in.Port(service, port)
		in.ports.Insert(number)
		hooks.Relay = in
		routed := fmt.Sprintf("/%d/%s", number, strings.TrimPrefix(ptr.Deref(path, ""), "/"))
		in.routes.Insert(routed)
		return &routed
	}
	aim := func(config *registrationv1.WebhookClientConfig, timeout **int32) {
		config.Service.Path, *timeout = route(config.Service.Name, config.Service.Port, config.Service.Path), new(int32(webhookTimeout/time.Second))
	}
	for _, config := range in.Mutating {
		for i := range config.Webhooks {
			aim(&config.Webhooks[i].ClientConfig, &config.Webhooks[i].TimeoutSeconds)
		}
	}
	for _, config := range in.Validating {
		for i := range config.Webhooks {
			aim(&config.Webhooks[i].ClientConfig, &config.Webhooks[i].TimeoutSeconds)
		}
	}
	for _, crd := range in.CRDs {
		if service := webhooks.ConversionService(crd); service != nil {
			service.Path = route(service.Name, service.Port, service.Path)
		}
	}
	hooks.Mutating, hooks.Validating = in.Mutating, in.Validating
	return hooks
}

// review is what an AdmissionReview and a ConversionReview say of whom they concern.
type review struct {
	metav1.TypeMeta
	Request struct {
		UID               types.UID
		Namespace         string
		UserInfo          authenticationv1.UserInfo
		Object, OldObject metav1.PartialObjectMetadata
	}
}

// ServeHTTP passes a call of the API server on to the process that it is for. What is no trial's is admitted,
// and so is what an older release has no webhook for.
func (in *Installation) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	ctx, cancel := context.WithTimeout(req.Context(), answerLimit)
	defer cancel()
	body, err := io.ReadAll(req.Body)
	var asked review
	if err == nil {
		err = json.Unmarshal(body, &asked)
	}
	for err == nil {
		var r *runner
		if asked.Kind != "ConversionReview" {
			if r = in.runnerThat(asked.concerns); r == nil || r.Installation != in && !r.routes.Has(req.URL.Path) {
				traffic.WriteJSON(w, http.StatusOK, admissionv1.AdmissionReview{TypeMeta: asked.TypeMeta, Response: &admissionv1.AdmissionResponse{UID: asked.Request.UID, Allowed: true}})
				return
			}
		} else if r, err = in.converter(); err != nil {
			break
		}
		if err = r.relay(ctx, w, req, body, asked.Request.UserInfo.Username == r.cfg.REST.Impersonate.UserName); err == nil {
			return
		} else if errors.Is(err, errStopped) {
			err = nil
		}
	}
	http.Error(w, "seatrial: "+err.Error(), http.StatusBadGateway)
}

func (v review) concerns(r *runner) bool {
	trial := r.cfg.Namespace
	if r.cfg.Whole || r.cfg.Owned.HasNamespace(v.Request.Namespace) || strings.Contains(v.Request.UserInfo.Username, trial) {
		return true
	}
	for _, obj := range []metav1.PartialObjectMetadata{v.Request.Object, v.Request.OldObject} {
		if obj.Namespace == "" && (obj.Labels[trialname.Label] == trial || strings.Contains(obj.Name, trial)) {
			return true
		}
	}
	return false
}

// converter returns the runner that serves conversions: the one kept for that, unless its process could not run beside another.
func (in *Installation) converter() (*runner, error) {
	if r := in.runnerThat(func(r *runner) bool { return r.cfg.Whole || turns.heldBy(r) }); r != nil {
		return r, nil
	}
	if err := in.openConverter(); err != nil {
		return nil, fmt.Errorf("start a process for conversions: %w", err)
	}
	if r := in.runnerThat(func(r *runner) bool { return r.trial.Converter }); r != nil {
		return r, nil
	}
	return nil, errors.New("the Env has been stopped")
}

// relay waits until the process listens, and answers a request with its answer. If the process is killed meanwhile, the next is asked.
// That is not so for a write of its own: the next does not start until that has ended.
func (r *runner) relay(ctx context.Context, w http.ResponseWriter, req *http.Request, body []byte, own bool) error {
	portText, path, _ := strings.Cut(strings.TrimPrefix(req.URL.RequestURI(), "/"), "/")
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return err
	}
	url := "https://" + netip.AddrPortFrom(loopback, uint16(port)).String() + "/" + path
	reach := r.alive
	if own {
		reach = r.sender
	}
	for {
		l, release, err := reach(ctx)
		if err != nil {
			return err
		}
		err = l.post(ctx, url, body, w)
		release()
		switch {
		case err == nil:
			return nil
		case l.ctx.Err() == nil && !errors.Is(err, syscall.ECONNREFUSED):
			return fmt.Errorf("call the operator's webhook: %w", err)
		}
		select {
		case <-time.After(5 * time.Millisecond):
		case <-ctx.Done():
			return fmt.Errorf("the operator does not listen on port %d, to which its manifest sends webhooks", port)
		}
	}
}

// sender returns the life that has sent a write, unless it has been ended.
func (r *runner) sender(ctx context.Context) (*life, func(), error) {
	r.mu.Lock()
	l, buried := r.life, r.life == nil || r.life.buried
	r.mu.Unlock()
	switch {
	case buried: // so the write is from one that has only just been started
		return r.alive(ctx)
	case l.ctx.Err() != nil:
		return nil, nil, errEnded
	}
	return l, func() {}, nil
}

// post writes nothing to w unless the process has given a whole answer.
func (l *life) post(ctx context.Context, url string, body []byte, w http.ResponseWriter) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}
	resp, err := l.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", resp.Header.Get("Content-Type"))
	w.WriteHeader(resp.StatusCode)
	_, _ = w.Write(answer) // the API server has hung up
	return nil
}
