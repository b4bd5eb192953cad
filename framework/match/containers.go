package match

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/report/mismatch"
	"github.com/seatrial/seatrial/internal/secret"
	"github.com/seatrial/seatrial/internal/suggest"
)

// HaveContainer matches a pod or a workload that has the container or init container.
// The matchers, such as [HaveImage] and [HaveEnv], are given its corev1.Container.
func HaveContainer(name string, matchers ...types.GomegaMatcher) types.GomegaMatcher {
	return forObjects("have the wanted container "+name, func(obj object) (mismatches, error) {
		spec, path, err := podSpec(obj)
		if err != nil {
			return nil, err
		}
		var names []string
		for _, list := range []string{"containers", "initContainers"} {
			entry, there, ok := find(entries(spec.get(list)), name, "name")
			if names = append(names, there...); ok {
				return matchContainer(fmt.Sprintf("%s.%s[%s]", path, list, name), entry, matchers)
			}
		}
		if err := misspelt("container", name, names); err != nil && len(matchers) > 0 {
			return nil, err
		}
		return missing(fmt.Sprintf("%s.containers[%s]", path, name), "a container", name, names), nil
	}).unless(possible("name of a container", name, validation.IsDNS1123Label), usable(matchers, corev1.Container{})).around(matchers...)
}

