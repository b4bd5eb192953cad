package matrix_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/matrix"
)

func TestSenselessFlows(t *testing.T) {
	grow, remove := matrix.Update("grow", WithSize(3)), matrix.Delete[Cache]("remove")
	value := func(name string, steps ...matrix.Step[Cache]) matrix.Choice[Cache] {
		return matrix.Value[Cache](name).Then(steps...)
	}
	of := func(steps ...matrix.Step[Cache]) *matrix.Matrix[Cache] {
		return matrix.New("senseless", matrix.Axis("flow", value("sound"), value("odd", steps...))).Base(&Cache{})
	}
	crossed := matrix.New("senseless", matrix.Axis("end", value("kept"), value("gone", remove)), matrix.Axis("more", value("grow", grow)))
	for want, m := range map[string]*matrix.Matrix[Cache]{
		`flow=odd: the step "grow" comes after "remove", which deletes`: of(remove, grow),
		`flow=odd: the step "remove" comes after "remove"`:              of(remove, remove),
		`flow=odd: a step has no name`:                                  of(matrix.Step[Cache]{}),
		`the name of the step "a\nb" has a control character`:           of(matrix.Update("a\nb", WithTLS())),
		`the step "idle" has no filler`:                                 of(matrix.Update[Cache]("idle")),
		`the step "idle" has no function`:                               of(matrix.UpdateFunc[Cache]("idle", nil)),
		`the step "idle" has no assertion`:                              of(matrix.Expect[Cache]("idle")),
		`an assertion of the step "idle" is nil`:                        of(matrix.Expect[Cache]("idle", nil)),
		`its Base is nil`:                                               of(grow).Base(nil),
		`the function of its Last is nil`:                               of(grow).Last(nil),
		`case flow=odd: it has options, so the matrix needs a Base`:     matrix.New("senseless", matrix.Axis("flow", value("odd").Options(framework.Exclusive()))),
		`extra case late: the step "grow" comes after`:                  of().ExtraValue(nil, value("late", remove, grow)),
		`case flow=odd,late: the step "grow" comes after`:               of(remove).ExtraValue(matrix.Where{"flow": "odd"}, value("late", grow)),
		`case end=gone,more=grow: the step "grow" comes after`:          crossed.Base(&Cache{}),
		`case end=kept,more=grow: it has steps, so the matrix needs a`:  crossed,
	} {
		NewWithT(t).Expect(m.Cases()).Error().To(MatchError(ContainSubstring(want)))
	}
	NewWithT(t).Expect(crossed.Base(&Cache{}).Exclude(matrix.Where{"end": "gone"}).Cases()).To(HaveLen(1))
}

func TestAnExclusionSeesWhatIsDefinedAfterIt(t *testing.T) {
	m := matrix.New("ordered", matrix.Axis("count", matrix.Value[Cache]("as-is"), matrix.Value("one", WithSize(1)))).
		ExcludeFunc(func(c matrix.Case[Cache]) bool {
			cache, err := fill.Apply(&Cache{}, c.Filler())
			return err == nil && cache.Size == 7
		}).
		Base(&Cache{}, WithSize(7))
	NewWithT(t).Expect(m.Cases()).To(ConsistOf(HaveField("Name()", "count=one")))
}
