package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/websocket"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// plain follows the Paints with no controller, in the ways of operators in other languages.
type plain struct {
	config *rest.Config
	client client.Client
}

func (p plain) paint(ctx context.Context, paint *unstructured.Unstructured) error {
	config := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: paint.GetNamespace(), Name: paint.GetName()}}
	colour, _, _ := unstructured.NestedString(paint.Object, "spec", "colour")
	config.Data = map[string]string{"colour": colour}
	if err := p.client.Update(ctx, config); client.IgnoreNotFound(err) != nil || err == nil {
		return err
	}
	return p.client.Create(ctx, config)
}

// poll lists them again and again, and never watches.
func (p plain) poll(ctx context.Context, every time.Duration) error {
	newList := func() *unstructured.UnstructuredList {
		return &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "paints.example.com/v1", "kind": "PaintList"}}
	}
	if err := p.client.List(ctx, newList(), client.MatchingFields{"metadata.name": "wall"}); err != nil { // only once
		return err
	}
	for {
		paints := newList()
		if err := p.client.List(ctx, paints); err != nil {
			return err
		}
		for _, paint := range paints.Items {
			if err := p.paint(ctx, &paint); err != nil {
				return err
			}
		}
		<-time.After(every)
	}
}

// listen watches them over a WebSocket, at the older path.
func (p plain) listen(ctx context.Context) error {
	address := strings.Replace(p.config.Host, "https", "wss", 1) + "/apis/paints.example.com/v1/watch/paints"
	socket, err := websocket.NewConfig(address, p.config.Host)
	if err != nil {
		return err
	}
	socket.Header, socket.TlsConfig = http.Header{"Authorization": {"Bearer " + p.config.BearerToken}}, &tls.Config{InsecureSkipVerify: true}
	for {
		conn, err := socket.DialContext(ctx)
		if err != nil {
			return err
		}
		if has("hangs-up") {
			time.AfterFunc(3*time.Second, func() { conn.Close() })
		}
		var event struct{ Object unstructured.Unstructured }
		for websocket.JSON.Receive(conn, &event) == nil {
			fmt.Println("painted:", p.paint(ctx, &event.Object)) // it never tries again
		}
		if err := p.client.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: event.Object.GetNamespace(), Name: "break"}}); err != nil {
			fmt.Println(err)
		}
		<-time.After(2 * time.Second)
	}
}

// addPlain reports whether a quirk asks for one of those ways.
func addPlain(mgr ctrl.Manager) (bool, error) {
	c, err := client.New(mgr.GetConfig(), client.Options{})
	p := plain{mgr.GetConfig(), c}
	switch {
	case err != nil:
		return false, err
	case has("polls-slowly"):
		return true, mgr.Add(manager.RunnableFunc(func(ctx context.Context) error { return p.poll(ctx, 2*time.Second) }))
	case has("polls-quickly"):
		return true, mgr.Add(manager.RunnableFunc(func(ctx context.Context) error { return p.poll(ctx, 100*time.Millisecond) }))
	case has("websocket"):
		return true, mgr.Add(manager.RunnableFunc(p.listen))
	}
	return false, nil
}
