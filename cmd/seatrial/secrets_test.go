package main

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/verdict"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

const pasted = "https://me:hush-hush@example.com/os.gz"

// edit puts the pasted URL into one field below a value.
type edit struct {
	path  string
	apply func(reflect.Value)
}

// editsOf returns an edit for each text that a type can hold. Of a list or a map, it takes one entry.
func editsOf(t reflect.Type) (edits []edit) {
	below := func(name string, t reflect.Type, enter func(reflect.Value, func(reflect.Value))) {
		for _, e := range editsOf(t) {
			edits = append(edits, edit{name + e.path, func(v reflect.Value) { enter(v, e.apply) }})
		}
	}
	switch t.Kind() {
	case reflect.String:
		return []edit{{"", func(v reflect.Value) { v.SetString(pasted) }}}
	case reflect.Pointer:
		below("", t.Elem(), func(v reflect.Value, apply func(reflect.Value)) {
			if v.IsNil() {
				v.Set(reflect.New(t.Elem()))
			}
			apply(v.Elem())
		})
	case reflect.Slice:
		below("[0]", t.Elem(), func(v reflect.Value, apply func(reflect.Value)) {
			if v.Len() == 0 {
				v.Set(reflect.MakeSlice(t, 1, 1))
			}
			apply(v.Index(0))
		})
	case reflect.Map:
		below("[a]", t.Elem(), func(v reflect.Value, apply func(reflect.Value)) {
			entry := reflect.New(t.Elem()).Elem()
			apply(entry)
			v.Set(reflect.MakeMap(t))
			v.SetMapIndex(reflect.ValueOf("a").Convert(t.Key()), entry)
		})
	case reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() && field.Name != "ManagedFields" && field.Name != "OwnerReferences" {
				below("."+field.Name, field.Type, func(v reflect.Value, apply func(reflect.Value)) { apply(v.FieldByIndex(field.Index)) })
			}
		}
	}
	return edits
}

// shown returns all that check and render print for the creation of a cluster, and for the upgrade to it.
func shown(g Gomega, old, next *clusters.Config) string {
	text, err := clusters.Marshal(next)
	g.Expect(err).NotTo(HaveOccurred())
	loaded, err := load(clusters.Loader{}, []clusters.Source{{Name: "cluster.yaml", Reader: bytes.NewReader(text)}})
	g.Expect(err).NotTo(HaveOccurred())
	loaded[0].Hardware = next.Hardware

	var out bytes.Buffer
	for _, from := range [][]*clusters.Config{{old}, nil} {
		members := check.ReviewFleet(from, loaded)
		v := verdict.New(members, nil)
		for _, format := range verdict.Formats {
			g.Expect(format(v, &out)).To(Succeed())
		}
		if from == nil && !v.Refused() {
			objects, err := objectsOf(members, "")
			if err != nil {
				out.WriteString(err.Error())
			}
			g.Expect(writeObjects(objects, &out)).To(Succeed())
		}
	}
	return out.String()
}

func TestThePasswordOfAURLInAnyFieldIsNotShown(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	template := &anywhere.TinkerbellTemplateConfig{}
	template.Name, template.Spec.Template = "own", anywhere.Workflow{Name: "own", Version: "0.1", GlobalTimeout: 600, Tasks: []anywhere.Task{{
		Name: "install", Worker: "{{.device_1}}", Actions: []anywhere.Action{{
			Name: "stream", Image: "image2disk", Timeout: 600, Environment: map[string]string{"IMG_URL": "https://example.com/os.gz", "DEST_DISK": "/dev/sda"},
		}},
	}}}
	base, err := fill.Apply(clusters.New("prod"), fillers.WithControlPlaneHardware(2), fillers.WithWorkerHardware(2),
		fillers.WithProxyConfig("http://10.0.0.3:3128", "http://10.0.0.3:3128", nil), fillers.WithHookImagesURLPath("http://10.0.0.4/hook"),
		fillers.WithOIDCConfig("sso", fillers.WithOIDCClientId("k8s"), fillers.WithOIDCIssuerUrl("https://sso.example.com")),
		fillers.WithAWSIamConfig("iam", fillers.WithAWSIamAWSRegion("eu-west-1"), fillers.WithAWSIamBackendMode("CRD")),
		fillers.WithFluxConfig("flux", fillers.WithGithubProvider(fillers.WithGithubOwner("me"), fillers.WithGithubRepository("fleet"))),
		fillers.WithTinkerbellTemplateConfig(template), fillers.WithMachineConfig("prod", fillers.WithTemplateRef("own")))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(check.Create(base).Errors()).To(BeEmpty())

	quoted := 0
	for _, part := range []string{"Cluster", "Datacenter", "MachineConfigs", "Templates", "OIDCConfigs", "AWSIamConfigs", "FluxConfigs", "Hardware"} {
		for _, e := range editsOf(reflect.ValueOf(*base).FieldByName(part).Type()) {
			next := base.DeepCopy()
			e.apply(reflect.ValueOf(next).Elem().FieldByName(part))
			out := shown(g, base, next)
			if at := strings.Index(out, "hush"); at >= 0 {
				t.Errorf("%s%s shows in …%s", part, e.path, out[max(0, at-120):at+4])
			}
			if strings.Contains(out, "me:[redacted]@") {
				quoted++
			}
		}
	}
	g.Expect(quoted).To(BeNumerically(">", 50), "the fields that are shown without their password")
}
