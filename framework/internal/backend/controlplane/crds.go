package controlplane

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	crdclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/backend/crdwait"
)

// digestAnnotation tells whether an installed CRD is the wanted one, without fetching or defaulting either.
const digestAnnotation = "seatrial.test/digest"

// updateCRDs installs the CRDs that are new or changed on a control plane that already runs.
func (cp *Instance) updateCRDs(ctx context.Context, crds []*apiextensionsv1.CustomResourceDefinition) error {
	changed, err := cp.installCRDs(ctx, crds)
	if err != nil || !changed || cp.Bare() {
		return err
	}
	// The garbage collector would take up to 30 s to notice. The old process may put the
	// service account back until it is dead, so that is deleted only after the restart.
	if err := cp.dir.Restart(ctx, binaries.ControllerManager); err != nil {
		return err
	}
	err = cp.client.CoreV1().ServiceAccounts(metav1.NamespaceSystem).Delete(ctx, "default", metav1.DeleteOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	return cp.AwaitAccount(ctx, metav1.NamespaceSystem)
}

// installCRDs returns once the CRDs are served and listed in discovery, and reports whether any had to be written.
func (cp *Instance) installCRDs(ctx context.Context, crds []*apiextensionsv1.CustomResourceDefinition) (bool, error) {
	if len(crds) == 0 {
		return false, nil
	}
	config := rest.CopyConfig(cp.config)
	config.WarningHandler = rest.NoWarnings{}
	installed, err := metadata.NewForConfigOrDie(config).
		Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")).List(ctx, metav1.ListOptions{})
	if err != nil {
		return false, fmt.Errorf("list CRDs: %w", err)
	}
	digests := map[string]string{}
	for _, crd := range installed.Items {
		digests[crd.Name] = crd.Annotations[digestAnnotation]
	}

	extensions := clientset.NewForConfigOrDie(config)
	client := extensions.ApiextensionsV1().CustomResourceDefinitions()
	var written []string
	group, groupCtx := errgroup.WithContext(ctx)
	for _, crd := range crds {
		crd = stamped(crd)
		if digests[crd.Name] == crd.Annotations[digestAnnotation] {
			continue
		}
		digests[crd.Name] = crd.Annotations[digestAnnotation]
		written = append(written, crd.Name)
		group.Go(func() error {
			if err := putCRD(groupCtx, client, crd); err != nil {
				return fmt.Errorf("install CRD %s: %w", crd.Name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil || len(written) == 0 {
		return false, err
	}
	established, err := crdwait.Until(ctx, extensions, 2*brisk, written)
	if err != nil {
		return false, err
	}
	group, groupCtx = errgroup.WithContext(ctx)
	for _, crd := range established {
		group.Go(func() error { return backdate(groupCtx, client, crd) })
	}
	return true, group.Wait()
}

func stamped(crd *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	crd = crd.DeepCopy()
	crd.ObjectMeta = metav1.ObjectMeta{Name: crd.Name, Labels: crd.Labels, Annotations: crd.Annotations}
	crd.Status = apiextensionsv1.CustomResourceDefinitionStatus{}
	text, _ := json.Marshal(crd) // what does not marshal is reported when it is sent
	metav1.SetMetaDataAnnotation(&crd.ObjectMeta, digestAnnotation, fmt.Sprintf("%x", sha256.Sum256(text)))
	return crd
}

func putCRD(ctx context.Context, client crdclient.CustomResourceDefinitionInterface, crd *apiextensionsv1.CustomResourceDefinition) error {
	// A create is validated before it is found to exist, so past this point the CRD is valid in itself.
	_, err := client.Create(ctx, crd, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		return err
	}
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		old, err := client.Get(ctx, crd.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		old.Labels, old.Annotations, old.Spec = crd.Labels, crd.Annotations, crd.Spec
		_, err = client.Update(ctx, old, metav1.UpdateOptions{})
		return err
	})
	if !apierrors.IsInvalid(err) {
		return err
	}
	// Its scope or kind has changed, or a stored version is gone: only a new CRD can do that.
	if err := client.Delete(ctx, crd.Name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	return poll(ctx, brisk, func() (bool, error) {
		_, err := client.Create(ctx, crd, metav1.CreateOptions{})
		if apierrors.IsAlreadyExists(err) {
			return false, nil
		}
		return true, err
	})
}

// backdate moves back the time at which a CRD was established. For 5 s after that time, the API server delays every create by 2 s.
func backdate(ctx context.Context, client crdclient.CustomResourceDefinitionInterface, crd *apiextensionsv1.CustomResourceDefinition) error {
	name := crd.Name
	err := poll(ctx, brisk, func() (done bool, err error) {
		if condition := apihelpers.FindCRDCondition(crd, apiextensionsv1.Established); condition != nil {
			condition.LastTransitionTime = metav1.NewTime(time.Now().Add(-time.Minute))
		}
		if _, err = client.UpdateStatus(ctx, crd, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
			return true, err
		}
		crd, err = client.Get(ctx, name, metav1.GetOptions{})
		return false, err
	})
	if err != nil {
		return fmt.Errorf("install CRD %s: %w", name, err)
	}
	return nil
}
