package compare_test

import (
	"encoding/base64"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// learnt returns a model of two clean runs, and a function that compares a later one with the first.
func learnt(first, second compare.State) (*compare.Model, func(compare.State) []compare.Difference) {
	model := compare.Learn([][]compare.State{{first}, {second}})
	return model, func(got compare.State) []compare.Difference { return model.Differences(first, got) }
}

func secret(t *testing.T, value string) compare.State {
	t.Helper()
	return stateOf(t, `{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {key: "`+base64.StdEncoding.EncodeToString([]byte(value))+`"}}`)
}

func inField(field string) OmegaMatcher { return ConsistOf(HaveField("Field", field)) }

func TestATimeIsNoDifferenceWhetherOrNotItLiesWithinTheRun(t *testing.T) {
	g := NewWithT(t)
	at := func(offset time.Duration) compare.State {
		return secret(t, time.Now().Add(offset).Format(time.RFC3339))
	}
	for _, second := range []time.Duration{2 * time.Hour, 0} {
		_, judge := learnt(at(time.Hour), at(second))
		g.Expect(judge(at(0))).To(BeEmpty())
		g.Expect(judge(at(3 * time.Hour))).To(BeEmpty())
		for _, unset := range []string{"", "0001-01-01T00:00:00Z", "1970-01-01T00:00:00Z"} {
			g.Expect(judge(secret(t, unset))).To(inField("data[key]"), unset)
			_, race := learnt(at(second), secret(t, unset))
			g.Expect(race(secret(t, unset))).To(inField("data[key]"), unset)
		}
	}
}

func TestAStampInANameIsATime(t *testing.T) {
	for _, layout := range []string{"20060102-150405", "20060102150405", "2006-01-02-15-04-05", "20060102t150405z", "20060102-1504"} {
		job := func(minute int) compare.State {
			return stateOf(t, `{apiVersion: batch/v1, kind: Job, metadata: {name: backup-`+time.Date(2040, 1, 2, 10, minute, 7, 0, time.UTC).Format(layout)+`}}`)
		}
		_, judge := learnt(job(1), job(2))
		NewWithT(t).Expect(judge(job(90))).To(BeEmpty(), layout)
	}
}

func TestRandomBytesMayHappenToBeText(t *testing.T) {
	g := NewWithT(t)
	for _, second := range []string{"\xfe\x02abcdef", "a\x07é{ \n2"} {
		model, judge := learnt(secret(t, "\xff\x01abcdef"), secret(t, second))
		g.Expect(judge(secret(t, "q\x13 9~#\tZ"))).To(BeEmpty())
		g.Expect(judge(secret(t, "\xfd\x03abcdef"))).To(BeEmpty())
		for _, placeholder := range []string{"", "pending", "none", "CHANGE_ME"} {
			g.Expect(judge(secret(t, placeholder))).To(inField("data[key]"), placeholder)
		}
		g.Expect(model.Redrawn(secret(t, "q\x13 9~#\tZ"), secret(t, "\xfd\x03abcdef"))).To(inField("data[key]"))
	}
}

func TestOnlyAnotherReleaseMayHaveAPasswordOfAnotherLength(t *testing.T) {
	g := NewWithT(t)
	first := secret(t, hash(1)+hash(2))
	model, judge := learnt(first, secret(t, hash(3)+hash(4)))
	g.Expect(model.OfAnyLength().Differences(first, secret(t, "k3J9xQ2mZ7"))).To(BeEmpty())
	g.Expect(model.OfAnyLength().Differences(first, secret(t, "changeme123"))).To(inField("data[key]"))
	g.Expect(judge(secret(t, "k3J9xQ2mZ7"))).To(inField("data[key]"))
	g.Expect(model.Redrawn(secret(t, "k3J9xQ2mZ7"), secret(t, hash(5)+hash(6)))).To(inField("data[key]"))
}

func TestWritesHaveTheSameEffectIfOnlyWhatIsGeneratedDiffers(t *testing.T) {
	write := func(from, to compare.State) []compare.Difference {
		to.Items[0].Live.SetUID(from.Items[0].UID)
		return compare.Versions(from.Items[0].Live, to.Items[0].Live)
	}
	g := NewWithT(t)
	for _, form := range []string{`{phase: "%s", seen: "%s"}`, `{operation: "phase=%s id=%s"}`, `{args: ["%s", "%s"]}`} {
		status := func(phase string, seed int) compare.State {
			return stateOf(t, fmt.Sprintf(`{apiVersion: example.com/v1, kind: DB, metadata: {name: db}, status: `+form+`}`, phase, hash(seed)))
		}
		model, _ := learnt(status("1", 1), status("1", 2))
		g.Expect(model.SameEffect(write(status("1", 1), status("1", 2)), write(status("1", 2), status("1", 3)))).To(BeTrue(), form)
		g.Expect(model.SameEffect(write(status("1", 1), status("2", 2)), write(status("2", 2), status("3", 3)))).To(BeFalse(), form)
	}
}

func TestGeneratedKeysAndNamesOfEntriesAreLearnt(t *testing.T) {
	run := func(seed int, size, second string) compare.State {
		return stateOf(t, fmt.Sprintf(`{apiVersion: example.com/v1, kind: DB, metadata: {name: db}, status: {
			backups: [{name: full-%[1]s, size: %[3]s, sum: "%[2]s"}, {name: schema}], leases: {id-%[1]s: reader, id-%[2]s: %[4]s}}}`,
			hash(seed), hash(seed, "other"), size, second))
	}
	g := NewWithT(t)
	_, judge := learnt(run(1, "1", "writer"), run(2, "1", "writer"))
	for seed := 3; seed < 9; seed++ {
		g.Expect(judge(run(seed, "1", "writer"))).To(BeEmpty())
	}
	g.Expect(judge(run(3, "2", "writer"))).To(inField("status.backups[full-<generated>].size"))
	g.Expect(judge(run(3, "1", "viewer"))).To(ConsistOf(HaveField("Mismatch.Got", `"viewer"`)))
}

func TestWhatAllCleanRunsAgreeOnIsNotGenerated(t *testing.T) {
	run := func(suffix, memory string) compare.State {
		return stateOf(t, `{apiVersion: v1, kind: Secret, metadata: {name: db-`+suffix+`}}`, `{apiVersion: v1, kind: Secret, metadata: {name: db-admin}}`,
			`{apiVersion: example.com/v1, kind: DB, metadata: {name: db}, spec: {args: [--id, "`+hash(suffix)[:8]+`", --memory, "`+memory+`"]}}`)
	}
	g := NewWithT(t)
	model, judge := learnt(run("x7k2p", "10485760"), run("9zq4b", "10485760"))
	g.Expect(model.Name("Secret", "db-bc5dw")).To(Equal("db-<generated>"))
	g.Expect(model.Name("Secret", "db-admin")).To(Equal("db-admin"))
	g.Expect(judge(run("bc5dw", "10485760"))).To(BeEmpty())
	g.Expect(judge(run("bc5dw", "20971520"))).To(inField("spec.args[3]"))
}
