package controlplane

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/backend/crdwait"
	"github.com/seatrial/seatrial/framework/internal/proc"
	"github.com/seatrial/seatrial/framework/internal/watch"
)

const (
	lateCollector = "garbage-collector"
	// crdPause lets the CRDs of one manifest share one start of the collector.
	crdPause = 300 * time.Millisecond
	// crdLimit ends the wait for a CRD that has been changed or deleted since it was established.
	crdLimit = 10 * time.Second
)

// FollowCRDs has garbage collected for the kinds that others install, beside the CRDs of the start. It returns when
// the control plane ends, or the collector cannot be run. This process must have started the control plane.
//
// The controller manager looks for new kinds only every 30 s. A restart would make it look, but would hold up all
// its other work. So a second one, with nothing but the garbage collector, is started afresh after each new CRD.
func (cp *Instance) FollowCRDs(installed []*apiextensionsv1.CustomResourceDefinition) error {
	ctx, cancel := context.WithCancel(logr.NewContext(cp.alive, logr.Discard()))
	config := rest.CopyConfig(cp.config)
	config.WarningHandler = rest.NoWarnings{}
	client := clientset.NewForConfigOrDie(config)
	established, watching := make(chan *apiextensionsv1.CustomResourceDefinition, 1024), make(chan struct{})
	go func() {
		defer close(watching)
		watchEstablished(ctx, client, established)
	}()
	defer func() { <-watching }()
	defer cancel()

	known := sets.New[string]()
	for _, crd := range installed {
		known.Insert(crd.Name)
	}
	var fresh []string
	var due <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case crd := <-established:
			if !known.Has(crd.Name) {
				known.Insert(crd.Name)
				_ = backdate(ctx, client.ApiextensionsV1().CustomResourceDefinitions(), crd) // which only saves time
				fresh, due = append(fresh, crd.Name), time.After(crdPause)
			}
		case <-due:
			if err := cp.collectAfresh(ctx, client, fresh); err != nil {
				return fmt.Errorf("collect the garbage of new CRDs: %w", err)
			}
			fresh = nil
		}
	}
}

func watchEstablished(ctx context.Context, client clientset.Interface, established chan<- *apiextensionsv1.CustomResourceDefinition) {
	see := func(object any) {
		if crd := object.(*apiextensionsv1.CustomResourceDefinition); apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established) {
			select {
			case established <- crd.DeepCopy():
			case <-ctx.Done():
			}
		}
	}
	_, controller := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: watch.ListThenWatch{ListWatch: cache.NewListWatchFromClient(client.ApiextensionsV1().RESTClient(), "customresourcedefinitions", "", fields.Everything())},
		ObjectType:    &apiextensionsv1.CustomResourceDefinition{},
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: see, UpdateFunc: func(_, object any) { see(object) }},
	})
	controller.RunWithContext(ctx)
}

func (cp *Instance) collectAfresh(ctx context.Context, client clientset.Interface, crds []string) error {
	limited, cancel := context.WithTimeout(ctx, crdLimit)
	defer cancel()
	_, _ = crdwait.Until(limited, client, 2*brisk, crds) // a kind that is missed is found 30 s later
	if !errors.Is(cp.dir.Ended(lateCollector), proc.ErrGone) {
		return cp.dir.Restart(ctx, lateCollector)
	}
	return cp.group.Start(proc.Program{
		Name: lateCollector, Path: filepath.Join(cp.dir.File("bin"), binaries.ControllerManager), Env: []string{proc.SystemPath()},
		Args: []string{"--kubeconfig=" + adminKubeconfig, "--controllers=garbagecollector", "--leader-elect=false", "--secure-port=0", "--kube-api-qps=2000", "--kube-api-burst=4000"},
	})
}
