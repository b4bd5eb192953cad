package configfile_test

import (
	"errors"
	"strings"
	"testing"

	"go.uber.org/goleak"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/seatrial/seatrial/clusters/render/configfile"
)

func file(text string) configfile.Template {
	return configfile.Template{Files: map[string]string{"f": text}}
}

func expand(source string) (string, error) {
	pod := corev1.PodSpec{Containers: []corev1.Container{{
		Name:         "db",
		Ports:        []corev1.ContainerPort{{Name: "sql", ContainerPort: 3306}},
		VolumeMounts: []corev1.VolumeMount{{Name: "data", MountPath: "/data"}},
		Env:          []corev1.EnvVar{{Name: "MODE", Value: "fast"}, {Name: "IP", ValueFrom: &corev1.EnvVarSource{}}},
		Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{
			corev1.ResourceMemory: resource.MustParse("1Gi"), corev1.ResourceCPU: resource.MustParse("1500m"),
		}},
	}}}
	result, err := configfile.Render(configfile.Input{Base: file(source), Values: map[string]any{
		"podSpec": pod, "n": int32(3), "whole": float64(1 << 30), "m": map[string]int{"c": 3, "a": 1, "d": 4, "b": 2},
	}})
	return result.Files["f"], err
}

const db = `{{ $db := getContainerByName .podSpec.containers "db" }}`

func TestTemplates(t *testing.T) {
	for source, want := range map[string]string{
		`{{ .componentResource.memorySize }} {{ .componentResource.coreNum }} {{ .whole }}`:             "1073741824 2 1073741824",
		`{{ keys .m }} {{ values .m }} {{ range .m }}{{ . }}{{ end }}`:                                  "[a b c d] [1 2 3 4] 1234",
		`{{ range until .n }}{{ . }}{{ end }} {{ range $i := .n }}{{ $i }}{{ end }}`:                    "012 012",
		`{{ (fromJson "{\"a\": 9007199254740993}").a }}`:                                                "9007199254740993",
		`{{ index .m "z" | default 7 }} {{ hasKey .m "z" }} {{ .n | eq 3 }} {{ lt .n 4 }}`:              "7 false true true",
		`{{ printf "%05d|%-3s|%.1f%%" .n "a" 0.25 }} {{ seq 3 }} {{ mulf 1.5 2 }}`:                      "00003|a  |0.2% 1 2 3 3",
		`{{ merge (dict "a" 0.5) .m | toJson }} {{ semverCompare ">1.2" "1.3.0" }}`:                     `{"a":0.5,"b":2,"c":3,"d":4} true`,
		`{{ regexReplaceAll "a(.)" "abac" "${1}" }} {{ (semver "1.2.3").Minor }}`:                       "bc 2",
		"a \n{{- range 9 -}} {{ if eq . 2 }}{{ break }}{{ end }}{{ . }} {{- end }}":                     "a01",
		`{{ define "t" }}{{ if . }}x{{ template "t" (sub . 1) }}{{ end }}{{ end }}{{ template "t" 3 }}`: "xxx",
		`{{ $d := dict }}{{ range 10000 }}{{ $_ := set $d (toString .) . }}{{ end }}{{ len $d }}`:       "10000",
		`{{ $l := list }}{{ range 1000 }}{{ $l = append $l . }}{{ end }}{{ len $l }}`:                   "1000",
		db + `{{ (getPortByName $db "sql").containerPort }} {{ getVolumePathByName $db "data" }}`:       "3306 /data",
		db + `{{ getEnvByName $db "MODE" }} {{ getContainerMemory $db }} {{ getContainerCPU $db }}`:     "fast 1073741824 2",
	} {
		if got, err := expand(source); got != want || err != nil {
			t.Errorf("%s\ngot  %q, %v\nwant %q", source, got, err, want)
		}
	}
}

