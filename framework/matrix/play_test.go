package matrix_test

import (
	"cmp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/results"
)

func TestFlows(t *testing.T) {
	t.Parallel()
	binary := build(t, "flows")
	t.Run("under go test", func(t *testing.T) { testFlows(t, with(binary, "-test.run=TestPlain"), `\.go:\d+: `) })
	t.Run("under Ginkgo", func(t *testing.T) { testFlows(t, with(binary, "-test.run=TestSpecs", "-ginkgo.no-color"), "STEP: ") })
	t.Run("at the edges", func(t *testing.T) { testEdges(t, binary) })
}

// testFlows holds both adapters to the same behaviour. The timeline is what comes before each step in the output.
func testFlows(t *testing.T, binary []string, timeline string) {
	o := execute(t, binary, "SEATRIAL_SHRINK=true")
	byFlow := map[string]results.Case{}
	for _, c := range o.cases {
		byFlow[cmp.Or(c.Extra, c.Values["flow"])] = c
	}
	const missing = "required variables are not set: SAMPLE_IMAGE_1, SAMPLE_IMAGE_2, SAMPLE_LATER, SAMPLE_NAMED"
	for flow, want := range map[string]struct {
		status     results.Status
		step, text string
	}{
		"sound":    {status: results.Pass},
		"longer":   {status: results.Pass},
		"deleted":  {status: results.Pass},
		"lingers":  {results.Fail, "step 3 of 3 (delete)", "a leftover"},
		"wrong":    {results.Fail, "step 5 of 6 (version is 2)", "does not match"},
		"goes-on":  {results.Fail, "step 3 of 4 (complain)", "a complaint"},
		"panics":   {results.Fail, "step 3 of 4 (panic)", "a panic"},
		"skips":    {results.Skip, "step 3 of 4 (skip)", "a reason"},
		"refused":  {results.Fail, "step 1 of 3 (apply the config)", "a refusal"},
		"poisoned": {results.Fail, "step 3 of 3 (poison)", "the reconciler keeps failing"},
		"unplayed": {results.Fail, "", "the case has steps that the test never played (write a)"},
		"lab":      {results.Skip, "", missing},
	} {
		t.Run(flow, func(t *testing.T) {
			g, got := NewWithT(t), byFlow[flow]
			g.Expect(got.Status).To(Equal(want.status), "%s\n%s", got.Message, o.output)
			g.Expect(got.Message).To(And(HavePrefix(cmp.Or(want.step, want.text)), ContainSubstring(want.text)))
			if want.status == results.Fail && want.step != "" {
				g.Expect(o.output).To(ContainSubstring("failed in " + want.step))
			}
		})
	}

	t.Run("the output shows the steps, and none is played after a failure", func(t *testing.T) {
		NewWithT(t).Expect(o.output).To(And(MatchRegexp(timeline+`step 4 of 6 \(harmful\)`), Not(ContainSubstring("an unreachable step was played"))))
	})

	t.Run("shrinking drops steps and fillers", func(t *testing.T) {
		NewWithT(t).Expect(byFlow["wrong"].Message).To(MatchRegexp(`Shrunk: 1 of the 15 fillers are enough to fail in the same way:
  withVersion \(flows_test.go:\d+\) in step 4 of 6 \(harmful\)
These steps can be left out:
  step 2 of 6 \(write a\)
  step 3 of 6 \(harmless\)(\nat .*)?$`))
	})

	t.Run("a variable of a later step stops the case before its body", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(o.output).To(And(ContainSubstring("flow=sound has begun"), Not(ContainSubstring("flow=lab has begun"))))
		ci := execute(t, binary, "SEATRIAL_AXIS_FLOW=lab", "CI=true")
		g.Expect(ci.cases).To(ConsistOf(And(HaveField("Status", results.Fail), HaveField("Message", HavePrefix(missing)))))
		g.Expect(ci.output).NotTo(ContainSubstring("has begun"))
	})

	if testing.Short() {
		return // each of the rest starts a control plane
	}
	t.Run("with its variables, the case runs", func(t *testing.T) {
		expectPass(t, execute(t, binary, "SEATRIAL_AXIS_FLOW=lab", "SAMPLE_IMAGE_1=a", "SAMPLE_IMAGE_2=b", "SAMPLE_LATER=later", "SAMPLE_NAMED=c"))
	})
	t.Run("the rerun command plays the whole flow of a new value", func(t *testing.T) {
		g := NewWithT(t)
		failed := execute(t, binary, "SEATRIAL_AXIS_FIRST=new", "SEATRIAL_AXIS_FLOW=wrong").cases
		g.Expect(failed).To(HaveLen(1))
		again := execute(t, []string{"sh", "-c", failed[0].Rerun})
		g.Expect(again.cases).To(ConsistOf(HaveField("Message", HavePrefix("step 5 of 6 (version is 2)"))), again.output)
		g.Expect(again.output).To(ContainSubstring("step 2 of 6 (write new)"))
	})
}

func testEdges(t *testing.T, binary []string) {
	o := execute(t, with(binary, "-test.v", "-test.run=TestEdges|TestByHand|TestSpecs", "-ginkgo.focus=a retry"),
		"SAMPLE_RETRY=1", "SEATRIAL_AXIS_NUMBER=1,panic")
	const missing = "required variables are not set: "
	for edge, want := range map[string]struct {
		status results.Status
		text   string
	}{
		"no-steps":         {results.Pass, "^$"},
		"no-steps-chokes":  {results.Fail, "the reconciler keeps failing"},
		"no-controllers":   {results.Pass, "^$"},
		"untended":         {results.Fail, "no controller has reconciled"},
		"options-unplayed": {results.Fail, "^the case has options that no trial was given"},
		"broken":           {results.Fail, "a refusal\n.*" + missing + "SAMPLE_LATER"},
		"broken-for-lack":  {results.Skip, "^" + missing + "SAMPLE_NAMED$"},
		"update-panics":    {results.Skip, "^" + missing + "SAMPLE_LATER, SAMPLE_NAMED$"},
		"subtest-skips":    {results.Skip, `^step 2 of 2 \(skip\): The subtest`},
		"twice":            {results.Fail, `^step 2 of 2 \(fail at first\)`},
		"retried":          {results.Pass, `(?s)^step 2 of 2 \(fail at first\): .*a first failure`},
	} {
		t.Run(edge, func(t *testing.T) {
			NewWithT(t).Expect(o.cases).To(ContainElement(And(
				HaveField("Values", HaveKeyWithValue("edge", edge)), HaveField("Status", want.status), HaveField("Message", MatchRegexp(want.text)),
			)))
		})
	}
	t.Run("a panic at a new value of an open axis fails only its case", func(t *testing.T) {
		NewWithT(t).Expect(o.cases).To(ContainElements(
			And(HaveField("Name", "number=1"), HaveField("Status", results.Pass)),
			And(HaveField("Name", "number=panic"), HaveField("Message", HavePrefix("panic: not a number"))),
		))
	})
	t.Run("Play skips a case from Cases that lacks a variable", func(t *testing.T) {
		NewWithT(t).Expect(o.output).To(And(ContainSubstring("--- SKIP: TestByHand"), ContainSubstring(missing+"SAMPLE_BY_HAND")))
	})
}
