package remote

import (
	"context"
	"fmt"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend/crdwait"
)

const establishTimeout = 2 * time.Minute

type crd = apiextensionsv1.CustomResourceDefinition

// CRDReport names the CRDs that AddCRDs created, and those that it found with another spec.
type CRDReport struct{ Created, Different []string }

// AddCRDs creates the CRDs that the cluster lacks, and changes none that it has.
// It returns once every version that they serve can be used.
func (c *Cluster) AddCRDs(ctx context.Context, crds []*crd) (CRDReport, error) {
	var report CRDReport
	api := c.extensions.ApiextensionsV1().CustomResourceDefinitions()
	for _, want := range crds {
		// Reading first lets a user who may not create CRDs use the installed ones.
		live, err := api.Get(ctx, want.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			fresh := want.DeepCopy()
			fresh.ResourceVersion = ""
			if _, err = api.Create(ctx, fresh, metav1.CreateOptions{}); err == nil {
				report.Created = append(report.Created, want.Name)
				continue
			}
			if apierrors.IsAlreadyExists(err) {
				live, err = api.Get(ctx, want.Name, metav1.GetOptions{})
			}
		}
		if err != nil {
			return report, fmt.Errorf("install CRD %s: %w", want.Name, err)
		}
		for _, version := range servedVersions(want) {
			if served := servedVersions(live); !slices.Contains(served, version) {
				return report, fmt.Errorf("the cluster's CRD %s serves %v, but the suite needs %s; it was left as it is", want.Name, served, version)
			}
		}
		if !sameSpec(live, want) {
			report.Different = append(report.Different, want.Name)
		}
	}
	return report, c.awaitCRDs(ctx, crds)
}

// ReplaceCRDs deletes the CRDs that the cluster has with another spec, with all their objects,
// and then adds the missing ones. It is for a cluster that belongs to the caller alone.
func (c *Cluster) ReplaceCRDs(ctx context.Context, crds []*crd) (CRDReport, error) {
	api := c.extensions.ApiextensionsV1().CustomResourceDefinitions()
	for _, want := range crds {
		err := wait.PollUntilContextTimeout(ctx, PollInterval, establishTimeout, true, func(ctx context.Context) (bool, error) {
			live, err := api.Get(ctx, want.Name, metav1.GetOptions{})
			if err == nil && live.DeletionTimestamp == nil {
				if sameSpec(live, want) {
					return true, nil
				}
				err = api.Delete(ctx, want.Name, *metav1.NewPreconditionDeleteOptions(string(live.UID)))
			}
			return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
		})
		if err != nil {
			return CRDReport{}, fmt.Errorf("replace CRD %s: %w", want.Name, err)
		}
	}
	return c.AddCRDs(ctx, crds)
}

func sameSpec(live, want *crd) bool {
	want = want.DeepCopy()
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(want)
	return equality.Semantic.DeepEqual(live.Spec, want.Spec)
}

func servedVersions(def *crd) []string {
	var names []string
	for _, version := range def.Spec.Versions {
		if version.Served {
			names = append(names, version.Name)
		}
	}
	return names
}

func (c *Cluster) awaitCRDs(ctx context.Context, crds []*crd) error {
	ctx, cancel := context.WithTimeout(ctx, establishTimeout)
	defer cancel()
	var names []string
	for _, def := range crds {
		names = append(names, def.Name)
	}
	_, err := crdwait.Until(ctx, c.extensions, PollInterval, names)
	return err
}
