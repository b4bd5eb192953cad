package fill_test

import (
	"errors"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/fillers/fill"
)

func TestMissingEnv(t *testing.T) {
	t.Setenv("MISSING_SET", "b")
	t.Setenv("MISSING_BLANK", " ")
	g := NewWithT(t)
	named := func(name string) fill.Filler[corev1.Pod] { return fill.Set(func(p *corev1.Pod) { p.Name = name }) }
	image := func(image string) fill.Filler[corev1.Container] {
		return fill.Set(func(c *corev1.Container) { c.Image = image })
	}
	byName := fill.Func(func(p *corev1.Pod) error {
		return errors.Join(
			&fill.MissingEnvError{Names: []string{"KEY_" + p.Name}},
			fmt.Errorf("wrapped: %w", &fill.MissingEnvError{Names: []string{"IMAGE_" + p.Name}}),
		)
	})
	own := map[string]string{}
	fillers := []fill.Filler[corev1.Pod]{
		byName,
		fill.Chain(fill.FromEnv("MISSING_BLANK", named), fill.FromEnvOr("MISSING_OPTIONAL", "x", named)),
		fill.Entry(func(p *corev1.Pod) *[]corev1.Container { return &p.Spec.Containers }, "db", fill.FromEnv("MISSING_DEEP", image)),
		fill.Func(func(p *corev1.Pod) error { p.Labels = own; return errors.New("broken") }),
		fill.Set(func(p *corev1.Pod) { p.Labels["a"] = "b"; panic("broken") }),
		{},
		fill.FromEnv("MISSING_SET", named),
		byName, byName,
	}
	base := &corev1.Pod{}
	base.Name = "a"

	names := func(names []string, _ error) []string { return names }
	g.Expect(names(fill.MissingEnv(nil, fillers...))).To(Equal([]string{"MISSING_BLANK", "MISSING_DEEP"}))
	g.Expect(names(fill.MissingEnv(base, fillers...))).To(Equal([]string{"MISSING_BLANK", "MISSING_DEEP", "KEY_a", "IMAGE_a", "KEY_b", "IMAGE_b"}))
	g.Expect(base).To(And(HaveField("Name", "a"), HaveField("Spec.Containers", BeEmpty())))
	g.Expect(own).To(BeEmpty())
	g.Expect(fill.MissingEnv(base, fill.FromEnv("MISSING_SET", named))).To(BeEmpty())
}

func TestMissingEnvReportsOnlyFailuresThatNoVariableExplains(t *testing.T) {
	t.Setenv("MISSING_NUMBER", "many")
	g := NewWithT(t)
	idle := func(int) fill.Filler[corev1.Pod] { return fill.Chain[corev1.Pod]() }
	fails := func(err error) fill.Filler[corev1.Pod] { return fill.Func(func(*corev1.Pod) error { return err }) }
	broken, unset := fails(errors.New("broken")), fill.FromEnv("MISSING_UNSET", idle)

	for _, misses := range []fill.Filler[corev1.Pod]{unset, fill.Chain(unset), fails(&fill.MissingEnvError{Names: []string{"MISSING_UNSET"}})} {
		g.Expect(fill.MissingEnv(&corev1.Pod{}, misses, broken)).To(ConsistOf("MISSING_UNSET"))
		names, err := fill.MissingEnv(&corev1.Pod{}, fill.Chain(broken), fails(errors.New("a consequence")), misses)
		g.Expect(names).To(ConsistOf("MISSING_UNSET"))
		g.Expect(err).To(MatchError(HaveSuffix("broken")))
	}
	_, err := fill.MissingEnv(nil, unset, fill.FromEnv("MISSING_NUMBER", idle))
	g.Expect(err).To(MatchError(ContainSubstring(`"many"`)))
}
