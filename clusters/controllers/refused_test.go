package controllers_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/match"
)

func TestARefusedUpdateIsNotTakenForOneThatWorked(t *testing.T) {
	c, g := run(t, db())
	c.StatefulSet("db").Should(match.BeReady())
	c.Update(fill.Set(func(c *clusters.Config) { c.Workloads[0].Spec.StatefulSet.Spec.ServiceName = "other" }))

	_, err := c.StatefulSet("db").Within(time.Second).TryShould(t.Context(), match.BeReady())
	g.Expect(err).To(MatchError(MatchRegexp(`the API server refuses the reconciler's write.*is invalid`)))

	dbOf(c).Should(report(v1alpha1.ReasonRefused, "is invalid"))
	c.StatefulSet("db").ShouldStay(match.BeReady())
}