func TestTemplatesSeeOnlyTheirValues(t *testing.T) {
	for name := range strings.FieldsSeq(`env expandenv getHostByName now date dateInZone ago toDate uuidv4 randAlpha randAlphaNum
		randAscii randNumeric randBytes randInt shuffle bcrypt htpasswd encryptAES genPrivateKey genCA genSelfSignedCert`) {
		// The branch is never taken: the name alone is refused.
		_, err := expand("{{ if false }}{{ " + name + " }}{{ end }}")
		if !errors.Is(err, configfile.ErrRender) || !strings.Contains(err.Error(), "cannot read the environment") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTemplateFaults(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	const work, huge = "too much work", "9000000000000000000"
	for name, c := range map[string]struct{ source, want string }{
		"missing key":          {"\n{{ .m.z }}", `file "f": line 2: at <.m.z>: map has no entry for key "z"`},
		"missing by index":     {`{{ index .m "z" }}`, "line 1: there is no value to print"},
		"missing port":         {db + `{{ getPortByName $db "x" }}`, `there is no port "x" among ["sql"]`},
		"runtime variable":     {db + `{{ getEnvByName $db "IP" }}`, "no value until the pod runs"},
		"division by zero":     {`{{ div 1 0 }}`, "divide by zero"},
		"address":              {`{{ printf "%p" .m }}`, "differs from run to run"},
		"binary":               {`{{ b64dec "/w==" }}`, "not UTF-8"},
		"probe":                {`{{ _nest -1 }}`, "not defined"},
		"output":               {`{{ range 2000 }}{{ repeat 1000 "x" }}{{ end }}`, "1 MiB"},
		"until":                {`{{ until ` + huge + ` }}`, work},
		"until, downwards":     {`{{ until -` + huge + ` }}`, work},
		"untilStep wraps":      {`{{ untilStep 0 9223372036854775807 ` + huge + ` }}`, work},
		"seq":                  {`{{ seq 1 2 1000000000000 }}`, work},
		"repeat":               {`{{ repeat ` + huge + ` "x" }}`, work},
		"indent":               {`{{ indent ` + huge + ` "x" }}`, work},
		"range":                {`{{ range ` + huge + ` }}{{ end }}`, work},
		"silent loops":         {`{{ $l := until 2000 }}{{ range $l }}{{ range $l }}{{ range $l }}{{ end }}{{ end }}{{ end }}`, work},
		"doubling string":      {`{{ $s := "x" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}`, work},
		"doubling list":        {`{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}`, work},
		"doubling map":         {`{{ $d := dict }}{{ range 99 }}{{ $d = set (set dict "a" $d) "b" $d }}{{ end }}{{ $d }}`, work},
		"long comparisons":     {`{{ $s := repeat 1000000 "x" }}{{ range 100000 }}{{ if eq $s $s }}{{ end }}{{ end }}`, work},
		"map in itself":        {`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $d }}`, "holds itself"},
		"compare the loop":     {`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $d | eq (list 1) }}`, "holds itself"},
		"printf width":         {`{{ printf "%999999d" (until 10000) }}`, work},
		"printf star":          {`{{ printf (repeat 9999 "%[1]*[1]d") 999999 }}`, work},
		"printf index":         {`{{ printf (repeat 9999 "%[1]s") (repeat 999999 "x") }}`, work},
		"replace":              {`{{ $s := repeat 99999 "x" }}{{ replace "x" $s $s }}`, work},
		"regexReplaceAll":      {`{{ $s := repeat 99999 "x" }}{{ mustRegexReplaceAll "" $s $s }}`, work},
		"slow pattern":         {`{{ regexMatch "(x?){1000}y" (repeat 999999 "x") }}`, work},
		"submatch":             {`{{ regexStringSubmatch "(x?){1000}y" (repeat 999999 "x") }}`, work},
		"failed, with a width": {`{{ failed "%999999d" (until 10000) }}`, work},
		"aliases":              {`{{ fromYamlArray (print "[&a [x], " (repeat 9999 "*a, ") "]") }}`, work},
		"join":                 {`{{ join (repeat 99999 "x") (until 99999) }}`, work},
		"wrapWith":             {`{{ $s := repeat 99999 "x" }}{{ wrapWith 1 $s $s }}`, work},
		"uniq":                 {`{{ uniq (until 99999) }}`, work},
		"recursion":            {`{{ define "t" }}{{ range 1 }}{{ template "t" }}{{ end }}{{ end }}{{ template "t" }}`, "levels deep"},
		"forking recursion":    {`{{ define "t" }}{{ with . }}{{ template "t" (sub . 1) }}{{ template "t" (sub . 1) }}{{ end }}{{ end }}{{ template "t" 60 }}`, work},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := expand(c.source); !errors.Is(err, configfile.ErrRender) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want a render error with %q", err, c.want)
			}
		})
	}
}
