package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"

	"github.com/seatrial/seatrial/framework"
)

// kube stands for kubectl in the scripts. An OBJECT is "APIVERSION KIND [NAMESPACE/]NAME".
//
//	kube create FILE          waits until the kinds are served, and replaces the UID "previous" with that of the object before
//	kube delete OBJECT
//	kube gone OBJECT          waits until it does not exist
//	kube has OBJECT PATH TEXT waits until a field has that value
func kube() {
	cluster, err := client.New(config.GetConfigOrDie(), client.Options{})
	if err == nil {
		err = runKube(context.Background(), cluster, os.Args[1], os.Args[2:])
	}
	if err != nil {
		log.Fatalf("%q: %v", os.Args, err)
	}
}

func runKube(ctx context.Context, cluster client.Client, verb string, args []string) error {
	if verb == "create" {
		return createAll(ctx, cluster, args[0])
	}
	obj := &unstructured.Unstructured{Object: map[string]any{"apiVersion": args[0], "kind": args[1]}}
	if namespace, name, ok := strings.Cut(args[2], "/"); ok {
		obj.SetNamespace(namespace)
		obj.SetName(name)
	} else {
		obj.SetName(args[2])
	}
	if verb == "delete" {
		return cluster.Delete(ctx, obj)
	}
	return until(ctx, func(ctx context.Context) (bool, error) {
		err := cluster.Get(ctx, client.ObjectKeyFromObject(obj), obj)
		if verb == "gone" || err != nil {
			return verb == "gone" && apierrors.IsNotFound(err), client.IgnoreNotFound(err)
		}
		value, _, err := unstructured.NestedFieldNoCopy(obj.Object, strings.Split(args[3], ".")...)
		return fmt.Sprint(value) == args[4], err
	})
}

func createAll(ctx context.Context, cluster client.Client, file string) error {
	objects, err := framework.LoadAll(file)
	for i := 0; i < len(objects) && err == nil; i++ {
		if owners := objects[i].GetOwnerReferences(); len(owners) > 0 && owners[0].UID == "previous" {
			owners[0].UID = objects[i-1].GetUID()
			objects[i].SetOwnerReferences(owners)
		}
		err = until(ctx, func(ctx context.Context) (bool, error) {
			err := cluster.Create(ctx, objects[i])
			if meta.IsNoMatchError(err) {
				return false, nil
			}
			return true, err
		})
	}
	return err
}

func until(ctx context.Context, done wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 2*time.Minute, true, done)
}
