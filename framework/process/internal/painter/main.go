// Command painter is the operator of package process's tests. It keeps a ConfigMap with the colour of each Paint,
// and with what it has been given by its container. Some colours, and the variable QUIRKS, make it misbehave.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

func has(quirk string) bool { return strings.Contains(os.Getenv("QUIRKS"), quirk) }

func newPaint() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "paints.example.com/v1", "kind": "Paint"}}
}

func main() {
	options := ctrl.Options{LeaderElectionID: "painter"}
	flag.StringVar(&options.Metrics.BindAddress, "metrics-bind-address", "0", "")
	flag.BoolVar(&options.LeaderElection, "leader-elect", false, "")
	settings := flag.String("settings", "", "")
	flag.Parse()
	if has("no-metrics") {
		options.Metrics.BindAddress = "0"
	}
	ctrl.SetLogger(logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil)))
	if err := run(options, *settings); err != nil {
		fmt.Println("painter:", err)
		os.Exit(3)
	}
}

func run(options ctrl.Options, settings string) error {
	finish, err := os.ReadFile(settings)
	if err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), options)
	if err != nil {
		return err
	}
	var pod corev1.Pod
	if err := mgr.GetAPIReader().Get(context.Background(), client.ObjectKey{Namespace: "painter-system", Name: os.Getenv("POD_NAME")}, &pod); err != nil {
		return err
	}
	p := &painter{Client: mgr.GetClient(), given: map[string]string{
		"seal":   os.Getenv("SEAL"),
		"finish": string(finish), "brush": os.Getenv("BRUSH"), "home": pod.Namespace, "life": strconv.FormatInt(time.Now().UnixNano(), 10),
	}}
	if os.Getenv("DEFAULT") != "" {
		mgr.GetWebhookServer().Register("/default", &admission.Webhook{Handler: admission.HandlerFunc(defaults)})
	}
	b := ctrl.NewControllerManagedBy(mgr).For(newPaint())
	isPlain, err := addPlain(mgr)
	switch {
	case isPlain || err != nil:
	case has("generation"):
		err = b.WithEventFilter(predicate.GenerationChangedPredicate{}).Complete(p)
	default:
		err = b.Owns(&corev1.ConfigMap{}).Complete(p)
	}
	if err != nil {
		return err
	}
	return mgr.Start(context.Background())
}

// defaults paints in the colour of the variable DEFAULT.
func defaults(_ context.Context, req admission.Request) admission.Response {
	if strings.Contains(string(req.Object.Raw), `"colour"`) {
		return admission.Allowed("")
	}
	return admission.Patched("", jsonpatch.NewOperation("add", "/spec/colour", os.Getenv("DEFAULT")))
}

type painter struct {
	client.Client
	given map[string]string
}

func (p *painter) Reconcile(ctx context.Context, req ctrl.Request) (result ctrl.Result, err error) {
	paint := newPaint()
	if err := p.Get(ctx, req.NamespacedName, paint); err != nil {
		return result, client.IgnoreNotFound(err)
	}
	named := metav1.ObjectMeta{Namespace: req.Namespace, Name: req.Name}
	colour, _, _ := unstructured.NestedString(paint.Object, "spec", "colour")
	config := &corev1.ConfigMap{ObjectMeta: named}
	_ = p.Get(ctx, req.NamespacedName, config) // it may not be there yet
	switch colour {
	case "black":
		return result, errors.New(`there is no "black" paint`)
	case "spilt":
		var tins map[string]bool
		tins[colour] = true //nolint:staticcheck // this is the misbehaviour
	case "fatal":
		fmt.Println("the ladder has fallen")
		os.Exit(7)
	case "secret":
		return result, p.Create(ctx, &corev1.Secret{ObjectMeta: named})
	case "invalid":
		config.Data = map[string]string{"no spaces": ""}
		_ = p.Update(ctx, config) // swallowed
		return result, nil
	case "abroad":
		return result, p.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespacePublic, Name: req.Name}})
	case "hung":
		<-ctx.Done()
	case "slow":
		<-time.After(700 * time.Millisecond)
	case "layered": // the second coat comes an hour after the first
		if config.Data["colour"] != "primer" && config.Data["colour"] != colour {
			colour, result.RequeueAfter = "primer", time.Hour
		}
	case "remote": // it asks a pod, and tries again later
		var pods corev1.PodList
		if err := p.List(ctx, &pods); err != nil {
			return result, err
		}
		for _, pod := range pods.Items {
			if conn, err := net.Dial("tcp", net.JoinHostPort(pod.Status.PodIP, "7000")); err != nil || conn.Close() != nil {
				result.RequeueAfter = time.Hour
			}
		}
	case "restless":
		result.RequeueAfter = time.Nanosecond
	}
	_, err = ctrl.CreateOrUpdate(ctx, p, config, func() error {
		config.Data = map[string]string{"colour": colour}
		if has("tell") {
			maps.Copy(config.Data, p.given)
		}
		if has("stamp") {
			config.Data["at"] = time.Now().Format(time.StampNano)
		}
		return ctrl.SetControllerReference(paint, config, p.Scheme())
	})
	if err == nil && colour == "wet" { // a sign follows after a pause
		<-time.After(700 * time.Millisecond)
		err = client.IgnoreAlreadyExists(p.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: "sign"}}))
	}
	return result, err
}