func podSpec(obj object) (spec object, path string, err error) {
	for _, place := range [][]string{{"spec"}, {"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}} {
		if fields, ok := obj.get(place...).(map[string]any); ok && fields["containers"] != nil {
			return object{fields: fields}, strings.Join(place, "."), nil
		}
	}
	return object{}, "", errors.New("it has no containers")
}

func matchContainer(path string, entry object, matchers []types.GomegaMatcher) (all mismatches, err error) {
	var container corev1.Container
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(entry.fields, &container); err != nil {
		return nil, err
	}
	for _, m := range matchers {
		var found mismatches
		if ours, ok := m.(mismatch.Lister); ok {
			found, err = ours.Mismatches(container)
			found = below(path+".", found)
		} else {
			found, err = compare(path, m, container)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func forContainer(wish string, check func(corev1.Container) (mismatches, error)) matcher {
	return matcher{wish: wish, check: func(actual any) (mismatches, error) {
		container, ok := actual.(corev1.Container)
		if !ok {
			return nil, fmt.Errorf("this matcher is for a container, and got a %T; put it inside match.HaveContainer", actual)
		}
		return check(container)
	}}
}

// HaveImage matches a container with the wanted image.
func HaveImage(want any) types.GomegaMatcher {
	return forContainer("have the wanted image", func(c corev1.Container) (mismatches, error) { return compare("image", want, c.Image) }).
		unless(checkWant("image", want, ""), nonEmptyImage(want)).wanting(want)
}

func nonEmptyImage(want any) error {
	if plain(want) == "" {
		return errors.New("the wanted image is empty")
	}
	return nil
}

// HaveArg matches a container that has the argument, in its args or its command.
func HaveArg(arg string) types.GomegaMatcher {
	wish := "have the wanted argument" // any other than a long flag may be a password, as in -pword
	if strings.HasPrefix(arg, "--") {
		wish = "have the argument " + secret.Args([]string{arg}, secret.Hide)[0]
	}
	return forContainer(wish, func(c corev1.Container) (mismatches, error) {
		args := slices.Concat(c.Command, c.Args)
		if slices.Contains(args, arg) {
			return nil, nil
		}
		shown := secret.Args(slices.Concat(args, []string{"--", arg}), secret.Hide)
		shown, want := shown[:len(args)], shown[len(args)+1]
		words := strings.Fields(arg)
		for i := range args {
			if len(words) > 1 && slices.Equal(words, args[i:min(i+len(words), len(args))]) {
				return nil, fmt.Errorf("%q are %d arguments of the container, and HaveArg takes one", shown[i:i+len(words)], len(words))
			}
			if shown[i] == secret.Mark && !strings.HasPrefix(arg, "-") {
				want = secret.Other // it may be what was meant to follow the flag
			}
		}
		if slices.Contains(shown, want) {
			return mismatches{{Path: "args", Want: diff.Show(want), Got: "the same with " + secret.Other}}, nil
		}
		return missing("args", diff.Show(want), want, shown), nil
	})
}

// HaveEnv matches a container whose variable has the wanted text. For one that has a source in place of a value,
// want is a corev1.EnvVarSource, of which the fields that are set must match; or a matcher, which is then given that.
// Of several variables with the name, the last counts. If there is none and envFrom could bring it, there is no telling.
func HaveEnv(name string, want any) types.GomegaMatcher {
	path := "env[" + name + "]"
	if pointer, ok := want.(*corev1.EnvVarSource); ok && pointer != nil {
		want = *pointer
	}
	source, wantsSource := want.(corev1.EnvVarSource)
	inner, isMatcher := want.(types.GomegaMatcher)
	var problem error
	switch {
	case wantsSource && namesNothing(source):
		problem = errors.New(path + ": the wanted source is empty, so any source would match")
	case isMatcher:
		problem = usable([]types.GomegaMatcher{inner}, nil)
	case !wantsSource:
		problem = checkWant(path+".value", want, "")
	}
	return forContainer("have the wanted variable "+name, func(c corev1.Container) (mismatches, error) {
		var names []string
		for _, env := range slices.Backward(c.Env) {
			if names = append(names, env.Name); env.Name != name {
				continue
			}
			switch {
			case wantsSource && env.ValueFrom != nil && equality.Semantic.DeepDerivative(source, *env.ValueFrom):
				return nil, nil
			case env.ValueFrom != nil && isMatcher:
				return compare(path+".valueFrom", want, *env.ValueFrom)
			case env.ValueFrom != nil:
				return mismatches{{Path: path, Want: showAt(path, want), Got: diff.Show(env.ValueFrom)}}, nil
			case wantsSource:
				return mismatches{{Path: path, Want: show(want), Got: showAt(path, env.Value)}}, nil
			}
			return compare(path+".value", want, env.Value)
		}
		if slices.ContainsFunc(c.EnvFrom, func(from corev1.EnvFromSource) bool { return strings.HasPrefix(name, from.Prefix) }) {
			return nil, fmt.Errorf("%s is not in the container's env, and there is no telling whether its envFrom brings it%s", name, suggest.Hint(name, names))
		}
		slices.Reverse(names)
		return missing(path, showAt(path, want), name, names), nil
	}).unless(possible("name of a variable", name, validation.IsRelaxedEnvVarName), problem).wanting(want)
}

func namesNothing(source corev1.EnvVarSource) bool {
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&source) // it is one of Kubernetes' own types
	for _, selector := range fields {
		given, _ := selector.(map[string]any)
		for field, value := range given {
			if value != "" && (field != "divisor" || value != "0") {
				return false
			}
		}
	}
	return true
}

// HaveEnvFrom matches a container that takes variables from the ConfigMap or Secret of that name.
func HaveEnvFrom(name string) types.GomegaMatcher {
	return forContainer("take variables from "+name, func(c corev1.Container) (mismatches, error) {
		var names []string
		for _, source := range c.EnvFrom {
			if source.ConfigMapRef != nil {
				names = append(names, source.ConfigMapRef.Name)
			} else if source.SecretRef != nil {
				names = append(names, source.SecretRef.Name)
			}
		}
		if slices.Contains(names, name) {
			return nil, nil
		}
		return missing("envFrom", diff.Show(name), name, names), nil
	}).unless(possible("name of a ConfigMap or Secret", name, validation.IsDNS1123Subdomain))
}

// HaveMount matches a container that mounts the volume at the path.
func HaveMount(volume, path string) types.GomegaMatcher {
	return forContainer(fmt.Sprintf("mount %s at %s", volume, path), func(c corev1.Container) (mismatches, error) {
		var paths []string
		for _, mount := range c.VolumeMounts {
			if paths = append(paths, mount.MountPath); cleanPath(mount.MountPath) == cleanPath(path) {
				return compare("volumeMounts["+path+"].name", volume, mount.Name)
			}
		}
		return missing("volumeMounts["+path+"]", diff.Show(volume), path, paths), nil
	}).unless(possible("name of a volume", volume, validation.IsDNS1123Label), possible("path of a mount", path, func(string) []string { return nil }))
}

func cleanPath(mountPath string) string { return path.Clean("/" + mountPath) }

// HaveClaim matches a StatefulSet whose claim template of that name asks for that much storage, as in "4Gi".
func HaveClaim(name, size string) types.GomegaMatcher {
	return forObjects(fmt.Sprintf("claim %s as %s", size, name), func(obj object) (mismatches, error) {
		want, err := resource.ParseQuantity(size)
		if err != nil {
			return nil, fmt.Errorf("the size %q: %w", size, err)
		}
		if obj.kind != "StatefulSet" {
			return nil, errors.New("only a StatefulSet has claim templates")
		}
		path := "spec.volumeClaimTemplates[" + name + "]"
		claim, names, ok := find(entries(obj.get("spec", "volumeClaimTemplates")), name, "metadata", "name")
		if !ok {
			return missing(path, "a claim", name, names), nil
		}
		if got := claim.get("spec", "resources", "requests", "storage"); !sameQuantity(want, got) {
			return mismatches{{Path: path + ".spec.resources.requests[storage]", Want: diff.Show(size), Got: diff.Show(got)}}, nil
		}
		return nil, nil
	}).unless(possible("name of a claim template", name, validation.IsDNS1123Subdomain))
}

func sameQuantity(want resource.Quantity, got any) bool {
	parsed, err := resource.ParseQuantity(fmt.Sprint(got))
	return err == nil && parsed.Cmp(want) == 0
}
