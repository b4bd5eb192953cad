package steps

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/served"
)

type definitions = []*apiextensionsv1.CustomResourceDefinition

// check refuses an unknown kind, and a field that the API server would drop without a word, as kubectl does.
func check(o Object, crds definitions) error {
	known := served.BuiltIn()
	var custom []string
	for _, crd := range crds {
		custom = append(custom, crd.Spec.Names.Kind)
		for _, version := range crd.Spec.Versions {
			if version.Served {
				known = append(known, schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind})
			}
		}
	}
	if err := served.Check(o.GroupVersionKind(), known); err != nil {
		if !strings.HasSuffix(err.Error(), "?") && len(custom) > 0 {
			return fmt.Errorf("%w; there are CRDs only for %s", err, strings.Join(custom, ", "))
		}
		return err
	}
	if unknown := unknownFields(o, served.Definition(crds, o.groupKind())); len(unknown) > 0 {
		return fmt.Errorf("the CRD of %s has no field %s", o.GetKind(), strings.Join(unknown, ", "))
	}
	return nil
}

// unknownFields finds none if there is no sound schema. The API server then says what is wrong with the CRD.
func unknownFields(o Object, crd *apiextensionsv1.CustomResourceDefinition) []string {
	if crd == nil || crd.Spec.PreserveUnknownFields {
		return nil
	}
	validation, err := apihelpers.GetSchemaForVersion(crd, o.GroupVersionKind().Version)
	if err != nil || validation == nil || validation.OpenAPIV3Schema == nil {
		return nil
	}
	var props apiextensions.JSONSchemaProps
	if apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(validation.OpenAPIV3Schema, &props, nil) != nil {
		return nil
	}
	shape, err := structural.NewStructural(&props)
	if err != nil {
		return nil
	}
	return slices.Sorted(slices.Values(pruning.PruneWithOptions(o.DeepCopy().Object, shape, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})))
}
