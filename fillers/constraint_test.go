package fillers_test

import (
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

func TestAMisspeltKeywordDeepInASchemaIsRefused(t *testing.T) {
	_, err := fill.Apply(&clusters.Config{}, fillers.WithConfigConstraint("c", fillers.WithSchema("properties: {ports: {items: {maximun: 9}}}")))
	if err == nil || !strings.Contains(err.Error(), "schema.properties[ports].items has no field maximun; did you mean maximum?") {
		t.Errorf("got %v", err)
	}
}
